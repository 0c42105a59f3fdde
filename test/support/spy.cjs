// Logs each file that Lookout's bundles touch, each connection and each program, as lines of [kind, what].
const fs = require('node:fs');
const { Socket } = require('node:net');

const { openSync, writeSync } = fs;
const log = openSync(process.env.LOOKOUT_SPY_LOG, 'a');
const READS = ['readFile', 'createReadStream', 'openAsBlob'];
const WRITES = 'appendFile chmod createWriteStream mkdir mkdtemp rm rmdir truncate unlink utimes writeFile'.split(' ');
const MOVES = ['copyFile', 'cp', 'link', 'rename', 'symlink'];
const { O_WRONLY, O_RDWR } = fs.constants;

function spy(owner, names, notesOf) {
  for (const name of names.flatMap((one) => [one, `${one}Sync`]).filter((one) => owner[one])) {
    owner[name] = new Proxy(owner[name], {
      apply(real, self, args) {
        const caller = {};
        const limit = Error.stackTraceLimit;
        Error.stackTraceLimit = 30;
        Error.captureStackTrace(caller);
        Error.stackTraceLimit = limit;
        // An editor's own code shares the process.
        if (caller.stack.includes(process.env.LOOKOUT_SPY_ON))
          for (const [kind, what] of notesOf(...args))
            if (typeof what !== 'number') writeSync(log, `${JSON.stringify([kind, String(what)])}\n`);
        return Reflect.apply(real, self, args);
      },
    });
  }
}

const writes = (flags) => (typeof flags === 'number' ? flags & (O_WRONLY | O_RDWR) : /^[wa]|^rs?\+/.test(flags));
for (const owner of [fs, fs.promises]) {
  spy(owner, READS, (path) => [['read', path]]);
  spy(owner, WRITES, (path) => [['write', path]]);
  spy(owner, MOVES, (...paths) => paths.slice(0, 2).map((path) => ['write', path]));
  spy(owner, ['open'], (path, flags) => [[writes(flags) ? 'write' : 'read', path]]);
}
spy(require('node:child_process'), ['exec', 'execFile', 'fork', 'spawn'], (program) => [['run', program]]);

const connection = (address) => [['connect', JSON.stringify(address)]];
spy(Socket.prototype, ['connect'], connection);
spy(globalThis, ['fetch'], connection);
spy(require('node:dgram'), ['createSocket'], connection);
for (const module of ['node:http', 'node:https']) spy(require(module), ['get', 'request'], connection);

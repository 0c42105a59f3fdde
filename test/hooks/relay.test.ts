import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Processes } from '../../src/core/io/processes';
import { RelayTerminal } from '../support/relayTerminal';
import { PROJECT, until, useSandbox } from '../support/sandbox';

const STAY = 'setInterval(() => {}, 1e6);';
const isRunning = (pid) => new Processes().stillRuns(Number(pid), null);

describe('the relay', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const run = (source, launch, options) =>
    new RelayTerminal(sandbox, { program: process.execPath, args: ['-e', source], ...launch }, options);

  it('passes arguments as they are, and the environment without its own variable', async () => {
    const words = ['two words', '$(touch x); `y`', '${env:HOME}', '"', ''];
    const source = 'console.log(JSON.stringify([process.argv.slice(1), process.cwd(), process.env]))';
    const launch = { args: ['-e', source, ...words], cwd: sandbox.folder('a b'), env: { ADDED: '1', GONE: null } };
    const terminal = run('', launch, { env: { GONE: '1', KEPT: '1' } });
    await terminal.ended;
    const [args, cwd, env] = JSON.parse(terminal.output());
    assert.deepEqual([args, cwd], [words, launch.cwd]);
    assert.equal(terminal.command.env.ELECTRON_RUN_AS_NODE, '1');
    assert.deepEqual([env.ADDED, env.KEPT, env.GONE, env.ELECTRON_RUN_AS_NODE], ['1', '1', undefined, undefined]);
  });

  it('passes the size, and each change of it', async () => {
    const terminal = run(`const say = () => console.log(process.stdout.getWindowSize().join('x'));
      process.stdout.on('resize', say); say(); ${STAY}`);
    await terminal.shows(/100x30/);
    terminal.pty.resize(61, 17);
    await terminal.shows(/61x17/);
  });

  it('passes Ctrl+C, and a signal, to the program', async () => {
    const terminal = run(`let count = 0; process.on('SIGINT', () => console.log('interrupt', ++count));
      console.log('ready'); ${STAY}`);
    await terminal.shows(/ready/);
    terminal.press('\x03');
    await terminal.shows(/interrupt 1/);
    terminal.pty.kill('SIGINT');
    await terminal.shows(/interrupt 2/);
  });

  it('passes a large paste of wide characters unchanged', async () => {
    const paste = Buffer.from(`\x1b[200~${'日本語 🙂 é\r\x03\x13'.repeat(10_000)}\x1b[201~`);
    const terminal = run(`const hash = crypto.createHash('sha1'); let left = ${paste.length};
      process.stdin.setRawMode(true).on('data', (bytes) => {
        hash.update(bytes);
        if (!(left -= bytes.length)) console.log(hash.digest('hex'));
      });
      console.log('ready');`);
    await terminal.shows(/ready/);
    terminal.press(paste);
    await terminal.shows(new RegExp(createHash('sha1').update(paste).digest('hex')));
  });

  it('passes every byte of output unchanged', async () => {
    const piece = Buffer.concat([Buffer.from('日本語 🙂\n\x1b[1mbold'), Buffer.of(0xff, 0)]);
    const terminal = run(`child_process.spawnSync('stty', ['-opost'], { stdio: 'inherit' });
      process.stdout.write(Buffer.from('${piece.toString('hex')}'.repeat(20000) + '454e44', 'hex')); ${STAY}`);
    await until(() => terminal.output().includes('END'));
    assert.ok(terminal.output().equals(Buffer.concat([...Array(20_000).fill(piece), Buffer.from('END')])));
  });

  it('passes the exit code, and leaves the last lines as plain text', async () => {
    const terminal = run(`console.log('\\x1b[31mNo such\\x1b[0m ' + 'model '.repeat(30) + '!'); process.exit(7)`);
    assert.equal((await terminal.ended).exitCode, 7);
    const lines = [`No such ${'model '.repeat(30)}!`];
    assert.deepEqual(terminal.folder.takeExit(terminal.launchId), { failed: null, code: 7, early: true, lines });
    assert.deepEqual(readdirSync(terminal.folder.path), []);
    assert.equal((await run(`process.kill(process.pid, 'SIGKILL')`).ended).exitCode, 137);
  });

  it('leaves the cause of a launch that cannot start', async () => {
    const causeOf = async (terminal) => {
      assert.equal(await terminal.connect(), null);
      const { failed, lines } = terminal.folder.takeExit(terminal.launchId);
      return `${failed}: ${lines}`;
    };
    const missing = join(sandbox.home, 'missing');
    assert.match(await causeOf(run('', { program: missing })), /^launch: .*missing does not exist/);
    assert.match(await causeOf(run('', { cwd: missing })), /^launch: The folder .*missing no longer exists/);
    const script = join(sandbox.home, 'relay.cjs');
    copyFileSync(join(PROJECT, 'dist', 'relay.cjs'), script);
    assert.match(await causeOf(run('', {}, { script })), /^relay: .*cannot run here.*node-pty/);
  });

  it('starts nothing when an editor runs its command again', async () => {
    const terminal = run(`console.log('started')`);
    await terminal.ended;
    const { shellPath, shellArgs } = terminal.command;
    const again = spawnSync(shellPath, shellArgs, { env: sandbox.env, encoding: 'utf8' });
    assert.deepEqual([again.status, again.stdout, again.stderr], [0, '', '']);
  });

  const ENDINGS = {
    'the terminal closes': [(pty) => pty.destroy(), ''],
    'it is killed': [(pty) => pty.kill('SIGKILL'), ''],
    'the program ignores a hang-up': [(pty) => pty.kill('SIGHUP'), 'trap "" HUP;'],
    'the program ignores SIGTERM': [(pty) => pty.kill('SIGTERM'), 'trap "" TERM HUP;'],
  };
  for (const [when, [end, trap]] of Object.entries(ENDINGS))
    it(`leaves no process when ${when}`, async () => {
      const terminal = run('', { program: '/bin/sh', args: ['-c', `${trap} sleep 600 & echo pids $$ $!.; wait`] });
      const pids = [terminal.pty.pid, ...(await terminal.shows(/pids (\d+) (\d+)\./)).slice(1)];
      await terminal.connect();
      assert.ok(pids.every(isRunning));
      end(terminal.pty);
      await until(() => !pids.some(isRunning));
      terminal.folder.sweep();
      assert.deepEqual(readdirSync(terminal.folder.path), []);
    });

  it('is built with binaries for six platforms', () => {
    const file = (...parts) => statSync(join(PROJECT, 'dist', 'node-pty', 'prebuilds', ...parts));
    for (const arch of ['x64', 'arm64']) {
      for (const path of [`linux-${arch}/pty.node`, `darwin-${arch}/pty.node`, `win32-${arch}/conpty.node`])
        assert.ok(file(path).size > 0);
      assert.equal(file(`darwin-${arch}`, 'spawn-helper').mode & 0o111, 0o111);
    }
  });
});

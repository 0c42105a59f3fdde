// Loaded before a program, this kills it at its STEP-th change to the disk. A write is left torn.
const fs = require('node:fs');

let left = Number(process.env.STEP);
for (const name of ['mkdirSync', 'writeSync', 'fsyncSync', 'chmodSync', 'renameSync', 'rmSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (left-- > 0) return real(...args);
    if (name === 'writeSync') real(args[0], args[1].slice(0, 500));
    process.kill(process.pid, 'SIGKILL');
  };
}

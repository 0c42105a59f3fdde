// Runs a command with loopback as its only network, where the system allows that (Linux, as root).
import { spawnSync } from 'node:child_process';

const command = process.argv.slice(2);
const inNamespace = (...args) => ['unshare', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'offline', ...args];
const run = ([program, ...args], stdio) => spawnSync(program, args, { stdio }).status;

const isolated = run(inNamespace('true'), 'ignore') === 0;
if (!isolated) console.error('No network namespace is available. Only the test settings keep programs on loopback.');
process.exit(run(isolated ? inNamespace(...command) : command, 'inherit') ?? 1);

import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { RelayTerminal } from '../test/support/relayTerminal';
import { idleCpuPercent, percentile, report } from './measure';

const KEYS = 300;
const MEGABYTES = 30;
/** Echoes each key itself, as an agent does, and answers "!" with a flood of coloured lines. */
const PROGRAM = `
  const line = '\\x1b[32m+\\x1b[0m ' + 'const total = price * count; '.repeat(3) + '\\n';
  const megabyte = line.repeat(1e6 / line.length);
  process.stdin.setRawMode(true).on('data', (key) => {
    if (String(key) !== '!') return process.stdout.write(key);
    for (let count = 0; count < ${MEGABYTES}; count++) process.stdout.write(megabyte);
    process.stdout.write('§');
  });
  process.stdout.write('§');`;

function timeUntil(pty, mark, key) {
  const start = performance.now();
  return new Promise((resolve) => {
    const listener = pty.onData((bytes) => {
      if (!bytes.includes(mark)) return;
      listener.dispose();
      resolve(performance.now() - start);
    });
    if (key) pty.write(key);
  });
}

const memoryOf = (pid, field) =>
  parseInt(readFileSync(`/proc/${pid}/status`, 'utf8').split(`${field}:`)[1].trim()) / 1024;

async function measure(sandbox, direct) {
  const launch = { program: process.execPath, args: ['-e', PROGRAM] };
  const { pty } = new RelayTerminal(sandbox, launch, { direct, watched: false });
  const start = await timeUntil(pty, '§');
  const echoes = [];
  for (let count = 0; count < KEYS; count++) {
    echoes.push(await timeUntil(pty, 'a', 'a'));
    await sleep(15);
  }
  const [resident, own] = [memoryOf(pty.pid, 'VmRSS'), memoryOf(pty.pid, 'RssAnon')];
  const idleCpu = await idleCpuPercent(pty.pid, 10);
  const rate = MEGABYTES / ((await timeUntil(pty, '§', '!')) / 1000);
  return { start, echoes, resident, own, idleCpu, rate, peak: memoryOf(pty.pid, 'VmHWM') };
}

export async function benchRelay(sandbox) {
  const [direct, relayed] = [await measure(sandbox, true), await measure(sandbox, false)];
  console.log('\nThe relay, beside a direct terminal');
  for (const rank of [50, 95]) {
    const [plain, through] = [direct, relayed].map(({ echoes }) => percentile(echoes, rank));
    report(`Echo, direct, p${rank}`, plain, 'ms');
    report(`Echo, added by the relay, p${rank}`, through - plain, 'ms', 5);
  }
  report('Start, added by the relay', relayed.start - direct.start, 'ms');
  report('Throughput, direct', direct.rate, 'MB/s');
  report('Throughput, through the relay', relayed.rate, 'MB/s');
  report("The relay's resident memory", relayed.resident, 'MB');
  report('  of which not shared with other Node processes', relayed.own, 'MB');
  report(`  at its peak, in a flood of ${MEGABYTES} MB`, relayed.peak, 'MB');
  report("The relay's CPU when idle", relayed.idleCpu, '%');
}

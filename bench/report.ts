// The usage report beside ccusage's native binary, the two taking turns.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../test/support/cli';
import { PROJECT } from '../test/support/sandbox';
import { percentile, report } from './measure';

const ROUNDS = 9;
const CCUSAGE = join(
  PROJECT,
  '.cache/ccusage/node_modules/@ccusage',
  `ccusage-${process.platform}-${process.arch}`,
  'bin/ccusage',
);

export function timed(env, ...command) {
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync('/usr/bin/time', ['-f', '%U %S %M', ...command], {
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    timeout: 60_000,
  });
  const wall = performance.now() - start;
  assert.equal(status, 0, stderr ?? 'GNU time is not installed');
  const [user, system, kibibytes] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { wall, cpu: (user + system) * 1000, memory: kibibytes / 1024, stdout };
}

export function ccusageReport(env, agent = 'claude') {
  chmodSync(CCUSAGE, 0o755);
  return timed(env, CCUSAGE, agent, 'daily', '--json', '--offline');
}

/** The other agent's folder is one that does not exist. */
function rootsFor(agent, root) {
  return agent === 'codex' ? { CODEX_HOME: root, CLAUDE_CONFIG_DIR: join(root, 'none') } : { CLAUDE_CONFIG_DIR: root };
}

/** Returns the first report's median time. `targets` has the limits that apply at this size. */
export function benchReport(sandbox, title, { root, total, agent = 'claude' }, targets = {}, rounds = ROUNDS) {
  const env = { ...sandbox.env, ...rootsFor(agent, root), LOOKOUT_HOME: join(sandbox.home, 'report') };
  const runs = { peer: [], first: [], later: [] };
  // The first round only fills the system's file cache.
  for (let round = 0; round <= rounds; round++) {
    rmSync(env.LOOKOUT_HOME, { recursive: true, force: true });
    runs.peer.push(ccusageReport(env, agent));
    for (const samples of [runs.first, runs.later]) {
      samples.push(timed(env, process.execPath, CLI, 'usage', '--json'));
      assert.deepEqual(JSON.parse(samples.at(-1).stdout).total.usage, total);
    }
  }
  const median = (name, key) =>
    percentile(
      runs[name].slice(1).map((run) => run[key]),
      50,
    );
  const ratio = (name, key) =>
    percentile(runs[name].map((run, round) => run[key] / runs.peer[round][key]).slice(1), 50);

  console.log(`\n${title}: totals are exact`);
  for (const name in runs) {
    console.log(
      `  ${name.padEnd(6)}${Math.round(median(name, 'wall'))} ms, ${Math.round(median(name, 'cpu'))} ms of CPU, ${Math.round(median(name, 'memory'))} MiB`,
    );
  }
  report('First report, wall time against ccusage', ratio('first', 'wall'), '×', targets.wall);
  report('First report, CPU against ccusage', ratio('first', 'cpu'), '×', targets.cpu);
  report('Later report, wall time against ccusage', ratio('later', 'wall'), '×', targets.later);
  report('Peak memory', Math.max(...runs.first.map(({ memory }) => memory)), 'MiB', 130);
  return median('first', 'wall');
}

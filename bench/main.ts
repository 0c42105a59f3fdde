// npm run bench -- [report] [codex] [scan] [live] [dashboard] [reader] [projects] [hooks] [relay] [soak] [--seed N] [--history FOLDER]
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { writeCodexHistory } from '../test/support/codexHistory';
import { writeHistory } from '../test/support/history';
import { Sandbox } from '../test/support/sandbox';
import { benchDashboard } from './dashboard';
import { benchFirstScan } from './firstScan';
import { benchHooks } from './hooks';
import { benchLive } from './live';
import { report } from './measure';
import { benchProjects } from './projects';
import { benchReader } from './reader';
import { benchRelay } from './relay';
import { benchReport } from './report';
import { benchSoak } from './soak';

const REPORT_TARGETS = { wall: 0.5, cpu: 0.4, later: 0.1 };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: String(Date.now() % 1e6) }, history: { type: 'string' } },
});
const wants = (part) => positionals.length === 0 || positionals.includes(part);
const generate = (root, options) => ({ root, ...writeHistory(root, { seed: Number(values.seed), ...options }) });

/** A history of one's own: `projects/`, and its totals in `truth.json`. It is copied, since sessions are written to. */
function copyHistory(from, root) {
  const projects = join(root, 'projects');
  cpSync(join(from, 'projects'), projects, { recursive: true, preserveTimestamps: true });
  const paths = readdirSync(projects, { recursive: true }).filter((path) => /^[^/]+\/[^/]+\.jsonl$/.test(path));
  const sessions = paths.map((path) => ({
    id: basename(path, '.jsonl'),
    cwd: dirname(path),
    bytes: statSync(join(projects, path)).size,
  }));
  const { replies, ...tokens } = JSON.parse(readFileSync(join(from, 'truth.json'), 'utf8')).total;
  return { root, sessions: sessions.sort((a, b) => a.id.localeCompare(b.id)), total: { requests: replies, ...tokens } };
}

function benchSize(sandbox, title, options) {
  const history = generate(join(sandbox.home, 'other'), options);
  const time = benchReport(sandbox, title, history, {}, 3);
  rmSync(history.root, { recursive: true });
  return time;
}

function benchCodex(sandbox) {
  const run = (title, options, targets, rounds) => {
    const root = join(sandbox.home, 'rollouts');
    const history = { root, agent: 'codex', ...writeCodexHistory(root, { seed: Number(values.seed), ...options }) };
    const time = benchReport(sandbox, `Codex, ${title}, seed ${values.seed}`, history, targets, rounds);
    rmSync(root, { recursive: true });
    return time;
  };
  const largeTime = run('1 GB', { megabytes: 1000 }, REPORT_TARGETS);
  report('Time for ten times this history', largeTime / run('100 MB', { megabytes: 100 }, {}, 3), '×', 11);
  run('one file of 600 MB', { megabytes: 600, single: true }, {}, 3);
}

const sandbox = new Sandbox();
try {
  // It takes half an hour, so it runs only by name.
  if (positionals.includes('soak')) await benchSoak();
  if (wants('hooks')) benchHooks(sandbox);
  if (wants('relay')) await benchRelay(sandbox);
  if (wants('codex')) benchCodex(sandbox);
  if (wants('projects')) await benchProjects(Number(values.seed));
  const makeLarge = () => {
    console.log(`Seed ${values.seed}`);
    return values.history ? copyHistory(values.history, sandbox.root) : generate(sandbox.root, { megabytes: 1000 });
  };
  const large = ['report', 'scan', 'live', 'dashboard', 'reader'].some(wants) ? makeLarge() : null;
  if (wants('report')) {
    const largeTime = benchReport(sandbox, values.history ?? '1 GB', large, REPORT_TARGETS);
    const tenthTime = benchSize(sandbox, '100 MB', { megabytes: 100 });
    report('Time for ten times this history', largeTime / tenthTime, '×', 11);
    benchSize(sandbox, '10 MB', { megabytes: 10 });
    benchSize(sandbox, 'One file of 600 MB', { megabytes: 600, single: true });
  }
  if (wants('scan')) await benchFirstScan(sandbox);
  if (wants('live')) await benchLive(sandbox, large);
  if (wants('reader')) await benchReader(sandbox, Number(values.seed));
  if (wants('dashboard')) await benchDashboard(sandbox, Number(values.seed));
} finally {
  await sandbox.dispose();
}

import { DAY, HOUR, MINUTE, SECOND } from '../../../format';
import { playWork, type Waste } from './demoWork';
import { ScriptedSession } from './scripted';

const STEP = 5 * SECOND;
const TASKS = ['Dumping the schema', 'Upgrading the driver', 'Porting migrations', 'Rewriting queries', 'Load testing'];
const PAST_WORK = [
  'Rewrite checkout',
  'Split the billing service',
  'Speed up search',
  'Fix flaky uploads',
  'Add rate limits',
  'Review the caching',
  'Upgrade the router',
  'Document webhooks',
  'Remove dead flags',
  'Trace slow queries',
  'Harden the importer',
];
const PROJECTS = ['shop', 'api', 'shop', 'docs-site', 'infra'];
const MODELS = ['claude-opus-5-6', 'claude-sonnet-5-6', 'claude-opus-5-6', 'claude-haiku-5-5', 'claude-opus-5-6'];
const WASTES = ['break', undefined, 'log', undefined, 'rereads', 'compactions', undefined] as const;

/** Fills `root` with invented sessions and keeps them moving. Limits go in Lookout's `home`. Returns the way to stop. */
export function playDemo(root: string, pid: number, home?: string): () => void {
  let slot = 0;
  const start = (
    project: string,
    branch: string,
    model: string,
    title: string,
    minutesAgo: number,
    size: number,
    waste?: Waste,
  ) => {
    const cwd = `/demo/${project}`;
    const session = new ScriptedSession({ root, pid, slot: ++slot, cwd, branch, model });
    return playWork(session.title(title), {
      title,
      folder: `${cwd}/src/${title.split(' ').at(-1) ?? ''}`,
      endsAgo: minutesAgo * MINUTE,
      size,
      waste,
    });
  };
  for (const [index, title] of [...PAST_WORK, ...PAST_WORK, ...PAST_WORK].entries()) {
    const [project = '', model = ''] = [
      PROJECTS[(index * index + (index % 3)) % PROJECTS.length],
      MODELS[index % MODELS.length],
    ];
    const daysAgo = 1 + index * 0.8;
    start(
      project,
      'main',
      model,
      title,
      (daysAgo * DAY) / MINUTE,
      60_000 + ((index * 97) % 27) * 10_000,
      WASTES[index % WASTES.length],
    ).answer('Done.');
  }
  const since = (minutesAgo: number) => ({
    startedAt: Date.now() - 5 * 60 * MINUTE + slot,
    statusUpdatedAt: Date.now() - minutesAgo * MINUTE,
  });

  const cart = start('shop', 'fix/cart', 'claude-opus-5-6', 'Fix the cart total', 2, 150_000);
  cart.call('Bash', { command: 'npm run migrate' }, { cacheRead: 152_000 });
  cart.announce('waiting', { waitingFor: 'permission prompt', ...since(2) });

  const audit = start('shop', 'main', 'claude-opus-5-6', 'Audit auth flow', 8, 330_000, 'break');
  const agents = ['Map session handling', 'Review token refresh', 'Check CSRF paths'].map((task) =>
    audit.spawn(task, { cacheRead: 336_000 }),
  );
  agents.forEach((agent, index) =>
    agent.result(agent.call('Grep', { pattern: 'token' }, { cacheWrite5m: 60_000 * (index + 1) })),
  );
  agents.shift()?.answer('Sessions live in a signed cookie.');
  audit.announce('busy', since(8));

  const invoices = start('shop', 'invoices', 'claude-sonnet-5-6', 'Add invoice export', 4, 88_000);
  invoices.answer('Export works; all 212 tests pass.', { cacheRead: 88_000 }).announce('idle', since(4));

  const limit = (used: number, resetsIn: number) => ({
    used_percentage: used,
    resets_at: Math.round((Date.now() + resetsIn) / SECOND),
  });
  if (home)
    invoices.save(home, null, { rate_limits: { five_hour: limit(82, 75 * MINUTE), seven_day: limit(31, 80 * HOUR) } });

  const schema = start('api', 'v3', 'claude-opus-5-6', 'Plan the v3 schema', 11, 68_000);
  schema.call(
    'AskUserQuestion',
    { questions: [{ question: 'Which currency should be the default?' }] },
    { cacheRead: 68_000 },
  );
  schema.announce('waiting', { waitingFor: 'input needed', ...since(11) });

  const migration = start('api', 'pg18', 'claude-sonnet-5-6', 'Migrate to Postgres 18', 21, 200_000, 'rereads');
  migration.announce('busy', since(21)).ago = 0;

  const changelog = start('api', 'main', 'claude-haiku-5-5', 'Update the changelog', 1, 24_000);
  changelog.fail(529, 'API Error: Overloaded').announce('idle', since(1));

  start('shop', 'main', 'claude-sonnet-5-6', 'Tidy the checkout tests', 0, 40_000).answer(
    'Removed 14 duplicate tests.',
  );

  let step = 0;
  let running: string | null = null;
  const advance = () => {
    const done = (3 + Math.floor(step / 6)) % TASKS.length;
    const todos = TASKS.map((activeForm, n) => ({
      activeForm,
      status: n < done ? 'completed' : n === done ? 'in_progress' : 'pending',
    }));
    if (step % 3 === 0) {
      if (running) migration.result(running);
      migration.result(migration.call('TodoWrite', { todos }, { cacheRead: 204_000 }));
      running = migration.call('Bash', { command: step % 2 ? 'npm run lint' : 'npm test' }, { cacheRead: 204_000 });
    }
    for (const agent of agents) {
      agent.ago = 0;
      agent.result(agent.call('Read', { file_path: 'src/auth/refresh.ts', offset: 40 * step }));
    }
    step += 1;
  };
  advance();
  const timer = setInterval(advance, STEP);
  return () => clearInterval(timer);
}

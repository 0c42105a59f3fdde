import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { loadConfig, type Config } from '../core/config';
import type { Ledger } from '../core/history/ledger';
import type { Helpers } from '../core/history/share';
import { updateHistory, type RootHistory } from '../core/history/update';
import { readOnThread, scanOnThread } from '../core/history/thread';
import { calendarFor } from '../core/model/days';
import type { Provider } from '../core/providers/provider';
import { inUse } from '../core/roots';
import { createPricer } from '../core/usage/prices';
import { usageReport, type Books, type Grouping, type Report, type UsageRow } from '../core/usage/report';
import { counted, SECOND } from '../format';
import type { Host } from './host';
import { reportProblems } from './problems';
import { modelsNamed, projectsNamed } from './usageFilters';

/** Each helper thread costs about 12 MB, and needs this much to read to repay its warm-up. */
const MOST_HELPERS = 2;
const BYTES_PER_HELPER = 200e6;
const PROGRESS_AFTER = 0.3 * SECOND;

export interface UsageOptions {
  by: Grouping;
  since?: number;
  until?: number;
  timezone?: string;
  project?: string;
  model?: string;
  agent?: string;
  json?: boolean;
  csv?: boolean;
}

/** One agent's history, from all of its roots. */
interface AgentBooks extends Books {
  provider: Provider;
  ledger: Ledger;
}

export async function reportUsage(host: Host, options: UsageOptions): Promise<void> {
  const { terminal } = host;
  const config = loadConfig(host.home);
  const histories = await updateAll(host, options.agent);
  reportProblems(
    terminal,
    inUse(histories.map(({ report }) => report)),
    histories.flatMap(({ warnings }) => warnings),
  );

  const books = booksOf(histories, config);
  const report = usageReport(books, {
    ...options,
    calendar: calendarFor(options.timezone),
    models: options.model === undefined ? undefined : modelsNamed(options.model, books),
    projects: options.project === undefined ? undefined : projectsNamed(options.project, books),
  });
  const rows = options.by === 'session' ? report.rows.map((row) => withSession(row, books)) : report.rows;
  if (options.json) return terminal.printJson({ ...report, rows });

  const notes = notesOn(report, histories, host);
  if (options.csv) {
    terminal.out.write((await import('../core/view/usageCsv')).usageCsv(options.by, rows));
    for (const note of notes) terminal.warn(note);
  } else {
    const table = (await import('./usageTable')).usageTable(terminal, options.by, rows, report.total);
    terminal.print([...table, '', ...notes.map((note) => terminal.paint(note, 'dim'))].join('\n'));
  }
}

async function updateAll({ roots, home, assets, terminal }: Host, agent: string | undefined): Promise<RootHistory[]> {
  // A scan leaves too little alive to be worth collecting in parallel, and would wait for those threads to get a core.
  setFlagsFromString('--no-parallel-scavenge');
  const cores = availableParallelism();
  const helpers: Helpers = {
    // A thread that scans has V8 compile everything again, which needs a core too.
    most: Math.min(cores - 2, MOST_HELPERS),
    bytesEach: BYTES_PER_HELPER,
    scan: (plan) => scanOnThread(assets, plan),
    read: cores > 1 ? (task) => readOnThread(assets, task) : undefined,
  };
  let nextAt = Date.now() + PROGRESS_AFTER;
  const onProgress = (read: number, all: number) => {
    if (Date.now() < nextAt) return;
    nextAt = Date.now() + PROGRESS_AFTER;
    terminal.progress(`reading ${Math.ceil(all / 1e6)} MB of transcripts: ${Math.floor((100 * read) / all)}%`);
  };
  const histories: RootHistory[] = [];
  for (const root of roots) {
    if (agent === undefined || root.provider.id === agent)
      histories.push(await updateHistory(root, { home, helpers, onProgress }));
  }
  terminal.progress(null);
  return histories;
}

/** Roots are merged before counting, since one can hold a copy of another's sessions. */
function booksOf(histories: readonly RootHistory[], config: Config): AgentBooks[] {
  const ledgers = new Map<Provider, Ledger>();
  for (const { root, ledger } of histories) {
    const first = ledgers.get(root.provider);
    if (first) first.merge(ledger.toData());
    else ledgers.set(root.provider, ledger);
  }
  return [...ledgers].map(([provider, ledger]) => ({
    provider,
    ledger,
    agent: provider.id,
    table: ledger.table,
    price: createPricer(provider.prices, config),
    projectOf: (sessionId) => ledger.sessions.get(sessionId)?.project ?? null,
  }));
}

function withSession(row: UsageRow, books: readonly AgentBooks[]): UsageRow {
  const session = books.map(({ ledger }) => ledger.sessions.get(row.key ?? '')).find(Boolean);
  return { ...row, title: session?.userTitle ?? session?.agentTitle ?? null, project: session?.project ?? null };
}

function notesOn(
  { firstDay, unpricedModels }: Report,
  histories: readonly RootHistory[],
  { env, home }: Host,
): string[] {
  const retention = histories.flatMap(({ root: { provider, path }, report }) => {
    const days = report.exists ? provider.open(path, env).retentionDays() : null;
    return days === null
      ? []
      : `${provider.name} deletes transcripts after ${counted(days, 'day')}; their usage stays in this history.`;
  });
  return [
    firstDay ? `The history goes back to ${firstDay}. Costs are at API prices.` : 'No usage has been recorded yet.',
    ...new Set(retention),
    ...(unpricedModels.length > 0
      ? [`Unpriced, so left out of the cost: ${unpricedModels.join(', ')}. Add prices in ${join(home, 'config.json')}.`]
      : []),
  ];
}

import { detailOf } from '../core/detail/detail';
import { detailViewOf } from '../core/view/detail';
import { whereOf } from '../core/view/wording';
import { duration, elapsed } from '../format';
import type { AgentRow, DetailView, FigureRow, WorkView } from '../protocol';
import { renderAdvice } from './adviceText';
import { nowOf, STATES } from './board';
import { findSession } from './findSession';
import type { Host } from './host';
import { renderTable, type Column } from './table';

const MOST_ROWS = 15;
const BARS = ' ▁▂▃▄▅▆▇█';

const AGENT_COLUMNS: Column<AgentRow>[] = [
  {
    header: 'AGENT',
    text: ({ depth, name }) => '  '.repeat(depth) + name,
    style: ({ state }) => (state === 'failed' ? 'red' : undefined),
    minWidth: 20,
  },
  { header: 'ABOUT', text: ({ about }) => about, minWidth: 20, dropOrder: 2 },
  {
    header: 'WORK',
    text: ({ calls, runningSince }) => (runningSince ? elapsed(Date.now() - runningSince) : calls),
    align: 'right',
    dropOrder: 3,
  },
  { header: 'TOKENS', text: ({ tokens }) => tokens, align: 'right', dropOrder: 1 },
  { header: 'COST', text: ({ cost }) => cost, align: 'right' },
];
const CALL_COLUMNS: Column<WorkView['calls'][number]>[] = [
  { header: 'TIME', text: ({ time }) => time, dropOrder: 1 },
  { header: 'TOOL', text: ({ tool }) => tool, minWidth: 8 },
  {
    header: 'RESULT',
    text: ({ outcome }) => outcome,
    style: ({ outcome }) => (outcome === 'failed' ? 'red' : undefined),
  },
  { header: 'TARGET', text: ({ target }) => target, minWidth: 20 },
];
const figureColumns = (header: string): Column<FigureRow>[] => [
  { header, text: ([label]) => label, minWidth: 12 },
  { header: 'TOKENS', text: ([, tokens]) => tokens, align: 'right' },
  { header: 'COST', text: ([, , cost]) => cost, align: 'right' },
];

export async function showSession(host: Host, id: string, options: { json?: boolean }): Promise<void> {
  const { terminal } = host;
  const { dossier, snapshot } = await findSession(host, id);
  const { session } = dossier;
  if (options.json) return terminal.printJson({ ...session, ...detailOf(dossier) });

  const view = detailViewOf(dossier, snapshot, { agentId: null, charts: false });
  const table = <Row>(columns: Column<Row>[], rows: Row[]) =>
    rows.length > 0 ? ['', ...renderTable(terminal, columns, rows)] : [];
  const fields: [string, string | null | undefined][] = [
    ['Session', session.id],
    ['Folder', session.cwd],
    ['Process', session.process && whereOf(session)],
    ['Progress', session.progress?.label],
    ...vitalsIn(view, Date.now()),
    ...view.facts,
  ];
  const fileColumns: Column<WorkView['files'][number]>[] = [
    { header: `FILES (${view.fileCount})`, text: ({ name }) => name, minWidth: 20 },
    { header: '', text: ({ change }) => change, align: 'right' },
  ];
  const lines = [
    terminal.paint(view.title, 'bold'),
    terminal.paint(`${view.status}: ${nowOf(session, Date.now())}`, STATES[session.state].style),
    ...(view.note ? [terminal.paint(view.note, 'dim')] : []),
    ...(view.warning ? [terminal.paint(view.warning, 'yellow')] : []),
    '',
    ...fields.flatMap(([label, text]) => (text ? terminal.paint(label.padEnd(13), 'dim') + terminal.paint(text) : [])),
    '',
    ...renderAdvice(terminal, dossier),
    ...table(AGENT_COLUMNS, view.agents),
    ...table(figureColumns('TYPE'), view.byType),
    ...table(figureColumns('MODEL'), view.byModel),
    ...table(CALL_COLUMNS, view.calls.slice(0, MOST_ROWS)),
    ...table(fileColumns, view.files.slice(0, MOST_ROWS)),
  ];
  terminal.print(lines.join('\n'));
}

function vitalsIn(
  { context, cost, tokens, cache, reuse, saved, timeline }: DetailView,
  now: number,
): [string, string | null][] {
  const most = Math.max(...(timeline?.bars ?? []));
  const bar = (count: number) => BARS.charAt(Math.ceil((count / most) * (BARS.length - 1)));
  return [
    ['Context', context && `${context.label}, ${context.size}. ${context.outlook}.`],
    ['Cost', `${cost.value} (${cost.note})`],
    ['Tokens', `${tokens.value} in ${tokens.note}, ${reuse}. ${saved ?? ''}`.trim()],
    [
      'Cache',
      cache && `${cache.expiresAt > now ? `Warm for ${duration(cache.expiresAt - now)}` : 'Expired'}. ${cache.note}`,
    ],
    ['Activity', timeline && `${timeline.bars.map(bar).join('')} ${timeline.span}`],
  ];
}

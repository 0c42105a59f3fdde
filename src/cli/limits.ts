import { limitRowsOf } from '../core/view/limits';
import { UNKNOWN } from '../format';
import type { LimitRow } from '../protocol';
import { readEngine } from './engine';
import type { Host } from './host';
import { renderTable, type Column } from './table';

const STYLES = { normal: undefined, warning: 'yellow', critical: 'red' } as const;
const NO_READING =
  'No limits are known. Where an agent does not log them, subscribers get them with "lookout setup enable statusline", or "Paste Claude Limits" in VS Code.';

const COLUMNS: Column<LimitRow>[] = [
  { header: 'Limit', text: ({ owner, window }) => `${owner} ${window}`, minWidth: 12 },
  {
    header: 'Used',
    text: ({ used }) => used,
    align: 'right',
    style: ({ stale, level }) => (stale ? 'dim' : STYLES[level]),
  },
  { header: 'Reset', text: ({ reset }) => reset || UNKNOWN },
  { header: 'Reading', text: ({ source }) => source, minWidth: 24, dropOrder: 1 },
];

export async function showLimits(host: Host, options: { json?: boolean }): Promise<void> {
  const { terminal } = host;
  const { snapshot } = await readEngine(host, 'today');
  if (options.json) return terminal.printJson({ limits: snapshot.limits });
  const rows = limitRowsOf(snapshot, Date.now());
  const paces = rows.flatMap(({ owner, window, pace }) => (pace ? terminal.paint(`${owner} ${window}: ${pace}.`) : []));
  terminal.print(rows.length > 0 ? [...renderTable(terminal, COLUMNS, rows), ...paces].join('\n') : NO_READING);
}

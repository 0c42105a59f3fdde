import { stringify } from 'csv-stringify/sync';
import { printable } from '../model/text';
import type { Grouping, UsageRow } from '../usage/report';

const COUNTS = ['requests', 'input', 'output', 'cacheRead', 'cacheWrite5m', 'cacheWrite1h'] as const;

/** No total row, so that a column can be summed. An unpriced row's cost is empty. */
export function usageCsv(by: Grouping, rows: readonly UsageRow[]): string {
  const labels = by === 'session' ? (['key', 'title', 'project'] as const) : (['key'] as const);
  const records = rows.map((row) => [
    // Trimmed, since a spreadsheet may look past leading spaces for a formula.
    ...labels.map((label) => printable(row[label] ?? '').trim()),
    ...COUNTS.map((count) => row.usage[count]),
    row.costUsd?.toFixed(6),
  ]);
  // Where the list separator is a semicolon, an unquoted one would start a new cell.
  return stringify([[by, ...labels.slice(1), ...COUNTS, 'costUsd'], ...records], {
    escape_formulas: true,
    quoted_match: /;/,
  });
}

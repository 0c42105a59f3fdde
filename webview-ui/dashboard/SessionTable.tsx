import { compact, date, dollars, percent, UNKNOWN } from '../../src/format';
import type { SessionColumn, SessionRow, SessionTable as Table } from '../../src/protocol';
import type { Go } from './place';

const COLUMNS: [SessionColumn, string, (row: SessionRow) => string][] = [
  ['title', 'Session', ({ title }) => title],
  ['project', 'Project', ({ project }) => project],
  ['lastAt', 'Last active', ({ isOpen, lastAt }) => (isOpen ? 'open' : date(lastAt))],
  ['peakContext', 'Peak context', ({ peakContext }) => percent(peakContext)],
  ['reuse', 'Cache reuse', ({ reuse }) => percent(reuse)],
  ['grade', 'Grade', ({ grade }) => grade ?? UNKNOWN],
  ['tokens', 'Tokens', ({ tokens }) => compact(tokens)],
  ['costUsd', 'Cost', ({ costUsd }) => (costUsd === null ? 'unpriced' : dollars(costUsd))],
];

const COST_NOTE =
  'The requests that its transcript shows in this period. A session’s detail also has the agent’s own total.';

/** With `table`, its headers sort it. */
export function SessionTable({ rows, table, go }: { rows: SessionRow[]; table?: Table; go: Go }) {
  const sort = (from: Table, sortBy: SessionColumn) => {
    const descending = sortBy === from.sortBy ? !from.descending : sortBy !== 'title' && sortBy !== 'project';
    go({ table: { ...from, sortBy, descending } });
  };
  return (
    <table class="sessions">
      <thead>
        <tr>
          {COLUMNS.map(([column, header]) => (
            <th
              key={column}
              scope="col"
              data-column={column}
              title={column === 'costUsd' ? COST_NOTE : undefined}
              aria-sort={column === table?.sortBy ? (table.descending ? 'descending' : 'ascending') : undefined}
            >
              {table ? <button onClick={() => sort(table, column)}>{header}</button> : header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id} onClick={() => go({ session: row.id })}>
            {COLUMNS.map(([column, , text]) => (
              <td key={column} data-column={column}>
                {column === 'title' ? <button title={row.title}>{text(row)}</button> : text(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

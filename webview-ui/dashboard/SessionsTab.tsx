import { counted, grouped } from '../../src/format';
import type { Dashboard, SessionTable as Table } from '../../src/protocol';
import { ROWS_AT_A_TIME, type Go } from './place';
import { SessionTable } from './SessionTable';

export function SessionsTab({ data, table, go }: { data: Dashboard; table: Table; go: Go }) {
  const { sessions, matching } = data;
  return (
    <div class="panel">
      <div class="row search">
        <input
          class="control"
          type="search"
          placeholder="Filter by title, project or id"
          aria-label="Filter sessions"
          value={table.search}
          onInput={(event) => go({ table: { ...table, search: event.currentTarget.value, rows: ROWS_AT_A_TIME } })}
        />
        <span class="minor" role="status">
          {sessions.length < matching && `${grouped(sessions.length)} of `}
          {counted(matching, 'session')}
        </span>
      </div>
      <SessionTable rows={sessions} table={table} go={go} />
      {sessions.length < matching && sessions.length === table.rows && (
        <button class="link more" onClick={() => go({ table: { ...table, rows: table.rows + ROWS_AT_A_TIME } })}>
          Show more
        </button>
      )}
    </div>
  );
}

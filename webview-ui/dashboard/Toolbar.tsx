import type { Choice, Dashboard, DashboardFilter } from '../../src/protocol';
import type { Connection } from '../connection';
import { Select } from '../Select';
import type { Go, Place } from './place';

const TABS: Place['tab'][] = ['Overview', 'Sessions', 'Advisor'];
const EDITOR_TABS: Place['tab'][] = ['Claude settings'];
const PERIODS: Choice[] = [
  { value: '1', label: 'Today' },
  ...[7, 30, 90, 365].map((days) => ({ value: String(days), label: `Last ${days} days` })),
];

export function Toolbar({
  connection,
  place,
  go,
  data,
}: {
  connection: Connection;
  place: Place;
  go: Go;
  data: Dashboard | null;
}) {
  const { filter } = place;
  const narrow = (change: Partial<DashboardFilter>) => go({ filter: { ...filter, ...change }, session: null });
  return (
    <div class="toolbar">
      <nav aria-label="Views">
        {[...TABS, ...(connection.inEditor ? EDITOR_TABS : [])].map((tab) => (
          <button
            key={tab}
            aria-current={tab === place.tab ? 'page' : undefined}
            onClick={() => go({ tab, session: null })}
          >
            {tab}
          </button>
        ))}
      </nav>
      {place.tab !== 'Claude settings' && (
        <div class="filters">
          <Select
            name="Project"
            all="All projects"
            choices={data?.projects ?? []}
            value={filter.project}
            onChange={(project) => narrow({ project })}
          />
          <Select
            name="Agent"
            all="All agents"
            choices={data?.agents ?? []}
            value={filter.agent}
            onChange={(agent) => narrow({ agent })}
          />
          <Select
            name="Period"
            all="All time"
            choices={PERIODS}
            value={filter.days?.toString() ?? null}
            onChange={(days) => narrow({ days: days === null ? null : Number(days) })}
          />
          {(['csv', 'json'] as const).map((format) => (
            <button
              key={format}
              class="control"
              onClick={() => connection.send({ type: 'export', question: { type: 'export', filter, format } })}
            >
              Export {format.toUpperCase()}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

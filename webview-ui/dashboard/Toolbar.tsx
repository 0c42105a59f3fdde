import type { Choice, Dashboard, DashboardFilter } from '../../src/protocol';
import type { Connection } from '../connection';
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

interface SelectProps {
  name: string;
  all: string;
  choices: Choice[];
  value: string | null;
  onChange: (value: string | null) => void;
}

function Select({ name, all, choices, value, onChange }: SelectProps) {
  // A filter that came back from an earlier visit must show, also when it now matches nothing.
  const isListed = value === null || choices.some((choice) => choice.value === value);
  const options = [
    { value: null, label: all },
    ...choices,
    ...(isListed ? [] : [{ value, label: value || 'Unknown folder' }]),
  ];
  return (
    <select
      class="control"
      aria-label={name}
      value={options.findIndex((option) => option.value === value)}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex]?.value ?? null)}
    >
      {options.map(({ label }, index) => (
        <option key={index} value={index}>
          {label}
        </option>
      ))}
    </select>
  );
}

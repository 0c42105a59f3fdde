import { counted, date, dollars } from '../../src/format';
import type { Dashboard } from '../../src/protocol';
import { CopyPrompt } from '../detail/Advice';
import { Meter } from '../Meter';
import { ChartPanel } from './ChartPanel';
import type { Go, Place } from './place';
import { SessionTable } from './SessionTable';

const MOST_WAYS_TO_SAVE = 4;

export function Overview({ data, place, go }: { data: Dashboard; place: Place; go: Go }) {
  const { costs, byProject } = data;
  const ways = data.kinds.filter(({ saving }) => saving).sort((a, b) => (b.avoidableUsd ?? 0) - (a.avoidableUsd ?? 0));
  const most = byProject[0]?.costUsd ?? 0;
  return (
    <div class="overview">
      <dl class="tiles">
        {data.tiles.map(({ label, value, note }) => (
          <div key={label} class="panel">
            <dt class="minor">{label}</dt>
            <dd class="value">{value}</dd>
            <dd class="minor">{note}</dd>
          </div>
        ))}
      </dl>
      <ChartPanel
        title={`Cost per ${costs.unit}`}
        kind="bar"
        axis={costs.unit === 'day' ? 'Day' : 'Week of'}
        labels={costs.days.map((day) => date(Date.parse(`${day}T12:00`)))}
        series={costs.series}
        format={dollars}
      />
      <div class="panel">
        <h2>By project</h2>
        <ul class="shares">
          {byProject.map(({ value, label, costUsd }) => (
            <li key={value}>
              <button
                class="text"
                title={`Show only ${value || label}`}
                onClick={() => go({ filter: { ...place.filter, project: value } })}
              >
                {label}
              </button>
              <Meter fraction={most > 0 ? (costUsd ?? 0) / most : 0} tone="progress" />
              <span>{dollars(costUsd)}</span>
            </li>
          ))}
        </ul>
        <h2>Where to save</h2>
        {ways.length === 0 && (
          <p class="minor">{data.unreviewed > 0 ? 'Reading sessions…' : 'No avoidable spend was found.'}</p>
        )}
        <ul class="ways">
          {ways.slice(0, MOST_WAYS_TO_SAVE).map((kind) => (
            <li key={kind.rule}>
              <button
                class="text"
                title={`In ${counted(kind.sessionCount, 'session')}`}
                onClick={() => go({ tab: 'Advisor' })}
              >
                {kind.title}
              </button>
              <CopyPrompt finding={kind} />
              <span>{kind.saving}</span>
            </li>
          ))}
        </ul>
      </div>
      <div class="panel wide">
        <h2>Most expensive sessions</h2>
        <SessionTable rows={data.mostExpensive} go={go} />
      </div>
    </div>
  );
}

import type { Dashboard as Data } from '../../src/protocol';
import { DISCONNECTED, type Connection } from '../connection';
import { Detail } from '../detail/Detail';
import { NoticeView } from '../NoticeView';
import { Pending } from '../Pending';
import { useAnswer } from '../useAnswer';
import { AdvisorTab } from './AdvisorTab';
import { LimitTiles } from './LimitTiles';
import { Overview } from './Overview';
import { usePlace, type Go, type Place } from './place';
import { SessionCharts } from './SessionCharts';
import { SessionsTab } from './SessionsTab';
import { SettingsTab } from './SettingsTab';
import { Toolbar } from './Toolbar';

const NO_USAGE = {
  title: 'No usage here',
  lines: ['Nothing matches these filters. Choose a longer period, or all projects.'],
};

export function Dashboard({ connection }: { connection: Connection }) {
  const [place, go] = usePlace(connection);
  const { filter, table, session } = place;
  const { answer, isLost } = useAnswer(connection, { type: 'dashboard', filter, table });
  const data = answer?.type === 'dashboard' ? answer.dashboard : null;
  return (
    <main>
      <h1 class="unseen">Lookout dashboard</h1>
      <Toolbar connection={connection} place={place} go={go} data={data} />
      <NoticeView notice={isLost ? DISCONNECTED : null} tone="failure" />
      <NoticeView
        notice={data?.notes.length ? { title: 'Some data may be missing', lines: data.notes } : null}
        tone="warning"
      />
      {session !== null ? (
        <Detail
          key={session}
          connection={connection}
          id={session}
          drawCharts={(charts) => <SessionCharts charts={charts} />}
          onBack={() => go({ session: null })}
        />
      ) : place.tab === 'Claude settings' ? (
        <SettingsTab connection={connection} />
      ) : (
        <>
          {place.tab === 'Overview' && <LimitTiles connection={connection} />}
          {data ? <Tab place={place} go={go} data={data} /> : <Pending answer={answer} />}
        </>
      )}
    </main>
  );
}

function Tab({ place, go, data }: { place: Place; go: Go; data: Data }) {
  if (data.sessionCount === 0) return <NoticeView notice={NO_USAGE} tone="quiet" />;
  switch (place.tab) {
    case 'Overview':
      return <Overview data={data} place={place} go={go} />;
    case 'Sessions':
      return <SessionsTab data={data} table={place.table} go={go} />;
    case 'Advisor':
      return <AdvisorTab data={data} go={go} />;
    case 'Claude settings':
      return null;
  }
}

import { dayKey } from '../model/days';
import { byProject, findingKindsOf, type Period } from './dashboard';
import { usageCsv } from './usageCsv';

/** The CSV is that of `lookout usage --by session`. The JSON has all that the dashboard shows. */
export function exportOf(period: Period, format: 'csv' | 'json'): { name: string; text: string } {
  const [since, until] = [dayKey(period.since), dayKey(period.until)];
  const name = `lookout-${since}-to-${until}.${format}`;
  const sessions = period.sessions
    .toSorted((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0))
    .map(({ id, agent, title, project, usage, costUsd, review }) => ({
      key: id,
      agent,
      title,
      project,
      usage,
      costUsd,
      grade: review?.grade ?? null,
    }));
  if (format === 'csv') return { name, text: usageCsv('session', sessions) };

  const days = [...period.models]
    .flatMap(([model, spends]) => [...spends].map(([day, spend]) => ({ day: dayKey(day), model, ...spend })))
    .sort((a, b) => a.day.localeCompare(b.day));
  const { total, unpricedModels } = period;
  const unreviewedSessions = period.sessions.filter(({ review }) => !review).length;
  const findings = findingKindsOf(period).flatMap((kind) => kind.sessions);
  const all = {
    since,
    until,
    total,
    unpricedModels,
    days,
    projects: byProject(period),
    sessions,
    findings,
    unreviewedSessions,
  };
  return { name, text: `${JSON.stringify(all, null, 2)}\n` };
}

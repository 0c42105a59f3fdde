import { letterOf } from '../core/advisor/grade';
import { sumBy } from '../core/advisor/rule';
import type { Dossier } from '../core/detail/dossier';
import { findingKindsBetween, reviewOf } from '../core/detail/review';
import { calendarFor } from '../core/model/days';
import { keyOf } from '../core/model/session';
import { forEachRequest } from '../core/usage/report';
import { totalTokens } from '../core/usage/request';
import { findingViewOf, savingOf, totalSavingOf } from '../core/view/findings';
import { titleOf } from '../core/view/wording';
import { counted, DAY } from '../format';
import { renderAdvice, renderFindings } from './adviceText';
import { readEngine } from './engine';
import { findSession } from './findSession';
import type { Host } from './host';

interface AdviseOptions {
  days: number;
  json?: boolean;
}

export async function adviseOn(host: Host, id: string | undefined, options: AdviseOptions): Promise<void> {
  if (id === undefined) return adviseOnRecent(host, options);
  const { terminal } = host;
  const { dossier } = await findSession(host, id);
  const { grade, score, dimensions, findings } = dossier.advice;
  if (options.json) return terminal.printJson({ grade, score, dimensions, findings });
  const lines = [
    terminal.paint(titleOf(dossier.session), 'bold'),
    ...renderAdvice(terminal, dossier),
    ...planNote([dossier]),
  ];
  terminal.print(lines.join('\n'));
}

/** The same days and dollars as the dashboard's. */
async function adviseOnRecent(host: Host, { days, json }: AdviseOptions): Promise<void> {
  const { terminal } = host;
  const calendar = calendarFor();
  const since = calendar(Date.now()) - days + 1;
  const engine = await readEngine(host, { since: Date.now() - (days + 1) * DAY });
  const spenders = new Set<string>();
  for (const { books } of engine.trackers)
    forEachRequest(books, { calendar, since }, ({ sessionId: id }) => spenders.add(keyOf({ agent: books.agent, id })));
  const dossiers = engine.snapshot.sessions
    .filter((session) => spenders.has(keyOf(session)))
    .flatMap((session) => engine.dossierOf(session) ?? []);
  const findings = findingKindsBetween(
    dossiers.map((dossier) => ({ ...dossier.session, review: reviewOf(dossier, calendar) })),
    since,
    Infinity,
  );
  const graded = dossiers.map(({ session }) => session).filter(({ score }) => score !== null);
  const tokens = sumBy(graded, ({ usage }) => totalTokens(usage));
  const score =
    tokens > 0 ? Math.round(sumBy(graded, (one) => (one.score ?? 0) * totalTokens(one.usage)) / tokens) : null;
  const grade = score === null ? null : letterOf(score);
  const saving = totalSavingOf(findings);
  if (json)
    return terminal.printJson({ grade, score, sessions: dossiers.length, avoidableUsd: saving.avoidableUsd, findings });

  const heading = `${counted(dossiers.length, 'session')} in the last ${counted(days, 'day')}`;
  const views = findings.map((kind) => ({
    ...findingViewOf(kind),
    evidence: `In ${counted(kind.sessions.length, 'session')}, most of all ${kind.sessions[0]?.sessionId.slice(0, 8) ?? ''}: ${kind.evidence}`,
  }));
  terminal.print(
    [
      terminal.paint(heading, 'bold'),
      `${grade ? `Grade ${grade} · ${score ?? ''}` : 'Too little usage for a grade'}, ${savingOf(saving)} avoidable`,
      ...renderFindings(terminal, views),
      ...planNote(dossiers),
    ].join('\n'),
  );
}

function planNote(dossiers: readonly Dossier[]): string[] {
  const subscribes = dossiers.some(({ session }) => session.billing === 'subscription');
  return subscribes ? ['', 'Dollars are API-equivalent: on a subscription, they use up your limits.'] : [];
}

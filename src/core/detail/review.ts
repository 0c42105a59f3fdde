import type { Row } from '../../protocol/projects';
import { roundUp, type FindingKind } from '../advisor/roundUp';
import type { Calendar } from '../model/days';
import type { Finding, Grade } from '../model/session';
import { rowOf } from '../view/row';
import type { Dossier } from './dossier';

/** What is worth keeping of a session after its files have been read and let go. */
export interface Review {
  title: string | null;
  row?: Row;
  grade: Grade | null;
  subscribes: boolean;
  /** As a share of its window, by the agent's own formula. */
  peakContext: number | null;
  findings: { finding: Finding; day: number; usdByDay: ReadonlyMap<number, number> }[];
}

/** For a session whose transcript is gone. */
export const NO_REVIEW: Review = { title: null, grade: null, subscribes: false, peakContext: null, findings: [] };

export function reviewOf(dossier: Dossier, calendar: Calendar): Review {
  const { session, advice } = dossier;
  return {
    title: session.title,
    row: rowOf(session),
    grade: advice.grade,
    subscribes: session.billing === 'subscription',
    peakContext: peakContextOf(dossier),
    findings: advice.findings.map((finding) => {
      const usdByDay = new Map<number, number>();
      for (const { at, usd } of advice.savings.get(finding.rule) ?? []) {
        usdByDay.set(calendar(at), (usdByDay.get(calendar(at)) ?? 0) + usd);
      }
      return { finding, day: calendar(Date.parse(finding.at)), usdByDay };
    }),
  };
}

function peakContextOf({
  session: { context },
  largestPrompt,
  habits: { contextBaseline = 0 },
}: Dossier): number | null {
  const peak = Math.max(largestPrompt, context && !context.estimated ? context.tokens : 0);
  return peak && context ? Math.max(0, peak - contextBaseline) / (context.window - contextBaseline) : null;
}

/** The findings of some days by kind, each with only the dollars that were spent in them. */
export function findingKindsBetween(
  sessions: readonly { id: string; agent: string; title: string | null; review: Review | undefined }[],
  since: number,
  until: number,
): FindingKind[] {
  return roundUp(
    sessions.flatMap(({ review, id, agent, title }) =>
      findingsBetween(review ?? NO_REVIEW, since, until).map((finding) => ({
        ...finding,
        sessionId: id,
        agent,
        sessionTitle: title,
      })),
    ),
  );
}

function findingsBetween({ findings }: Review, since: number, until: number): Finding[] {
  const isWithin = (day: number) => day >= since && day <= until;
  return findings.flatMap(({ finding, day, usdByDay }) => {
    const usd = [...usdByDay].reduce((sum, [spentOn, amount]) => sum + (isWithin(spentOn) ? amount : 0), 0);
    return usd > 0 || isWithin(day) ? { ...finding, avoidableUsd: usd > 0 ? usd : null } : [];
  });
}

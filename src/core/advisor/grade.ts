import type { Finding, Grade } from '../model/session';
import { reuseIn } from './cacheMisses';
import { sumBy, type Subject } from './rule';

export const DIMENSIONS = {
  context: { label: 'Context', weight: 0.3 },
  cache: { label: 'Cache', weight: 0.3 },
  model: { label: 'Model fit', weight: 0.2 },
  orchestration: { label: 'Orchestration', weight: 0.2 },
} as const;
export type Dimension = keyof typeof DIMENSIONS;

const FEWEST_REQUESTS = 5;
const PENALTIES = { info: 15, warning: 35, critical: 70 };
/** Three sound dimensions must not hide a fourth: a warning rules out an A, and a critical finding a B. */
const CEILINGS = { info: 100, warning: 89, critical: 79 };
/** Nor may they hide that most of the money was wasted: wasting half is an F. */
const WASTE_CEILING = 82;
const HEALTHY_REUSE = 0.9;

export interface Grading {
  grade: Grade | null;
  score: number | null;
  dimensions: Record<Dimension, number> | null;
}

export const UNGRADED: Grading = { grade: null, score: null, dimensions: null };

interface Judged {
  finding: Finding;
  dimension: Dimension | null;
  /** How much of the session's spend it wasted. */
  share: number;
}

export function gradeOf(subject: Subject, judged: readonly Judged[]): Grading {
  if (subject.session.usage.requests < FEWEST_REQUESTS) return UNGRADED;
  const scoreOf = (dimension: Dimension, strain = 0) => {
    const own = judged.filter((one) => one.dimension === dimension);
    const penalty = sumBy(own, (one) => PENALTIES[one.finding.severity] + 100 * wasteOf(one));
    return Math.max(0, Math.round(100 - Math.max(0, strain) - penalty));
  };
  const { context } = subject.session;
  const dimensions = {
    context: scoreOf('context', context ? 40 * (Math.min(1, context.tokens / context.compactsAt) - 0.5) : 0),
    cache: scoreOf('cache', 60 * (HEALTHY_REUSE - reuseIn(subject.story.chapters.flatMap(({ steps }) => steps)).share)),
    model: scoreOf('model'),
    orchestration: scoreOf('orchestration'),
  };
  const weighted = sumBy(Object.keys(DIMENSIONS) as Dimension[], (name) => dimensions[name] * DIMENSIONS[name].weight);
  const score = Math.min(
    Math.round(weighted),
    Math.max(0, Math.round(100 - WASTE_CEILING * sumBy(judged, wasteOf))),
    ...judged.map(({ finding, dimension }) => (dimension ? CEILINGS[finding.severity] : 100)),
  );
  return { grade: letterOf(score), score, dimensions };
}

/** Under a dollar, a share counts for that much less. */
function wasteOf({ finding, share }: Judged): number {
  return share * Math.min(1, finding.avoidableUsd ?? 1);
}

export function letterOf(score: number): Grade {
  return (['A', 'B', 'C', 'D'] as const).find((_, index) => score >= 90 - 10 * index) ?? 'F';
}

import { HOUR } from '../../format';
import { writtenTokens } from '../usage/request';
import type { Chapter, Step } from '../usage/story';

/** A request that wrote again what the one before it had left in the cache. */
export interface CacheMiss {
  chapter: Chapter;
  step: Step;
  previous: Step;
  rewritten: number;
  /** A pause comes first: after one, a change of model costs nothing more. */
  cause: 'pause' | 'model' | 'unknown';
  lifetime: number;
}

export function cacheLifetimeOf(step: Step, usual: number): number {
  return step.cachedForAnHour ? HOUR : usual;
}

/** Of what these steps sent for a second time, how much the cache served. New tokens could not have been. */
export function reuseIn(steps: readonly Step[]): { repeated: number; share: number } {
  let [repeated, served] = [0, 0];
  for (const step of steps) {
    repeated += repeatedIn(step);
    served += Math.min(repeatedIn(step), step.request.cacheRead);
  }
  return { repeated, share: repeated > 0 ? served / repeated : 1 };
}

export function repeatedIn({ previous, contextTokens }: Step): number {
  return Math.min(previous?.contextTokens ?? 0, contextTokens);
}

export function cacheMissesIn(chapter: Chapter, usualLifetime: number): CacheMiss[] {
  return chapter.steps.flatMap((step) => {
    const { previous, request } = step;
    if (!previous) return [];
    const cached = Math.min(previous.contextTokens - previous.request.input, step.contextTokens);
    const rewritten = Math.min(cached - request.cacheRead, writtenTokens(request));
    // The end of a prompt is often written again, as reminders come and go.
    if (rewritten <= Math.max(0, cached / 10)) return [];
    const lifetime = cacheLifetimeOf(previous, usualLifetime);
    const otherCause = request.model === previous.request.model ? 'unknown' : 'model';
    const cause = request.at - previous.request.at > lifetime ? 'pause' : otherCause;
    return { chapter, step, previous, rewritten, cause, lifetime };
  });
}

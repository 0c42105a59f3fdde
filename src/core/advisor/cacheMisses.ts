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

/** How long the cache lasts after each step. A request that only reads renews it for as long as it was written for. */
export function cacheLifetimes({ steps }: Chapter, usual: number): number[] {
  let lifetime = usual;
  return steps.map(({ request }) => {
    if (writtenTokens(request) > 0) lifetime = request.cacheWrite1h > 0 ? HOUR : usual;
    return lifetime;
  });
}

export function cacheMissesIn(chapter: Chapter, usualLifetime: number): CacheMiss[] {
  const lifetimes = cacheLifetimes(chapter, usualLifetime);
  return chapter.steps.flatMap((step, index) => {
    const { previous, request } = step;
    if (!previous) return [];
    const cached = Math.min(previous.contextTokens - previous.request.input, step.contextTokens);
    const rewritten = Math.min(cached - request.cacheRead, writtenTokens(request));
    // The end of a prompt is often written again, as reminders come and go.
    if (rewritten <= Math.max(0, cached / 10)) return [];
    const lifetime = lifetimes[index - 1] ?? usualLifetime;
    const otherCause = request.model === previous.request.model ? 'unknown' : 'model';
    const cause = request.at - previous.request.at > lifetime ? 'pause' : otherCause;
    return { chapter, step, previous, rewritten, cause, lifetime };
  });
}

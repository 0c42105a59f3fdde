import { MINUTE } from '../../format';
import type { Context } from '../model/session';
import type { Chapter } from '../usage/story';
import { sumBy } from './rule';
import { carriesOn } from './whatIf';

const RECENT_STEPS = 20;
const FEWEST_STEPS = 5;
/** A longer gap is a break, not work. */
const LONGEST_GAP = 5 * MINUTE;

export interface Forecast {
  /** Of work: breaks are not counted. */
  minutes: number;
  requests: number;
  tokensPerMinute: number;
}

/** When the context will be compacted, going by how it has grown over the last requests. Null with too little to go on. */
export function forecastOf({ steps }: Chapter, context: Context | null): Forecast | null {
  if (!context || context.estimated) return null;
  const recent = steps.slice(
    Math.max(steps.findLastIndex((step) => !carriesOn(step)) + 1, steps.length - RECENT_STEPS),
  );
  const strides = recent
    .flatMap(({ previous, contextTokens, request }) =>
      previous ? { tokens: contextTokens - previous.contextTokens, time: request.at - previous.request.at } : [],
    )
    .filter(({ time }) => time >= 0 && time <= LONGEST_GAP)
    .sort((a, b) => b.tokens - a.tokens)
    // One large file is no trend.
    .slice(1);
  const [tokens, time] = [sumBy(strides, (stride) => stride.tokens), sumBy(strides, (stride) => stride.time)];
  if (strides.length < FEWEST_STEPS - 1 || tokens <= 0 || time < MINUTE / 2) return null;
  const stretches = Math.max(0, context.compactsAt - context.tokens) / tokens;
  return {
    minutes: (stretches * time) / MINUTE,
    requests: Math.ceil(stretches * strides.length),
    tokensPerMinute: Math.round(tokens / (time / MINUTE)),
  };
}

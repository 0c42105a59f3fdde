import { HOUR, MINUTE, SECOND } from '../../format';
import type { Session } from '../model/session';
import { totalTokens } from './request';
import { addRequest, emptySpend } from './spend';
import type { PricedRequest } from './story';

const WINDOW = 5 * MINUTE;
/** A falling rate is worked out on this beat, for all sessions together, and not as each request ages. */
const BEAT = 30 * SECOND;

export interface Burn {
  rate: Session['burnRate'];
  /** The requests that make it up, which are all that a later look needs. */
  recent: PricedRequest[];
  fallsAt: number;
}

export function burnOf(requests: readonly PricedRequest[], now: number): Burn {
  const recent = requests.filter(({ request }) => Math.abs(now - request.at) < WINDOW);
  const spend = emptySpend();
  for (const { request, costUsd } of recent) addRequest(spend, request, costUsd);
  const oldest = recent.reduce((at, { request }) => Math.min(at, request.at), Infinity);
  return {
    rate: {
      tokensPerMinute: Math.round(totalTokens(spend.usage) / (WINDOW / MINUTE)),
      usdPerHour: spend.costUsd === null ? null : spend.costUsd * (HOUR / WINDOW),
    },
    // A step holds every step before it.
    recent: recent.map(({ request, costUsd }) => ({ request, costUsd })),
    fallsAt: Math.ceil((oldest + WINDOW) / BEAT) * BEAT,
  };
}

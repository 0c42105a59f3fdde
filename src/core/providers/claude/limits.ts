import type { LimitWindow, ThreadEvent } from '../../model/events';
import { asNumber, asObject, asText, asTimeInSeconds, type JsonObject } from '../../model/json';

export const FIVE_HOURS = 5 * 60;
export const WEEK = 7 * 24 * 60;

/** A status line's `rate_limits`. */
export function limitsInStatus(limits: JsonObject): LimitWindow[] {
  return Object.entries(limits).flatMap(([name, limit]) => {
    const { used_percentage, resets_at } = asObject(limit);
    return windowNamed(name, asNumber(used_percentage), resets_at);
  });
}

/** A request that the plan's limit refused shows that limit to be used up. */
export function eventsOfLimitError(line: JsonObject): ThreadEvent[] {
  const { rateLimitType, resetsAt } = asObject(line.quotaLimits);
  const windows =
    line.apiError === 'usage_limit_reached' ? windowNamed(asText(rateLimitType) ?? '', 100, resetsAt) : [];
  return windows.length > 0 ? [{ type: 'limits-read', windows }] : [];
}

function windowNamed(name: string, used: number | null, resetsAt: unknown): LimitWindow[] {
  const [, length, family] = /^(five_hour|seven_day)(?:_([a-z]+))?$/.exec(name) ?? [];
  if (!length || used === null || used < 0) return [];
  return [
    {
      windowMinutes: length === 'five_hour' ? FIVE_HOURS : WEEK,
      model: family ? family.charAt(0).toUpperCase() + family.slice(1) : null,
      // The agent multiplies a fraction, which gives the likes of 49.00000000000001.
      usedPercent: Math.min(100, Math.round(used * 100) / 100),
      resetsAt: asTimeInSeconds(resetsAt),
    },
  ];
}

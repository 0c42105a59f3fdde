import type { LimitWindow } from '../../model/events';
import { asNumber, asObject, asText, asTimeInSeconds, type JsonObject } from '../../model/json';
import { oneLine } from '../../model/text';

/** The id of the plan's own limit. Any other is one model's. */
const PLAN = 'codex';

/** Either window may be missing, or of any length. `at` is the line's time. */
export function limitsIn(limits: JsonObject, at: number | null): LimitWindow[] {
  const id = asText(limits.limit_id) ?? PLAN;
  const model = id === PLAN ? null : oneLine(asText(limits.limit_name) ?? id, 40);
  return [limits.primary, limits.secondary].map(asObject).flatMap((window) => {
    const [used, windowMinutes] = [asNumber(window.used_percent), asNumber(window.window_minutes)];
    if (used === null || used < 0 || windowMinutes === null || windowMinutes <= 0) return [];
    const remaining = asNumber(window.resets_in_seconds);
    const resetsAt = asTimeInSeconds(window.resets_at ?? (at && remaining && at / 1000 + remaining));
    return { windowMinutes, model, usedPercent: Math.min(100, used), resetsAt };
  });
}

import { DAY, MINUTE } from '../../format';
import type { LimitWindow } from '../model/events';
import { isoTime } from '../model/session';

/** A reading that is older than this and than its own window is of a plan that is no longer used. */
export const LIMITS_KEPT_FOR = 7 * DAY;
/** Before this share of a window has passed, one burst of work would pass for a pace. */
const LEAST_SHARE_FOR_PACE = 0.1;

export interface LimitReading extends LimitWindow {
  /** When the agent was told, which for an idle session is long before it last repeated it. */
  readAt: number;
  source: 'statusline' | 'transcript' | 'pasted' | 'provider';
}

/** The public shape of a limit: `--json` prints it as it is. */
export interface Limit {
  agent: string;
  /** Limits belong to an account, and each of an agent's folders may have another. */
  root: string;
  windowMinutes: number;
  model: string | null;
  usedPercent: number | null;
  resetsAt: string | null;
  readAt: string | null;
  source: LimitReading['source'] | null;
  stale: boolean;
  /** The window has passed since the reading, so it counts as unused. */
  wasReset: boolean;
  /** When it would be full at the window's average pace so far; null unless that is before the reset. */
  fullAt: string | null;
}

export interface RootReadings {
  agent: string;
  root: string;
  /** The lengths of the windows that every plan has. Once one is known, the others are listed as unknown. */
  usualWindows: readonly number[];
  readings: readonly LimitReading[];
}

export function readingsOf(
  windows: readonly LimitWindow[],
  readAt: number,
  source: LimitReading['source'],
): LimitReading[] {
  return windows.map((window) => ({ ...window, readAt, source }));
}

/** The newest reading of each window, the shortest window first. Empty if there is no reading at all. */
export function limitsOf(
  { agent, root, usualWindows, readings }: RootReadings,
  staleAfter: number,
  now: number,
): Limit[] {
  const newest = new Map<string, LimitReading>();
  // One from the future was read before the clock was set back.
  const rank = ({ readAt }: LimitReading) => (readAt > now + MINUTE ? readAt - now : readAt);
  for (const reading of readings.toSorted((a, b) => rank(a) - rank(b) || a.usedPercent - b.usedPercent)) {
    const { readAt, windowMinutes, model } = reading;
    if (now - readAt < Math.max(LIMITS_KEPT_FOR, windowMinutes * MINUTE))
      newest.set(`${windowMinutes} ${model?.toLowerCase() ?? ''}`, reading);
  }
  if (newest.size === 0) return [];
  const unknown = usualWindows.filter((minutes) => !newest.has(`${minutes} `)).map(unknownLimit);
  return [...[...newest.values()].map((reading) => limitAt(reading, staleAfter, now)), ...unknown]
    .sort((a, b) => a.windowMinutes - b.windowMinutes || Number(a.model !== null) - Number(b.model !== null))
    .map((limit) => ({ agent, root, ...limit }));
}

type Standing = Omit<Limit, 'agent' | 'root'>;

function unknownLimit(windowMinutes: number): Standing {
  const nothing = { model: null, usedPercent: null, resetsAt: null, readAt: null, source: null, fullAt: null };
  return { windowMinutes, ...nothing, stale: false, wasReset: false };
}

function limitAt(reading: LimitReading, staleAfter: number, now: number): Standing {
  const { windowMinutes, model, usedPercent, resetsAt, readAt, source } = reading;
  const wasReset = now >= (resetsAt ?? readAt + windowMinutes * MINUTE);
  const stale = now - readAt > staleAfter;
  return {
    windowMinutes,
    model,
    usedPercent: wasReset ? 0 : usedPercent,
    resetsAt: wasReset ? null : isoTime(resetsAt ?? 0),
    readAt: isoTime(readAt),
    source,
    stale,
    wasReset,
    fullAt: wasReset || stale ? null : isoTime(fullAt(reading) ?? 0),
  };
}

function fullAt({ windowMinutes, usedPercent, resetsAt, readAt }: LimitReading): number | null {
  if (resetsAt === null || usedPercent >= 100) return null;
  const length = windowMinutes * MINUTE;
  const start = resetsAt - length;
  const full = start + ((readAt - start) * 100) / usedPercent;
  return readAt - start >= length * LEAST_SHARE_FOR_PACE && full <= resetsAt - MINUTE ? full : null;
}

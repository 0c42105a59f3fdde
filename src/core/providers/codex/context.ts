import type { Context } from '../../model/session';
import type { Thread } from '../../model/thread';

/** Codex leaves this much out of both sides of its percentage, as the size of its own instructions. */
export const BASELINE = 12_000;
/** The window that it reports is 95% of the model's, and it compacts at 90% of that one. */
const COMPACTS_AT = 0.9 / 0.95;

/** 100 less the "% left" that Codex shows. */
export function contextOf({ context, reportedWindow }: Thread, chosen: number | undefined): Context | null {
  const window = chosen ?? reportedWindow;
  if (!context || !window || window <= BASELINE) return null;
  const room = window - BASELINE;
  const left = Math.max(0, room - Math.max(0, context.tokens - BASELINE));
  return {
    ...context,
    window,
    percent: 100 - Math.round((100 * left) / room),
    compactsAt: Math.round(window * COMPACTS_AT),
    windowSource: chosen ? 'set in Lookout’s config.json' : 'reported by Codex, whose percentage omits the first 12k',
  };
}

import type { Context } from '../../model/session';
import type { StatusReport } from '../../model/signals';
import type { Thread } from '../../model/thread';
import { canonicalModel, parseModel } from './models';

const SMALL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
/** What models with a large window measure against, and compact near, unless the user says otherwise. */
const AUTO_COMPACT_WINDOW = 400_000;
const COMPACTION_BUFFER = 33_000;
/** The first version of each family with a large window. Newer families have always had one. */
const LARGE_SINCE: Record<string, number> = { opus: 4.07, sonnet: 5, haiku: 5.05 };

export interface WindowSettings {
  autoCompact: boolean;
  autoCompactWindow: number | null;
  largeWindows: boolean;
}

/** Context use as `/context` gives it. */
export function contextOf(
  thread: Thread,
  settings: WindowSettings,
  chosen: number | undefined,
  report: StatusReport | null = null,
): Context | null {
  if (!thread.context) return null;
  const reported = report?.context;
  const isNewest = reported && report.at >= thread.contextAt;
  const { tokens, estimated } = isNewest ? { ...reported, estimated: false } : thread.context;
  let [window, windowSource] = chosen ? [chosen, 'set in Lookout’s config.json'] : windowOf(thread, settings);
  if (reported && !chosen && canonicalModel(report.model ?? '') === canonicalModel(thread.model ?? '')) {
    const implied = windowImpliedBy(reported, window);
    if (implied !== window) [window, windowSource] = [implied, 'implied by the status line'];
  }
  // A prompt can overshoot a window a little before it is compacted. More than that proves the window wrong.
  if (tokens > window + COMPACTION_BUFFER || (tokens > window && window === SMALL_WINDOW)) {
    [window, windowSource] = [Math.max(LARGE_WINDOW, tokens), 'widened to fit the conversation'];
  }
  const compactsAt = settings.autoCompact ? window - COMPACTION_BUFFER : window;
  return { tokens, window, percent: Math.round((100 * tokens) / window), compactsAt, estimated, windowSource };
}

/** The status line names the model's window, and gives only a rounded percentage of the one that counts. */
function windowImpliedBy(
  { tokens, percent, largestWindow }: NonNullable<StatusReport['context']>,
  expected: number,
): number {
  const fits = (window: number) => Math.min(100, Math.round((100 * tokens) / window)) === percent;
  const exact = (100 * tokens) / percent;
  const round = [100_000, 10_000, 1000, 1].map((step) => Math.round(exact / step) * step);
  const likely = [expected, largestWindow ?? expected, AUTO_COMPACT_WINDOW, SMALL_WINDOW, ...round];
  return likely.find((window) => window >= 2 * COMPACTION_BUFFER && window < Infinity && fits(window)) ?? expected;
}

function windowOf({ model, reportedWindow, extendedWindow }: Thread, settings: WindowSettings): [number, string] {
  if (reportedWindow) return [reportedWindow, 'reported by Claude Code'];
  const parsed = parseModel(model ?? '');
  const bornLarge = parsed !== null && parsed.major + parsed.minor / 100 >= (LARGE_SINCE[parsed.family] ?? 0);
  // Claude Code gives a model that it does not know the large window.
  const large = settings.largeWindows && (bornLarge || extendedWindow || parsed === null);
  const limit = large ? LARGE_WINDOW : SMALL_WINDOW;
  if (settings.autoCompact && settings.autoCompactWindow) {
    return [Math.min(limit, settings.autoCompactWindow), 'auto-compact window in your Claude settings'];
  }
  if (settings.autoCompact && bornLarge && large) return [AUTO_COMPACT_WINDOW, 'default auto-compact window'];
  return [limit, 'the model’s window'];
}

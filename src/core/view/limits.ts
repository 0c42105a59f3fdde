import { clock, date, DAY, duration, moment, UNKNOWN } from '../../format';
import type { LimitRow } from '../../protocol';
import type { LimitWindow } from '../model/events';
import type { Snapshot } from '../model/snapshot';
import type { Limit } from '../usage/limits';
import { levelAt, projectNames } from './wording';

const SOURCES = {
  statusline: 'from the status line',
  transcript: 'from a transcript',
  pasted: 'pasted',
  provider: 'from its provider',
};

/** By its length: "5h", "wk", "30d", and "wk Opus" for one model's. */
export function windowLabel({ windowMinutes: minutes, model }: Pick<LimitWindow, 'windowMinutes' | 'model'>): string {
  const [hours, days] = [minutes / 60, minutes / (24 * 60)];
  const length = Number.isInteger(days) ? `${days}d` : Number.isInteger(hours) ? `${hours}h` : `${minutes}m`;
  return [days === 7 ? 'wk' : length, model].filter(Boolean).join(' ');
}

/** The limits in words. An agent goes by its folders' names where it has limits in several. */
export function limitRowsOf(
  { limits, roots, guests }: Pick<Snapshot, 'limits' | 'roots' | 'guests'>,
  now: number,
): LimitRow[] {
  const folders = projectNames([...new Set(limits.map(({ root }) => root))]);
  return limits.map((limit) => {
    const { agent, root, usedPercent, stale, fullAt, resetsAt, readAt, source } = limit;
    const hasSeveral = limits.some((other) => other.agent === agent && other.root !== root);
    const agentName = roots.find((report) => report.agent === agent)?.agentName.split(' ')[0];
    const used = usedPercent === null ? null : Math.round(usedPercent);
    const early = fullAt && resetsAt && Date.parse(resetsAt) - Date.parse(fullAt);
    const pace = early ? `at this pace, full ${duration(early)} before the reset` : null;
    const origin = source && readAt ? `${SOURCES[source]}, as of ${moment(Date.parse(readAt))}` : 'no reading yet';
    const reset = resetOf(limit, now);
    return {
      owner: (hasSeveral ? folders.get(root) : agentName) ?? guests[agent] ?? agent,
      window: windowLabel(limit),
      fraction: (usedPercent ?? 0) / 100,
      used: used === null ? UNKNOWN : `${stale ? '~' : ''}${used}%`,
      level: levelAt((used ?? 0) / 100),
      stale,
      reset,
      pace,
      source: origin,
      tooltip: [resetsAt ? `resets ${moment(Date.parse(resetsAt))}` : reset, pace, origin].filter(Boolean).join('; '),
    };
  });
}

function resetOf({ resetsAt, wasReset }: Limit, now: number): string {
  if (resetsAt === null) return wasReset ? 'was reset' : '';
  const time = Date.parse(resetsAt);
  if (time - now < DAY) return `resets ${clock(time)}`;
  return `resets ${time - now < 6 * DAY ? new Date(time).toDateString().slice(0, 3) : date(time)}`;
}

import { DAY, grouped, HOUR, MINUTE } from '../../../format';
import type { LimitWindow } from '../../model/events';
import { oneLine, printable } from '../../model/text';
import { FIVE_HOURS, WEEK } from './limits';

const LONGEST_TEXT = 200_000;
// eslint-disable-next-line no-control-regex -- a terminal's log has these in place of spaces
const CURSOR_MOVES = /\x1b\[[\d;?]*[A-Za-ln-z]/g;
const HEADING = /\bCurrent (?:(session)|week(?: \(([^()]{1,40})\))?)/gi;
/** Only the bar lies between a heading and its number. Percentages further on are not limits. */
const USED = /^[^\p{L}\d-]*(\d+(?:[.,]\d+)?) ?% used\b[^\p{L}]*(resets\b)?/iu;
const RESET =
  /^ (?:(?<month>[a-z]{3})[a-z]* (?<day>\d{1,2})(?:,| at)? )?(?<hour>\d{1,2})(?::(?<minute>[0-5]\d))? ?(?<half>[ap]m)?\b(?: \((?<zone>[^()]+)\))?/i;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

/** Reads the text of `/usage`. Where a terminal's scrollback has it twice, the later one counts. */
export function readUsageScreen(pasted: string, now: number): LimitWindow[] {
  const text = printable(pasted.slice(-LONGEST_TEXT).replace(CURSOR_MOVES, ' ')).replace(/\s+/g, ' ');
  const windows = new Map<string, LimitWindow>();
  for (const { 0: heading, 1: session, 2: models = 'all models', index } of text.matchAll(HEADING)) {
    const rest = text.slice(index + heading.length, index + heading.length + 1000);
    const [found, number = '', resets] = USED.exec(rest) ?? [];
    if (!found) continue;
    const usedPercent = Number(number.replace(',', '.'));
    if (usedPercent > 100) throw new Error(`“${heading}” is ${number}% used, which is more than all of it`);
    const windowMinutes = session ? FIVE_HOURS : WEEK;
    const model = /^all models$/i.test(models) ? null : oneLine(models.replace(/ only$/i, ''));
    const resetsAt = resets ? resetTime(rest.slice(found.length), heading, windowMinutes * MINUTE, now) : null;
    windows.set(`${windowMinutes} ${model ?? ''}`, { windowMinutes, model, usedPercent, resetsAt });
  }
  if (windows.size > 0) return [...windows.values()];
  const what = pasted.length > LONGEST_TEXT ? `its last ${grouped(LONGEST_TEXT)} characters are` : 'it is';
  throw new Error(`${what} not the text of /usage, which has “Current session” and “% used”`);
}

/** The screen gives no year, and no date within a day, so it means the next such time. */
function resetTime(text: string, heading: string, length: number, now: number): number {
  const { month, day, hour, minute, half, zone } = RESET.exec(text)?.groups ?? {};
  const monthIndex = MONTHS.indexOf(month?.toLowerCase() ?? 'jan');
  const isDate = !month || new Date(Date.UTC(2000, monthIndex, Number(day))).getUTCMonth() === monthIndex;
  if (!(half ?? minute) || Number(hour) > (half ? 12 : 23) || !isDate)
    throw new Error(`the time at which “${heading}” resets is in a form that Lookout does not know`);
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : Number(hour);
  const wallTime = wallClockIn(zone);
  const today = Math.floor(wallTime(now) / DAY) * DAY;
  const year = new Date(today).getUTCFullYear();
  const days = month ? [year, year + 1].map((one) => Date.UTC(one, monthIndex, Number(day))) : [today, today + DAY];
  const next = days
    .map((midnight) => midnight + hours * HOUR + Number(minute ?? 0) * MINUTE)
    .map((wall) => {
      // The zone's offset depends on the answer, so the first try only finds the right side of a change of clocks.
      const near = wall - (wallTime(wall) - wall);
      return wall - (wallTime(near) - near);
    })
    .find((time) => time > now - MINUTE);
  if (next === undefined || next > now + length + HOUR)
    throw new Error(`“${heading}” has been reset since that was shown; run /usage again`);
  return next;
}

/** What a clock in the zone shows at a time, as if that were UTC. */
function wallClockIn(timeZone: string | undefined): (time: number) => number {
  try {
    const format = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
    return (time) => Date.parse(`${format.format(time).replace(' ', 'T')}Z`);
  } catch {
    throw new Error(`“${oneLine(timeZone, 40) ?? ''}” is not a time zone`);
  }
}

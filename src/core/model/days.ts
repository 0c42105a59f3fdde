import { DAY, MINUTE } from '../../format';

/** Gives the calendar day of an instant, as a count of days since 1970. Every surface cuts days with one of these. */
export type Calendar = (time: number) => number;

/** For an IANA time zone, or the machine's own. Throws a RangeError for a zone that does not exist. */
export function calendarFor(zone?: string): Calendar {
  const offsetAt =
    zone === undefined ? (time: number) => -new Date(time).getTimezoneOffset() * MINUTE : offsetsIn(zone);
  // Asking is slow, and on most days the offset at both ends holds throughout. Null marks a day when clocks change.
  const steady = new Map<number, number | null>();
  return (time) => {
    const utcDay = Math.floor(time / DAY);
    let offset = steady.get(utcDay);
    if (offset === undefined) {
      const first = offsetAt(utcDay * DAY);
      offset = first === offsetAt((utcDay + 1) * DAY) ? first : null;
      steady.set(utcDay, offset);
    }
    return Math.floor((time + (offset ?? offsetAt(time))) / DAY);
  };
}

function offsetsIn(timeZone: string): (time: number) => number {
  if (timeZone === 'UTC') return () => 0;
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -MINUTE : MINUTE) * (Number(hours) * 60 + Number(minutes));
  };
}

/** YYYY-MM-DD. */
export function dayKey(day: number): string {
  return new Date(day * DAY).toISOString().slice(0, 10);
}

/** Reads YYYY-MM-DD or YYYYMMDD. Null for anything else, such as 30 February. */
export function parseDay(text: string): number | null {
  const key = text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  const day = /^\d{4}-\d\d-\d\d$/.test(key) ? Date.parse(key) / DAY : NaN;
  return Number.isInteger(day) && dayKey(day) === key ? day : null;
}

/** The Monday of a day's week. Day 0 was a Thursday. */
export function weekOf(day: number): number {
  return day - ((((day + 3) % 7) + 7) % 7);
}

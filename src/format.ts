// How numbers and times read. Shared by the page, the status bar and the CLI, so that they never disagree.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const UNKNOWN = '—';

/** 1234567 as "1,234,567". Intl would do, but its first use costs more than a whole small CLI run. */
export function grouped(digits: number | string): string {
  return String(digits).replace(/\B(?=(\d{3})+(?!\d))/g, ',');
}

export function dollars(usd: number | null): string {
  if (usd === null) return UNKNOWN;
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${grouped(usd.toFixed(2))}`;
}

/** Three significant digits: 950, 24.3k, 1.24B. */
export function compact(count: number): string {
  const rounded = Number(Math.round(count).toPrecision(3));
  const power = Math.min(3, Math.floor((String(rounded).length - 1) / 3));
  return `${rounded / 1000 ** power}${['', 'k', 'M', 'B'][power] ?? ''}`;
}

export function fileSize(bytes: number): string {
  return compact(bytes).replace(/[kMB]?$/, (unit) => ` ${{ k: 'kB', M: 'MB', B: 'GB' }[unit] ?? 'bytes'}`);
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** The largest whole unit, for a card's corner. */
export function age(ms: number): string {
  if (ms < MINUTE) return 'now';
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m`;
  return ms < DAY ? `${Math.floor(ms / HOUR)}h` : `${Math.floor(ms / DAY)}d`;
}

/** Two units, for something that is running. */
export function elapsed(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / SECOND));
  const padded = (value: number) => String(Math.floor(value) % 60).padStart(2, '0');
  if (ms < MINUTE) return `${seconds}s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m ${padded(seconds)}s`;
  return `${Math.floor(ms / HOUR)}h ${padded(ms / MINUTE)}m`;
}

/** Rounded for a sentence: "40 s", "9 min", "1 h 14 min", "3 days". */
export function duration(ms: number): string {
  const minutes = Math.round(ms / MINUTE);
  if (ms < MINUTE) return `${Math.ceil(ms / SECOND)} s`;
  if (minutes < 60) return `${minutes} min`;
  if (ms >= 2 * DAY) return `${Math.round(ms / DAY)} days`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}

export function percent(fraction: number | null): string {
  return fraction === null ? UNKNOWN : `${Math.round(fraction * 100)}%`;
}

/** "13:02", in local time. */
export function clock(time: number): string {
  return new Date(time).toTimeString().slice(0, 5);
}

/** "3 Jan", in local time. */
export function date(time: number): string {
  const [, month = '', day] = new Date(time).toDateString().split(' ');
  return `${Number(day)} ${month}`;
}

export function moment(time: number): string {
  return `${date(time)} ${clock(time)}`;
}

export function needYou(count: number): string {
  return `${count} ${count === 1 ? 'needs' : 'need'} you`;
}

/** "2 need you, 1 failed, 2 working", leaving out what there is none of. */
export function vitalsLine(counts: { needYou?: number; failed?: number; working?: number; idle?: number }): string {
  const others = (['failed', 'working', 'idle'] as const).map((state) => counts[state] && `${counts[state]} ${state}`);
  return [counts.needYou && needYou(counts.needYou), ...others].filter(Boolean).join(', ');
}

/** A regular expression's source that matches just this text. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

import { DAY } from '../../format';
import { asNumber, asObject } from '../model/json';
import { keyOf, type Session } from '../model/session';

const KEPT_FOR = 30 * DAY;

/** Which finished turns the user has seen. This is the stored form. */
export interface ReadMarks {
  version: 1;
  /** Whatever finished before this counts as read, so that a first start announces nothing. */
  since: number;
  /** For each session, the finish that was last seen. */
  seen: Readonly<Record<string, number>>;
}

export function readMarksFrom(stored: unknown, now: number): ReadMarks {
  const { since, seen } = asObject(stored);
  const times = Object.entries(asObject(seen)).filter(
    (entry): entry is [string, number] => asNumber(entry[1]) !== null,
  );
  return { version: 1, since: Math.min(asNumber(since) ?? now, now), seen: Object.fromEntries(times) };
}

export function isUnread(marks: ReadMarks, session: Session): boolean {
  if (session.finishedAt === null) return false;
  const [finishedAt, seen] = [Date.parse(session.finishedAt), marks.seen[keyOf(session)]];
  // After the clock was set back, a later finish has an earlier time.
  return seen === undefined ? finishedAt > marks.since : finishedAt !== seen;
}

export function markRead(marks: ReadMarks, session: Session, now: number): ReadMarks {
  if (!session.finishedAt || !isUnread(marks, session)) return marks;
  const since = Math.max(marks.since, now - KEPT_FOR);
  const recent = Object.entries(marks.seen).filter(([, at]) => at > since);
  return { ...marks, since, seen: { ...Object.fromEntries(recent), [keyOf(session)]: Date.parse(session.finishedAt) } };
}

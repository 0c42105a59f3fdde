// How snapshots cross from the engine's thread to its host. Copying costs the host time, so only changes cross.
import type { Answer, Question } from '../protocol';
import type { GuestNews } from './guests/report';
import { byKey, keyOf, type Session } from './model/session';
import type { Snapshot } from './model/snapshot';

/** A null question withdraws the one with that ticket. */
export type ToEngine = 'refresh' | GuestNews | { ticket: number; question: Question | null };

export type FromEngine = { changes: SnapshotChanges } | { ticket: number; answer: Answer };

/** A session that did not change is named by its key. */
export interface SnapshotChanges extends Omit<Snapshot, 'sessions'> {
  sessions: (Session | string)[];
}

export function changesBetween(previous: Snapshot | null, next: Snapshot): SnapshotChanges {
  const known = new Set(previous?.sessions);
  return { ...next, sessions: next.sessions.map((session) => (known.has(session) ? keyOf(session) : session)) };
}

export function applyChanges(previous: Snapshot | null, changes: SnapshotChanges): Snapshot {
  const known = byKey(previous?.sessions ?? []);
  return {
    ...changes,
    sessions: changes.sessions.flatMap((one) => (typeof one === 'string' ? (known.get(one) ?? []) : one)),
  };
}

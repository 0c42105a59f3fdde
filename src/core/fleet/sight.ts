import type { Session } from '../model/session';

/** What a relay sees in a session's terminal, where the agent's files cannot tell an approval from a running call. */
export interface Sight {
  /** When the agent began to ask for an answer; null if it is not asking. */
  asksSince: number | null;
  showsInputBox: boolean;
}

export function withSight(session: Session, sight: Sight | null): Session {
  if (!sight || session.state === 'closed') return session;
  const { waitingFor, activity, unflaggedState } = session;
  const seen = { ...session, guessed: false };
  if (sight.asksSince !== null && unflaggedState !== 'needs-input') {
    const since = new Date(sight.asksSince).toISOString();
    const calls = activity && activity.kind !== 'agent' ? [activity] : [];
    const wait = { kind: 'permission', detail: calls[0]?.target ?? null, since, calls } as const;
    const states = { state: 'needs-input', unflaggedState: 'needs-input' } as const;
    return { ...seen, ...states, stateSince: since, waitingFor: wait, activity: null, finishedAt: null };
  }
  // Neither an approval nor putting a plan aside leaves a line.
  if (sight.asksSince === null && waitingFor?.kind === 'permission')
    return {
      ...seen,
      state: 'working',
      unflaggedState: 'working',
      waitingFor: null,
      activity: waitingFor.calls[0] ?? null,
    };
  if (sight.showsInputBox && waitingFor?.kind === 'plan')
    return { ...seen, state: 'idle', unflaggedState: 'idle', waitingFor: null };
  return seen;
}

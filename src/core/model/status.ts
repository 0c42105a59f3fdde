import { HOUR, MINUTE, SECOND } from '../../format';
import type { Presence } from './presence';
import type { SessionState, Wait } from './session';
import type { PendingCall, Thread } from './thread';

/** Between background work and the turn that follows it, the agent says "idle" for up to about 300 ms. */
const FALSE_IDLE = 500;
/** The same gap on a loaded machine, when the transcript shows that a follow-up is due. */
const FOLLOW_UP = 3 * SECOND;
/** The registry and the transcript are written apart. Closer than this, their order says nothing. */
const WRITE_SKEW = 2 * SECOND;
export const LONGEST_GUESS = 8 * HOUR;
/** With no process to check, how long each state is believed after the last sign of life. */
const BELIEVED_FOR = { working: 30 * MINUTE, idle: 30 * MINUTE, error: 30 * MINUTE, 'needs-input': LONGEST_GUESS };
/** Older agents do not mark a turn's last reply, so silence after one has to. */
const SILENCE_ENDS_TURN = 30 * SECOND;

export interface Evidence {
  main: Thread;
  /** Sub-agents that their transcripts show as running. */
  running: readonly Thread[];
  presence: Presence | null;
  /** True when an open session would have a presence, so that having none means closed. */
  announces: boolean;
  /** When Lookout saw the presence go from busy to idle; 0 if it did not. */
  wentIdleAt: number;
}

export interface Status {
  state: SessionState;
  since: number;
  guessed: boolean;
  wait: { kind: Wait['kind']; call: PendingCall | null } | null;
  /** When time alone will change the answer. */
  expiresAt: number;
}

export function statusOf(evidence: Evidence, now: number): Status {
  const { main, presence } = evidence;
  const lastAt = Math.max(main.lastAt, ...evidence.running.map((thread) => thread.lastAt));
  const closed = status('closed', lastAt);
  if (!presence && (evidence.announces || main.left)) return closed;

  const open = presence?.status ? announced(evidence, presence, now) : inferred(evidence, now);
  if (presence?.pid) return open;

  const lastSign = Math.max(lastAt, presence?.statusAt ?? 0);
  const believedUntil = lastSign + (open.state === 'closed' ? 0 : BELIEVED_FOR[open.state]);
  if (now >= believedUntil) return { ...closed, guessed: true };
  return { ...open, guessed: true, expiresAt: Math.min(open.expiresAt, believedUntil) };
}

function status(state: SessionState, since: number, more?: Partial<Status>): Status {
  return { state, since, guessed: false, wait: null, expiresAt: Infinity, ...more };
}

function announced(evidence: Evidence, presence: Presence, now: number): Status {
  const { main, running } = evidence;
  const { statusAt } = presence;
  // Approving a prompt renews `statusAt`, but the work dates from the user's request.
  const underWay = (main.turn === 'open' || running.length > 0) && main.askedAt > presence.startedAt;
  const working = status('working', underWay ? main.askedAt : statusAt);
  const turnIsNewer = main.turnAt > statusAt + WRITE_SKEW;

  switch (presence.status) {
    case 'busy':
      return working;
    case 'dialog':
      return status('needs-input', statusAt, { wait: { kind: 'dialog', call: null } });
    case 'permission':
    case 'question': {
      if (turnIsNewer && running.length === 0 && main.pending.length === 0) return inferred(evidence, now);
      const call = blockingCall([main, ...running], presence);
      const kind = call?.kind === 'plan' || call?.kind === 'question' ? call.kind : presence.status;
      return status('needs-input', statusAt, { wait: { kind, call } });
    }
    default: {
      const agentIsNewer = running.some((thread) => thread.lastAt > statusAt + WRITE_SKEW);
      if ((turnIsNewer && main.turn === 'open') || agentIsNewer) return inferred(evidence, now);
      const expiresAt = settlesAt(evidence, statusAt);
      return now < expiresAt ? { ...working, expiresAt } : atRest(main, statusAt);
    }
  }
}

/** When an announced "idle" can be believed. */
function settlesAt({ main, running, wentIdleAt }: Evidence, idleAt: number): number {
  if (main.turn === 'failed' || main.turn === 'interrupted') return 0;
  const noticeUnanswered = [...main.endings.values()].some(({ at }) => at >= main.turnAt && at > idleAt - FOLLOW_UP);
  return running.length > 0 || noticeUnanswered ? idleAt + FOLLOW_UP : wentIdleAt + FALSE_IDLE;
}

/** A failure from before the user left the session is history once they come back to it. */
function atRest(main: Thread, fallbackAt: number): Status {
  const since = main.turn === 'open' || main.left ? fallbackAt : main.turnAt || fallbackAt;
  return status(main.turn === 'failed' && !main.left ? 'error' : 'idle', since);
}

/** The transcript cannot tell a permission prompt from a running tool, so only questions and plans block here. */
function inferred({ main, running, presence }: Evidence, now: number): Status {
  const guessed = true;
  // What an earlier process left unfinished is not going on in this one.
  if (presence && main.lastAt < presence.startedAt && running.length === 0) {
    return { ...atRest(main, presence.startedAt), guessed };
  }
  for (const call of main.pending) {
    if ((call.kind === 'question' || call.kind === 'plan') && !call.cleared) {
      return status('needs-input', call.at, { guessed, wait: { kind: call.kind, call } });
    }
  }
  if (running.length > 0) return status('working', main.askedAt, { guessed });
  const expiresAt = main.lastStep === 'reply' ? main.lastAt + SILENCE_ENDS_TURN : Infinity;
  if (main.turn === 'open' && now < expiresAt) return status('working', main.askedAt, { guessed, expiresAt });
  return { ...atRest(main, main.lastAt), guessed };
}

/**
 * The call that the open prompt is about. A thread runs its calls in order, so it can only be asking about its first
 * uncleared one, and reads run alongside. Between threads, the call made nearest to the prompt's opening is the one.
 */
function blockingCall(threads: readonly Thread[], { status, statusAt }: Presence): PendingCall | null {
  const candidates = threads.flatMap(({ pending }) => {
    const open = pending.filter(({ cleared, kind }) => !cleared && (status !== 'question' || kind === 'question'));
    return open.find((call) => !seldomAsks(call)) ?? open[0] ?? [];
  });
  const distance = (call: PendingCall) => Math.abs(call.at - statusAt);
  candidates.sort((a, b) => Number(seldomAsks(a)) - Number(seldomAsks(b)) || distance(a) - distance(b));
  // A call that starts a sub-agent is pending for as long as that agent works, and the prompt is then the agent's.
  return candidates.find((call) => call.kind !== 'agent' || threads.length === 1) ?? null;
}

function seldomAsks({ kind }: PendingCall): boolean {
  return kind === 'read' || kind === 'search' || kind === 'agent';
}

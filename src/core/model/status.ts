import { HOUR, MINUTE, SECOND } from '../../format';
import { hasEnded, HOOK_SKEW, lastHookOf, withStop } from './hooks';
import { heldSince, type Presence } from './presence';
import type { SessionState, Wait } from './session';
import type { Hooks } from './signals';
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
/** Esc before a reply's first byte leaves no line and fires no hook. A reply that is slower than this is rare. */
const LONGEST_REPLY = 5 * MINUTE;

export interface Evidence {
  main: Thread;
  /** Sub-agents that their transcripts show as running. */
  running: readonly Thread[];
  presence: Presence | null;
  /** True when an open session would have a presence, so that having none means closed. */
  announces: boolean;
  /** When Lookout saw the presence go from busy to idle; 0 if it did not. */
  wentIdleAt: number;
  hooks: Hooks;
  /** The call whose prompt is open, according to the hooks. */
  asked: PendingCall | null;
}

export interface Status {
  state: SessionState;
  since: number;
  guessed: boolean;
  wait: { kind: Wait['kind']; calls: PendingCall[] } | null;
  /** When time alone will change the answer. */
  expiresAt: number;
}

export function statusOf(evidence: Evidence, now: number): Status {
  const { main, presence } = evidence;
  const lastAt = Math.max(main.lastAt, ...evidence.running.map((thread) => thread.lastAt));
  const closed = status('closed', lastAt);
  if (!presence && (evidence.announces || main.left || hooksSawItGo(evidence.hooks, lastAt))) return closed;

  if (presence?.status === 'logged') return logged(evidence, presence);
  const open = presence?.status ? announced(evidence, presence, now) : hooked(evidence, now);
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
  // A line from the future was written before the clock was set back.
  const isNewer = (at: number) => at > statusAt + WRITE_SKEW && at < now + MINUTE;
  const turnIsNewer = isNewer(main.turnAt);

  switch (presence.status) {
    case 'busy':
      return working;
    case 'dialog':
      return status('needs-input', statusAt, { wait: { kind: 'dialog', calls: [] } });
    case 'permission':
    case 'question': {
      if (turnIsNewer && running.length === 0 && main.pending.length === 0) return inferred(evidence, now);
      const calls = blockingCalls([main, ...running], presence);
      const only = calls.length === 1 ? calls[0]?.kind : null;
      const kind = only === 'plan' || only === 'question' ? only : presence.status;
      return status('needs-input', statusAt, { wait: { kind, calls } });
    }
    default: {
      const agentIsNewer = running.some((thread) => isNewer(thread.lastAt));
      if ((turnIsNewer && main.turn === 'open') || agentIsNewer) return inferred(evidence, now);
      const expiresAt = settlesAt(evidence, presence);
      return now < expiresAt && expiresAt < now + MINUTE ? { ...working, expiresAt } : atRest(main, statusAt, presence);
    }
  }
}

/** The transcript has every turn's start and end. Only a call that has not ended leaves a doubt: it may await approval. */
function logged({ main, running, hooks, asked }: Evidence, presence: Presence): Status {
  // What an earlier process left unfinished is not going on in this one.
  const isCurrent = ({ turnAt }: Thread) => turnAt >= presence.startedAt;
  const atWork = [main, ...running].filter((thread) => thread.turn === 'open' && isCurrent(thread));
  const pending = (isCurrent(main) ? [main, ...atWork.filter((thread) => thread !== main)] : atWork).flatMap(
    (thread) => thread.pending.find(({ cleared }) => !cleared) ?? [],
  );
  for (const call of pending) {
    if (call.kind !== 'question' && call.kind !== 'plan') continue;
    // Putting a plan aside leaves no line.
    return status('needs-input', call.at, { guessed: call.kind === 'plan', wait: { kind: call.kind, calls: [call] } });
  }
  const [first] = atWork;
  if (!first) return atRest(main, presence.startedAt, presence);

  const calls = asked ? [asked] : pending;
  const isUnseen = presence.asks === undefined;
  if (isUnseen ? asked : presence.asks) {
    // No hook tells of the answer, so the call may be running by now.
    const since = Math.max(first.turnAt, ...calls.map(({ at }) => at));
    return status('needs-input', since, { guessed: isUnseen, wait: { kind: 'permission', calls } });
  }
  const isHooked = (lastHookOf(hooks)?.at ?? -Infinity) >= main.askedAt - HOOK_SKEW;
  return status('working', first.turnAt, { guessed: pending.length > 0 && isUnseen && !isHooked });
}

/** When an announced "idle" can be believed. */
function settlesAt({ main, running, wentIdleAt }: Evidence, { statusAt, startedAt }: Presence): number {
  if (main.turn === 'failed' || main.turn === 'interrupted') return 0;
  const noticeUnanswered = [...main.endings.values()].some(({ at }) => at >= main.turnAt && at > statusAt - FOLLOW_UP);
  // A process that has only just resumed the session owes no follow-up for its predecessor's work, though it writes a
  // notice that the work was stopped.
  const followUpDue = main.askedAt >= startedAt && (running.length > 0 || noticeUnanswered);
  return followUpDue ? statusAt + FOLLOW_UP : wentIdleAt + FALSE_IDLE;
}

/** A failure is history once the user has resumed the session, however it ended, or has branched from it. */
function atRest(main: Thread, fallbackAt: number, presence: Presence | null): Status {
  const isHistory = main.left || main.turnAt < heldSince(presence);
  const since = main.turn === 'open' || isHistory ? fallbackAt : main.turnAt || fallbackAt;
  return status(main.turn === 'failed' && !isHistory ? 'error' : 'idle', since);
}

/** With no presence, a hook that named its process means that the process has gone. */
function hooksSawItGo(hooks: Hooks, lastAt: number): boolean {
  const last = lastHookOf(hooks);
  return last !== null && lastAt < last.at + LONGEST_REPLY && (last.pid !== null || hasEnded(hooks));
}

/** Hooks that saw this turn begin would also have seen a prompt, so the transcript's word is then no guess. */
function hooked(evidence: Evidence, now: number): Status {
  const { hooks, asked, running } = evidence;
  if (asked) {
    const kind = asked.kind === 'question' || asked.kind === 'plan' ? asked.kind : 'permission';
    return status('needs-input', asked.at, { wait: { kind, calls: [asked] } });
  }
  const heardAt = lastHookOf(hooks)?.at ?? -Infinity;
  if (heardAt < evidence.main.askedAt - HOOK_SKEW) return inferred(evidence, now);
  const main = withStop(evidence.main, hooks);
  const open = { ...inferred({ ...evidence, main }, now), guessed: false };
  if (open.state !== 'working' || main.pending.length + running.length > 0) return open;
  const givenUpAt = Math.max(heardAt, main.lastAt) + LONGEST_REPLY;
  return now < givenUpAt
    ? { ...open, expiresAt: Math.min(open.expiresAt, givenUpAt) }
    : status('idle', main.lastAt, { guessed: true });
}

/** The transcript cannot tell a permission prompt from a running tool, so only questions and plans block here. */
function inferred({ main, running, presence }: Evidence, now: number): Status {
  const guessed = true;
  // What an earlier process left unfinished is not going on in this one.
  if (presence && [main, ...running].every(({ lastAt }) => lastAt < presence.startedAt)) {
    return { ...atRest(main, presence.startedAt, presence), guessed };
  }
  for (const call of main.pending) {
    if ((call.kind === 'question' || call.kind === 'plan') && !call.cleared) {
      return status('needs-input', call.at, { guessed, wait: { kind: call.kind, calls: [call] } });
    }
  }
  if (running.length > 0) return status('working', main.askedAt, { guessed });
  const expiresAt = main.lastStep === 'reply' ? main.lastAt + SILENCE_ENDS_TURN : Infinity;
  if (main.turn === 'open' && now < expiresAt) return status('working', main.askedAt, { guessed, expiresAt });
  return { ...atRest(main, main.lastAt, presence), guessed };
}

/**
 * The calls that the open prompt may be about. A thread runs its calls in order, so it can only be asking about its
 * first uncleared one. Between threads, the call made nearest to the prompt's opening opened it. But prompts queue with
 * no sign in the registry, and approving a sub-agent's call leaves no line, so any later call may be the one by now.
 */
function blockingCalls(threads: readonly Thread[], { status, statusAt }: Presence): PendingCall[] {
  // A call that starts a sub-agent is pending for as long as that agent works, and the prompt is then the agent's.
  const mayAsk = ({ cleared, kind }: PendingCall) =>
    !cleared && (status === 'question' ? kind === 'question' : kind !== 'agent' || threads.length === 1);
  const distance = (call: PendingCall) => Math.abs(call.at - statusAt);
  const [opener, ...others] = threads
    .flatMap(({ pending }) => pending.find(mayAsk) ?? [])
    .sort((a, b) => distance(a) - distance(b));
  return opener
    ? [opener, ...others.filter(({ at, kind }) => at >= opener.at && kind !== 'read' && kind !== 'search')]
    : [];
}

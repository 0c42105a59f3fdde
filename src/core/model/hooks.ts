// What hooks add to a transcript. None fires on Esc, on an approval or on a failure, so a later line always overrules one.
import { SECOND } from '../../format';
import type { ThreadId, ToolCall } from './events';
import type { HookEvent, Hooks } from './signals';
import { EMPTY_THREAD, reduce, type PendingCall, type Thread } from './thread';

/** Each hook is a process of its own. Closer than this, the order in which two things were saved says nothing. */
export const HOOK_SKEW = SECOND;

export function lastHookOf(hooks: Hooks): HookEvent | null {
  return Object.values(hooks).sort((a, b) => b.at - a.at)[0] ?? null;
}

export function hasEnded({ ended, started, prompted }: Hooks): boolean {
  return ended !== undefined && ended.at >= Math.max(started?.at ?? 0, prompted?.at ?? 0);
}

/** A reply's lines are held until its stream ends, so a hook can be the first to know of a call. */
export function withHooks(threads: ReadonlyMap<ThreadId, Thread>, hooks: Hooks): ReadonlyMap<ThreadId, Thread> {
  const merged = new Map(threads);
  for (const hook of [hooks.calling, hooks.asking]) {
    if (!hook?.call || isOver(hook, hook.call, hooks)) continue;
    const { call, at } = hook;
    const thread = merged.get(hook.thread);
    if (thread?.turn !== 'open' || thread.lastAt > at || thread.lastEndedCall === call.id) continue;
    if (!thread.pending.some((pending) => isSameCall(pending, call)))
      merged.set(hook.thread, { ...thread, pending: [...thread.pending, { ...call, at, cleared: false }] });
  }
  return merged;
}

/** The call whose prompt is still open, in threads that are merged `withHooks`. */
export function askedCall(threads: ReadonlyMap<ThreadId, Thread>, hooks: Hooks): PendingCall | null {
  const { asking } = hooks;
  if (!asking?.call || isOver(asking, asking.call, hooks)) return null;
  const { call, at } = asking;
  const { pending } = threads.get(asking.thread) ?? EMPTY_THREAD;
  const asked = pending.find((other) => isSameCall(other, call) && !other.cleared && other.at <= at + HOOK_SKEW);
  return asked ? { ...asked, at } : null;
}

/** Ends a turn that the transcript leaves open. A queued prompt starts the next one just as the hook fires. */
export function withStop(main: Thread, { stopped }: Hooks): Thread {
  const isNews =
    stopped && stopped.at > main.lastAt && (main.lastStep === 'reply' || stopped.at > main.lastAt + HOOK_SKEW);
  return isNews ? reduce(main, [{ type: 'turn-ended', outcome: 'completed' }], stopped.at) : main;
}

function isOver({ at, thread }: HookEvent, call: ToolCall, { called, started, ended, stopped }: Hooks): boolean {
  const hasRun = called?.call && (called.call.id === call.id || (called.at > at && isSameCall(called.call, call)));
  // Sub-agents work on after the turn has stopped.
  const endings = [started, ended, thread === null ? stopped : undefined];
  return Boolean(hasRun) || endings.some((ending) => ending && ending.at > at + HOOK_SKEW);
}

/** A prompt's hook has no id for its call, and is given a plan that the call itself may lack. */
function isSameCall(a: ToolCall, b: ToolCall): boolean {
  return a.name === b.name && (a.target === b.target || a.kind === 'plan');
}

// What an agent tells the opt-in status line wrapper and hooks. Each `at` is when it was saved.
import type { LimitWindow, ThreadId, ToolCall } from './events';

export interface StatusReport {
  type: 'status';
  at: number;
  model: string | null;
  /** The running total, with whatever a fork inherited. */
  costUsd: number | null;
  /** `percent` is rounded, and may be of a smaller window than `largestWindow`. */
  context: { tokens: number; percent: number; largestWindow: number | null } | null;
  /** Each reply renews it, so it also tells when the last one was. */
  cache: { expiresAt: number; lifetime: number } | null;
  limits: LimitWindow[];
}

export interface HookEvent {
  type: 'started' | 'prompted' | 'calling' | 'asking' | 'called' | 'stopped' | 'ended';
  at: number;
  pid: number | null;
  cwd: string | null;
  thread: ThreadId;
  call: ToolCall | null;
}

export type Signal = StatusReport | HookEvent;

/** A session's latest hook event of each type. */
export type Hooks = Readonly<Partial<Record<HookEvent['type'], HookEvent>>>;

export interface Signals {
  report: StatusReport | null;
  hooks: Hooks;
}

export const NO_SIGNALS: Signals = { report: null, hooks: {} };

export function signalsFrom(saved: readonly Signal[]): Signals {
  const inOrder = saved.toSorted((a, b) => a.at - b.at);
  return {
    report: inOrder.findLast((signal) => signal.type === 'status') ?? null,
    hooks: Object.fromEntries(inOrder.flatMap((signal) => (signal.type === 'status' ? [] : [[signal.type, signal]]))),
  };
}

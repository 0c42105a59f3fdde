/** A process that holds a session open, as the agent itself announces it. */
export interface Presence {
  sessionId: string;
  /** Null when the process lives on another machine or in a container, where it cannot be checked. */
  pid: number | null;
  /** The process's parent, that one's parent, and so on: the way to its terminal. */
  ancestors: readonly number[];
  startedAt: number;
  /** When the process turned to this session from another; 0 if it began with this one. */
  switchedAt: number;
  /** Null when the agent does not say. `logged` when its transcript marks all but a permission prompt. */
  status: 'busy' | 'idle' | 'permission' | 'question' | 'dialog' | 'logged' | null;
  /** With `logged`, whether such a prompt is open, if that is known. */
  asks?: boolean;
  /** Until it has a transcript, it may be a sub-agent of another session of the same process. */
  mayBeSubagent?: 'perhaps' | 'probably';
  statusAt: number;
  /** What an unusual dialog is about. */
  detail: string | null;
  cwd: string | null;
  userTitle: string | null;
  agentTitle: string | null;
  /** Where it runs, when that is not a plain terminal: "tmux session work". */
  host: string | null;
  version: string | null;
}

/** What the transcript has from before this time, the process merely loaded. */
export function heldSince(presence: Presence | null): number {
  return Math.max(presence?.startedAt ?? 0, presence?.switchedAt ?? 0);
}

const URGENCY = ['permission', 'question', 'dialog', 'busy', 'idle', 'logged', null];

/** Two processes can hold one session. The one that needs the user most speaks for it. */
export function mostUrgent(presences: readonly Presence[]): Presence | null {
  const rank = (presence: Presence) => URGENCY.indexOf(presence.status);
  return presences.toSorted((a, b) => rank(a) - rank(b) || b.statusAt - a.statusAt)[0] ?? null;
}

import type { SessionState } from '../../api';
import type { Spend } from '../usage/spend';
import type { Settings, ToolKind } from './events';

// The public shape of a session: `--json` prints it as it is. Times are ISO 8601, and unknown is null.

export type { SessionState };

export interface Activity {
  tool: string;
  kind: ToolKind;
  target: string | null;
  since: string;
}

export interface Wait {
  kind: 'permission' | 'question' | 'plan' | 'dialog';
  detail: string | null;
  since: string;
  /** The call that it is about, or several when the files cannot tell which. */
  calls: Activity[];
}

export interface Context {
  tokens: number;
  window: number;
  /** Rounded as the agent rounds it. */
  percent: number;
  /** The size at which the agent compacts. Colours measure against this, not against the window. */
  compactsAt: number;
  /** True from a compaction until the next reply. */
  estimated: boolean;
  windowSource: string;
}

export interface Subagent extends Spend {
  id: string;
  parentId: string | null;
  description: string | null;
  type: string | null;
  model: string | null;
  state: 'running' | 'done' | 'failed';
  /** True when it went on in the session that followed a clear. Here it counts as done. */
  handedOn: boolean;
  /** True when it was at work during the user's latest request. */
  current: boolean;
}

/** Which of a session's numbers are the agent's own, from its status line. */
export interface StatusLine {
  at: string;
  /** `behind` when requests were made since, which are added at Lookout's prices. */
  cost: 'current' | 'behind' | null;
  context: boolean;
  cache: { expiresAt: string; lifetimeMinutes: number } | null;
}

export type Grade = 'A' | 'B' | 'C' | 'D' | 'F';

export type Severity = 'info' | 'warning' | 'critical';

export interface Finding {
  rule: string;
  severity: Severity;
  title: string;
  evidence: string;
  /** What was paid, less what it would have cost. No dollar is under two rules. */
  avoidableUsd: number | null;
  /** True when that rests on a guess at a size, or at how the work would have gone. */
  estimated: boolean;
  prompt: string;
  /** How often it happened. The evidence is of the worst time. */
  count: number;
  at: string;
}

export interface Session extends Spend, Settings {
  id: string;
  agent: string;
  title: string | null;
  /** `update_state` is a title that the agent set through that tool; `agent` is one that it made up unasked. */
  titleSource: 'user' | 'update_state' | 'agent' | 'prompt' | null;
  /** The session whose conversation it began with, where its transcript says so. */
  forkedFrom: string | null;
  cwd: string | null;
  /** The repository's root. A worktree belongs to its repository. */
  project: string | null;
  branch: string | null;
  modelName: string | null;
  state: SessionState;
  /** The same, but for a flag raised through `update_state`: a flagged agent may be at work, or at its prompt. */
  unflaggedState: SessionState;
  /** True when the state comes from the transcript alone. */
  guessed: boolean;
  stateSince: string | null;
  waitingFor: Wait | null;
  activity: Activity | null;
  error: string | null;
  summary: string | null;
  /** The summary that the agent set through `update_state`. */
  tldr: string | null;
  /** When the last turn ran to its end, if nothing has happened since. */
  finishedAt: string | null;
  progress: { fraction: number; label: string } | null;
  context: Context | null;
  /** The agent's own total, less what a fork inherited, plus the requests made since. */
  reportedCostUsd: number | null;
  statusLine: StatusLine | null;
  unpricedModels: string[];
  burnRate: { tokensPerMinute: number; usdPerHour: number | null };
  subagents: Subagent[];
  /** Null with too little usage to judge. */
  grade: Grade | null;
  score: number | null;
  criticalFindings: Finding[];
  /** When it last ran `gh pr` or `git push`. */
  pullRequestTouchedAt: string | null;
  startedAt: string | null;
  lastActiveAt: string | null;
  process: { pid: number | null; ancestors: readonly number[]; host: string | null } | null;
  version: string | null;
  /** True when its transcript is in the agent's archive. It then has no card. */
  archived: boolean;
  /** The name of the other extension's provider that reports it. Lookout then knows only its totals. */
  reportedBy?: string;
  /** True until its files have been read once. The numbers are not there yet. */
  loading: boolean;
}

export function keyOf(session: Pick<Session, 'agent' | 'id'>): string {
  return `${session.agent}:${session.id}`;
}

export function isoTime(time: number): string | null {
  return time > 0 ? new Date(time).toISOString() : null;
}

export function byKey(sessions: readonly Session[]): Map<string, Session> {
  return new Map(sessions.map((session) => [keyOf(session), session]));
}

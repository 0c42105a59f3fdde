import type { Request } from '../usage/request';

/** A session's own conversation is the thread `null`; a sub-agent's thread has the agent's id. */
export type ThreadId = string | null;

export type ToolKind = 'command' | 'edit' | 'read' | 'search' | 'web' | 'question' | 'plan' | 'agent' | 'other';

export interface ToolCall {
  id: string;
  name: string;
  kind: ToolKind;
  /** The command, file, question or task that the call is about. */
  target: string | null;
  /** The file that it reads or edits, spelt as it was given. Unlike all other text here, it may not be printable. */
  path: string | null;
  /** Equal for two calls that ask for the same thing. */
  fingerprint: number;
  change: LineChange | null;
}

export interface LineChange {
  added: number;
  removed: number;
}

export interface ToolResult {
  /** Whole, and so never kept. Null when the agent answers a read by saying that the file has not changed. */
  content: string | null;
  /** An estimate. */
  tokens: number;
  hasMedia: boolean;
  /** The user or a rule refused the call, so it never ran. */
  declined: boolean;
  change: LineChange | null;
}

export interface Reply {
  /** The conversation's size when it was asked for; 0 if the line does not say. */
  contextTokens: number;
  stopReason: string | null;
  /** It ran into the limit on output. */
  cutOff: boolean;
}

export interface Task {
  id: string;
  label: string;
  status: 'pending' | 'active' | 'done';
}

export interface Settings {
  model: string | null;
  effort: string | null;
  permissionMode: string | null;
  skill: string | null;
  billing: 'api' | 'subscription' | null;
}

export interface SubagentFacts {
  description: string | null;
  type: string | null;
  parentId: string | null;
  /** The tool call that started it. */
  callId: string | null;
  /** True says that it is not running, though not how it ended. False says nothing. */
  stopped: boolean;
}

/** What the agent has said of itself through `update_state`. */
export interface Statement {
  title: string | null;
  tldr: string | null;
  progress: { fraction: number; label: string } | null;
  needsInput: string | null;
  error: string | null;
  skill: string | null;
}

/** How much of one of a plan's limits is used. */
export interface LimitWindow {
  windowMinutes: number;
  /** The one model that it limits; null for all. */
  model: string | null;
  usedPercent: number;
  resetsAt: number | null;
}

/** Everything that any agent's files can say about a thread. Text is already printable and short. */
export type ThreadEvent =
  | { type: 'located'; cwd: string | null; branch: string | null; version: string | null }
  /** The session itself has moved, as into a worktree. */
  | { type: 'relocated'; cwd: string }
  | { type: 'settings'; settings: Partial<Settings> }
  | { type: 'titled'; by: 'user' | 'agent'; title: string }
  /** The user gave this title to an earlier conversation, and the agent copied it to this one. */
  | { type: 'title-carried'; title: string }
  /** `text` is null when the harness, not a person, started the turn. */
  | { type: 'prompted'; text: string | null }
  | { type: 'replied'; gist: string | null }
  /** The line's first request is a step of the conversation. `firstCallId` if its calls were written before it. */
  | { type: 'answered'; reply: Reply; firstCallId?: string }
  /** `tokens` is the conversation's size before. */
  | { type: 'compacted'; trigger: 'auto' | 'manual'; tokens: number | null }
  /** `cleared` means that the call is known to be past any permission prompt. */
  | { type: 'tool-called'; call: ToolCall; cleared: boolean }
  /** A call that is first heard of, or first spelt out, at its end, which may be after its turn's. */
  | { type: 'call-recalled'; call: ToolCall }
  | {
      type: 'tool-ended';
      callId: string;
      outcome: 'done' | 'failed' | 'detached';
      agentId: string | null;
      result: ToolResult;
    }
  /** `awaits` is a plan that the user is now asked to accept. */
  | { type: 'turn-ended'; outcome: 'completed' | 'interrupted'; awaits?: ToolCall }
  | { type: 'failed'; cause: string }
  /** The agent's process let go of the session. */
  | { type: 'left' }
  | { type: 'tasks-listed'; tasks: Task[] }
  | { type: 'task-added'; task: Task }
  | { type: 'task-changed'; id: string; change: Partial<Task> | 'removed' }
  | { type: 'context-measured'; tokens: number | null; estimated: boolean }
  /** The window that the agent itself named; null when that no longer holds. */
  | { type: 'window-reported'; window: number | null }
  /** Whether the user asked for the model's larger window. */
  | { type: 'window-extended'; extended: boolean }
  /** The agent's own running total, counted from `countedFrom`. `usd` is null when it had to guess a price. */
  | { type: 'cost-reported'; usd: number | null; countedFrom: number | null }
  /** A reply that was copied in from the session that made it, or a reference to all of them. `restartsTotal` if the running total was not. */
  | { type: 'inherited'; from: string; restartsTotal: boolean }
  | { type: 'stated'; statement: Partial<Statement> }
  | { type: 'limits-read'; windows: LimitWindow[] }
  | { type: 'subagent-described'; id: string; facts: Partial<SubagentFacts> }
  | { type: 'background-ended'; id: string; outcome: 'done' | 'failed' };

/** What one line says. Decoding never throws: a line that cannot be used has a `problem`. */
export interface Decoded {
  thread: ThreadId;
  at: number | null;
  events: ThreadEvent[];
  requests: Request[];
  problem: string | null;
}

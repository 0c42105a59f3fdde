import type { LimitWindow, Settings, Statement, SubagentFacts, Task, ThreadEvent, ToolCall } from './events';
import { NO_FLAGS, NOTHING_STATED } from './statement';

export interface PendingCall extends ToolCall {
  at: number;
  cleared: boolean;
}

export interface ReportedTotal {
  usd: number | null;
  countedFrom: number | null;
  /** The line has no time of its own: it lies between these two. `before` is null until the thread goes on. */
  after: number;
  before: number | null;
}

export interface Ending {
  outcome: 'done' | 'failed';
  at: number;
}

/** One conversation as its transcript tells it: a session's own, or a sub-agent's. Times are 0 until known. */
export interface Thread extends Settings {
  firstAt: number;
  lastAt: number;
  /** The first one: later lines follow the shell's `cd`. */
  cwd: string | null;
  branch: string | null;
  version: string | null;
  userTitle: string | null;
  carriedTitle: string | null;
  agentTitle: string | null;
  firstPrompt: string | null;
  promptedAt: number;
  turn: 'none' | 'open' | 'completed' | 'interrupted' | 'failed';
  /** When `turn` took its present value. */
  turnAt: number;
  /** When a person last gave a prompt. */
  askedAt: number;
  lastStep: 'prompt' | 'reply' | 'tool' | null;
  summary: string | null;
  left: boolean;
  pending: readonly PendingCall[];
  lastEndedCall: string | null;
  stated: Statement;
  /** When a command that may have changed a pull request last ended. */
  pullRequestTouchedAt: number;
  /** When `stated` last raised a flag. */
  flaggedAt: number;
  /** The latest reading of each limit. */
  limits: readonly (LimitWindow & { readAt: number })[];
  tasks: readonly Task[];
  context: { tokens: number; estimated: boolean } | null;
  contextAt: number;
  reportedWindow: number | null;
  extendedWindow: boolean;
  totals: readonly ReportedTotal[];
  inherited: { from: string; at: number; restartsTotal: boolean } | null;
  subagents: ReadonlyMap<string, Partial<SubagentFacts>>;
  /** How background work and sub-agents ended, by their own id or by the id of the call that started them. */
  endings: ReadonlyMap<string, Ending>;
}

export const EMPTY_THREAD: Thread = {
  firstAt: 0,
  lastAt: 0,
  cwd: null,
  branch: null,
  version: null,
  userTitle: null,
  carriedTitle: null,
  agentTitle: null,
  firstPrompt: null,
  promptedAt: 0,
  model: null,
  effort: null,
  permissionMode: null,
  skill: null,
  billing: null,
  turn: 'none',
  turnAt: 0,
  askedAt: 0,
  lastStep: null,
  summary: null,
  left: false,
  pending: [],
  lastEndedCall: null,
  pullRequestTouchedAt: 0,
  stated: NOTHING_STATED,
  flaggedAt: 0,
  limits: [],
  tasks: [],
  context: null,
  contextAt: 0,
  reportedWindow: null,
  extendedWindow: false,
  totals: [],
  inherited: null,
  subagents: new Map(),
  endings: new Map(),
};

/** The thread after one line's events. It reads no clock, disk or setting, so a replay gives the same state. */
export function reduce(thread: Thread, events: readonly ThreadEvent[], at: number | null): Thread {
  if (events.length === 0) return thread;
  const next = { ...thread };
  if (at !== null) {
    next.firstAt ||= at;
    next.lastAt = Math.max(next.lastAt, at);
    const total = next.totals.at(-1);
    if (total?.before === null && at > total.after) next.totals = next.totals.with(-1, { ...total, before: at });
  }
  for (const event of events) Object.assign(next, changesFrom(next, event, at ?? next.lastAt));
  return next;
}

type Changes = Partial<Thread>;

function changesFrom(thread: Thread, event: ThreadEvent, at: number): Changes | null {
  switch (event.type) {
    case 'located':
      return { cwd: thread.cwd ?? event.cwd, branch: event.branch, version: event.version ?? thread.version };
    case 'relocated':
      return { cwd: event.cwd };
    case 'settings':
      return event.settings;
    case 'titled':
      return event.by === 'user' ? { userTitle: event.title } : { agentTitle: event.title };
    case 'title-carried':
      return { carriedTitle: event.title };
    case 'prompted':
      return prompted(thread, event.text, at);
    case 'replied':
      return { ...continued(thread, at), lastStep: 'reply', summary: event.gist ?? thread.summary };
    case 'tool-called':
      return toolCalled(thread, { ...event.call, at, cleared: event.cleared });
    case 'call-recalled':
      return {
        pending: [...thread.pending.filter(({ id }) => id !== event.call.id), { ...event.call, at, cleared: true }],
      };
    case 'tool-ended':
      return toolEnded(thread, event, at);
    case 'turn-ended':
      if (event.outcome === 'interrupted') return { ...ended('interrupted', at), summary: 'Interrupted' };
      if (event.awaits) return { ...ended('completed', at), pending: [{ ...event.awaits, at, cleared: false }] };
      return thread.turn === 'open' ? ended('completed', at) : null;
    case 'failed':
      return { ...ended('failed', at), summary: event.cause };
    case 'left':
      return {
        ...unflagged(thread),
        left: true,
        pending: [],
        turn: thread.turn === 'open' ? 'interrupted' : thread.turn,
      };
    case 'tasks-listed':
      return { tasks: event.tasks };
    case 'task-added':
      return { tasks: [...thread.tasks.filter((task) => task.id !== event.task.id), event.task] };
    case 'task-changed':
      return { tasks: thread.tasks.flatMap((task) => (task.id === event.id ? changed(task, event.change) : task)) };
    case 'context-measured':
      return {
        context: event.tokens === null ? null : measured(thread.context, event.tokens, event.estimated),
        contextAt: at,
      };
    case 'answered':
    case 'compacted':
      return null;
    case 'window-reported':
      return { reportedWindow: event.window };
    case 'window-extended':
      return { extendedWindow: event.extended };
    case 'cost-reported':
      return {
        totals: [...thread.totals, { usd: event.usd, countedFrom: event.countedFrom, after: at, before: null }],
      };
    case 'inherited':
      return { inherited: { from: event.from, at, restartsTotal: event.restartsTotal } };
    case 'stated': {
      const { needsInput, error } = event.statement;
      return {
        stated: { ...thread.stated, ...event.statement },
        flaggedAt: needsInput || error ? at : thread.flaggedAt,
      };
    }
    case 'limits-read':
      return {
        limits: [
          ...thread.limits.filter((old) => !event.windows.some(({ model }) => model === old.model)),
          ...event.windows.map((window) => ({ ...window, readAt: at })),
        ],
      };
    case 'subagent-described':
      return { subagents: described(thread, event.id, event.facts) };
    case 'background-ended':
      return { endings: new Map(thread.endings).set(event.id, { outcome: event.outcome, at }) };
  }
}

function prompted(thread: Thread, text: string | null, at: number): Changes {
  const opening = { ...opened(thread, at), lastStep: 'prompt', pending: [] } satisfies Changes;
  if (text === null) return opening;
  const tasks = thread.tasks.every((task) => task.status === 'done') ? [] : thread.tasks;
  const first = thread.firstPrompt === null && { firstPrompt: text, promptedAt: at };
  return { ...opening, ...unflagged(thread), ...first, askedAt: at, skill: null, tasks };
}

function unflagged({ stated }: Thread): Changes {
  return { stated: { ...stated, ...NO_FLAGS } };
}

function opened(thread: Thread, at: number): Changes {
  const summary = thread.turn === 'completed' || thread.turn === 'open' ? thread.summary : null;
  return { turn: 'open', turnAt: at, left: false, summary };
}

function continued(thread: Thread, at: number): Changes | null {
  return thread.turn === 'open' ? null : opened(thread, at);
}

function ended(turn: Thread['turn'], at: number): Changes {
  return { turn, turnAt: at, pending: [] };
}

function toolCalled(thread: Thread, call: PendingCall): Changes | null {
  const known = thread.pending.some(({ id }) => id === call.id);
  // The notice that a call is running can be written before or after the reply that made the call.
  if (known && !call.cleared) return null;
  const pending = known ? thread.pending.map((old) => (old.id === call.id ? call : old)) : [...thread.pending, call];
  return { ...continued(thread, call.at), lastStep: 'tool', pending };
}

function toolEnded(thread: Thread, event: ThreadEvent & { type: 'tool-ended' }, at: number): Changes {
  const { callId, agentId, outcome } = event;
  const call = thread.pending.find(({ id }) => id === callId);
  const changes: Changes = { pending: thread.pending.filter((other) => other !== call), lastEndedCall: callId };
  if (call?.kind === 'command' && /\b(gh pr|git push)\b/.test(call.target ?? '')) changes.pullRequestTouchedAt = at;
  if (call?.kind !== 'agent') return changes;
  if (agentId) changes.subagents = described(thread, agentId, { callId, description: call.target });
  if (outcome !== 'detached') changes.endings = new Map(thread.endings).set(callId, { outcome, at });
  return changes;
}

/** An estimate that only rounds the API's own count does not replace it. After a rewind or a compaction it does. */
function measured(known: Thread['context'], tokens: number, estimated: boolean): Thread['context'] {
  return estimated && known && Math.abs(tokens - known.tokens) <= known.tokens / 100 ? known : { tokens, estimated };
}

function changed(task: Task, change: Partial<Task> | 'removed'): Task[] {
  return change === 'removed' ? [] : [{ ...task, ...change }];
}

function described(thread: Thread, id: string, facts: Partial<SubagentFacts>): Thread['subagents'] {
  return new Map(thread.subagents).set(id, { ...thread.subagents.get(id), ...facts });
}

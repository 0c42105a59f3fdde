import { MINUTE } from '../../format';
import { NO_ACCOUNT, type Account } from '../usage/account';
import { NO_SPEND } from '../usage/spend';
import type { ThreadId } from './events';
import { askedCall, withHooks } from './hooks';
import { heldSince, type Presence } from './presence';
import { isoTime, type Activity, type Context, type Session } from './session';
import { NO_SIGNALS, type Signals, type StatusReport } from './signals';
import { statusOf } from './status';
import { stateAtRest, subagentTree } from './subagents';
import { EMPTY_THREAD, type PendingCall, type Thread } from './thread';

/** All that is known about one session. */
export interface SessionFacts {
  id: string;
  agent: string;
  threads: ReadonlyMap<ThreadId, Thread>;
  /** The sub-agents that went on in another session when this one was cleared. */
  handedOn?: ReadonlySet<ThreadId>;
  presence: Presence | null;
  announces: boolean;
  wentIdleAt: number;
  signals: Signals;
  place: { cwd: string | null; project: string | null; branch: string | null };
  modelName: string | null;
  context: Context | null;
  account: Account;
  archived?: boolean;
  loading: boolean;
}

/** The session as every surface shows it, before the advisor has seen it, and when time alone will change its state. */
export function describeSession(facts: SessionFacts, now: number): { session: Session; expiresAt: number } {
  const { account } = facts;
  const presence = facts.presence && withoutFuture(facts.presence, now);
  const { hooks, report } = facts.signals;
  const threads = withHooks(facts.threads, hooks);
  const main = threads.get(null) ?? EMPTY_THREAD;
  const { stated } = main;
  const mayInherit = presence !== null && presence.switchedAt > 0 && presence.status !== 'idle';
  const tree = subagentTree(threads, mayInherit, facts.handedOn);
  // Sub-agents end with the process that leaves, but a second process may still hold the session and run its own.
  const survives = ({ lastAt }: Thread) => !main.left || lastAt >= (presence?.startedAt ?? Infinity);
  const running = tree.filter((node) => node.state === 'running' && survives(node.thread)).map((node) => node.thread);
  const doing = main.pending.find((call) => call.cleared) ?? main.pending[0];
  const status = statusOf({ ...facts, presence, main, running, hooks, asked: askedCall(threads, hooks) }, now);
  const { state, wait } = status;
  const atWork = state === 'working' || (state === 'needs-input' && wait?.kind !== 'dialog');
  const lastAt = [...facts.threads.values()].reduce((last, thread) => Math.max(last, thread.lastAt), 0);
  const since = isoTime(status.since || lastAt);

  const session: Session = {
    id: facts.id,
    agent: facts.agent,
    ...titleOf(main, presence),
    forkedFrom: main.inherited?.from ?? null,
    ...facts.place,
    model: main.model,
    modelName: facts.modelName,
    effort: main.effort,
    permissionMode: main.permissionMode,
    skill: stated.skill ?? main.skill,
    billing: main.billing,
    state,
    unflaggedState: state,
    guessed: status.guessed,
    stateSince: since,
    waitingFor: wait && {
      kind: wait.kind,
      detail: wait.calls.flatMap(({ target }) => target ?? []).join(' or ') || (presence?.detail ?? null),
      since: since ?? new Date(now).toISOString(),
      calls: wait.calls.map(activityOf),
    },
    activity: state === 'working' && doing ? activityOf(doing) : null,
    error: state === 'error' ? main.summary : null,
    summary: state === 'error' ? main.summary : (stated.tldr ?? main.summary),
    tldr: stated.tldr,
    finishedAt: state === 'idle' && finishedHere(main, presence) ? isoTime(main.turnAt) : null,
    progress: stated.progress ?? progressOf(main),
    context: facts.context,
    ...account.total,
    reportedCostUsd: account.reportedCostUsd,
    statusLine: report && statusLineOf(report, main, facts),
    unpricedModels: account.unpricedModels,
    burnRate: account.burn.rate,
    subagents: tree.map((node) => ({
      id: node.id,
      parentId: node.parentId,
      description: node.description,
      type: node.type,
      model: node.thread.model,
      state: atWork || state === 'error' ? node.state : stateAtRest(node),
      handedOn: facts.handedOn?.has(node.id) ?? false,
      current: node.thread.lastAt >= main.askedAt || (atWork && node.state === 'running'),
      ...(account.byThread.get(node.id) ?? NO_SPEND),
    })),
    grade: null,
    score: null,
    criticalFindings: [],
    pullRequestTouchedAt: isoTime(
      [...threads.values()].reduce((last, thread) => Math.max(last, thread.pullRequestTouchedAt), 0),
    ),
    startedAt: isoTime(facts.presence?.startedAt ?? main.firstAt),
    lastActiveAt: isoTime(lastAt || (presence?.startedAt ?? 0)),
    process: presence && { pid: presence.pid, ancestors: presence.ancestors, host: presence.host },
    version: presence?.version ?? main.version,
    archived: facts.archived ?? false,
    loading: facts.loading,
  };
  const flagged = state === 'working' || state === 'idle' ? { ...session, ...flagOf(main) } : session;
  return { session: flagged, expiresAt: status.expiresAt };
}

/** A closed session of which nothing is known. */
export function blankSession(agent: string, id: string): Session {
  const unknown = { presence: null, modelName: null, context: null, place: { cwd: null, project: null, branch: null } };
  const empty = { threads: new Map(), signals: NO_SIGNALS, account: NO_ACCOUNT };
  return describeSession({ id, agent, ...unknown, ...empty, announces: true, wentIdleAt: 0, loading: false }, 0)
    .session;
}

/** A start from before the clock was set back would make each new turn pass for an earlier process's. */
function withoutFuture(presence: Presence, now: number): Presence {
  const past = (time: number) => (time > now + MINUTE ? 0 : time);
  return { ...presence, startedAt: past(presence.startedAt), switchedAt: past(presence.switchedAt) };
}

function titleOf(main: Thread, presence: Presence | null): Pick<Session, 'title' | 'titleSource'> {
  const userTitle = main.userTitle ?? presence?.userTitle ?? null;
  const titles = [
    { titleSource: 'user', title: userTitle === main.carriedTitle ? null : userTitle },
    { titleSource: 'update_state', title: main.stated.title },
    { titleSource: 'agent', title: main.agentTitle ?? presence?.agentTitle ?? null },
    { titleSource: 'prompt', title: main.firstPrompt },
  ] as const;
  return titles.find(({ title }) => title !== null) ?? { title: null, titleSource: null };
}

function flagOf({ stated: { needsInput, error }, flaggedAt }: Thread): Partial<Session> | null {
  const since = new Date(flaggedAt).toISOString();
  const flag = { stateSince: since, activity: null, finishedAt: null };
  if (needsInput)
    return { ...flag, state: 'needs-input', waitingFor: { kind: 'question', detail: needsInput, since, calls: [] } };
  return error ? { ...flag, state: 'error', error } : null;
}

function statusLineOf(report: StatusReport, main: Thread, { account }: SessionFacts): Session['statusLine'] {
  const { at, cache } = report;
  const context = report.context !== null && at >= main.contextAt;
  return {
    at: new Date(at).toISOString(),
    cost: account.statusLineCost,
    context,
    cache:
      context && cache
        ? { expiresAt: new Date(cache.expiresAt).toISOString(), lifetimeMinutes: cache.lifetime / MINUTE }
        : null,
  };
}

/** A turn that a resumed or forked session merely loaded is no news. */
function finishedHere(main: Thread, presence: Presence | null): boolean {
  return main.turn === 'completed' && !main.left && main.turnAt >= heldSince(presence);
}

function activityOf({ name, kind, target, at }: PendingCall): Activity {
  return { tool: name, kind, target, since: new Date(at).toISOString() };
}

function progressOf({ tasks }: Thread): Session['progress'] {
  if (tasks.length === 0) return null;
  const done = tasks.filter((task) => task.status === 'done').length;
  const next = tasks.find((task) => task.status === 'active') ?? tasks.find((task) => task.status === 'pending');
  return { fraction: done / tasks.length, label: `${done}/${tasks.length} ${next?.label ?? 'done'}` };
}

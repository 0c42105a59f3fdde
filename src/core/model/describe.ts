import type { Account } from '../usage/account';
import { NO_SPEND } from '../usage/spend';
import type { ThreadId } from './events';
import type { Presence } from './presence';
import { isoTime, type Activity, type Context, type Session } from './session';
import { statusOf } from './status';
import { stateAtRest, subagentTree } from './subagents';
import { EMPTY_THREAD, type PendingCall, type Thread } from './thread';

/** All that is known about one session. */
export interface SessionFacts {
  id: string;
  agent: string;
  threads: ReadonlyMap<ThreadId, Thread>;
  presence: Presence | null;
  announces: boolean;
  wentIdleAt: number;
  place: { cwd: string | null; project: string | null; branch: string | null };
  modelName: string | null;
  context: Context | null;
  account: Account;
  loading: boolean;
}

/** The session as every surface shows it, and when time alone will change that. */
export function describeSession(facts: SessionFacts, now: number): { session: Session; expiresAt: number } {
  const { presence, account } = facts;
  const main = facts.threads.get(null) ?? EMPTY_THREAD;
  const tree = subagentTree(facts.threads);
  const running = main.left ? [] : tree.filter((node) => node.state === 'running').map((node) => node.thread);
  const status = statusOf({ ...facts, main, running }, now);
  const { state, wait } = status;
  const atWork = state === 'working' || (state === 'needs-input' && wait?.kind !== 'dialog');
  const lastAt = [...facts.threads.values()].reduce((last, thread) => Math.max(last, thread.lastAt), 0);
  const since = isoTime(status.since || lastAt);

  const session: Session = {
    id: facts.id,
    agent: facts.agent,
    title: main.userTitle ?? presence?.userTitle ?? main.agentTitle ?? presence?.agentTitle ?? main.firstPrompt,
    ...facts.place,
    model: main.model,
    modelName: facts.modelName,
    effort: main.effort,
    permissionMode: main.permissionMode,
    skill: main.skill,
    billing: main.billing,
    state,
    guessed: status.guessed,
    stateSince: since,
    waitingFor: wait && {
      kind: wait.kind,
      detail: wait.call?.target ?? presence?.detail ?? null,
      since: since ?? new Date(now).toISOString(),
      call: activityOf(wait.call),
    },
    activity: state === 'working' ? activityOf(main.pending.find((call) => call.cleared) ?? main.pending[0]) : null,
    error: state === 'error' ? main.summary : null,
    summary: main.summary,
    finishedAt: state === 'idle' && finishedHere(main, presence) ? isoTime(main.turnAt) : null,
    progress: progressOf(main),
    context: facts.context,
    ...account.total,
    reportedCostUsd: account.reportedCostUsd,
    unpricedModels: account.unpricedModels,
    burnRate: account.burnRate,
    subagents: tree.map((node) => ({
      id: node.id,
      parentId: node.parentId,
      description: node.description,
      type: node.type,
      model: node.thread.model,
      state: atWork || state === 'error' ? node.state : stateAtRest(node),
      current: node.thread.lastAt >= main.askedAt || (atWork && node.state === 'running'),
      ...(account.byThread.get(node.id) ?? NO_SPEND),
    })),
    startedAt: isoTime(presence?.startedAt ?? main.firstAt),
    lastActiveAt: isoTime(lastAt || (presence?.startedAt ?? 0)),
    process: presence && { pid: presence.pid, ancestors: presence.ancestors, host: presence.host },
    version: presence?.version ?? main.version,
    loading: facts.loading,
  };
  return { session, expiresAt: Math.min(status.expiresAt, account.expiresAt) };
}

/** A turn that a resumed or forked session merely loaded is no news. */
function finishedHere(main: Thread, presence: Presence | null): boolean {
  const copied = main.inherited !== null && main.askedAt <= main.inherited.at;
  return main.turn === 'completed' && !main.left && !copied && main.turnAt >= (presence?.startedAt ?? 0);
}

function activityOf(call: PendingCall | null | undefined): Activity | null {
  return call
    ? { tool: call.name, kind: call.kind, target: call.target, since: new Date(call.at).toISOString() }
    : null;
}

function progressOf({ tasks }: Thread): Session['progress'] {
  if (tasks.length === 0) return null;
  const done = tasks.filter((task) => task.status === 'done').length;
  const next = tasks.find((task) => task.status === 'active') ?? tasks.find((task) => task.status === 'pending');
  return { fraction: done / tasks.length, label: `${done}/${tasks.length} ${next?.label ?? 'done'}` };
}

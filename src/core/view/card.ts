import { UNKNOWN } from '../../format';
import type { Card, SubagentRow } from '../../protocol';
import { keyOf, type Session, type Subagent } from '../model/session';
import {
  costOf,
  levelOf,
  lineOf,
  lookOf,
  percentOf,
  spendOf,
  statusOf,
  textOf,
  titleOf,
  vitalsOf,
  whereOf,
} from './wording';

const MOST_SUBAGENT_ROWS = 6;

/** What Lookout can do with a session that it started. */
export interface Steering {
  /** For a card with no agent running behind it. */
  kind: 'shell' | 'dormant' | null;
  takesText: boolean;
  held: string | null;
}

const KINDS = { shell: 'Shell', dormant: 'Dormant' };

/** What a card shows that the session alone does not say. */
export interface CardExtras {
  unread: boolean;
  here: boolean;
  shared: { short: string; long: string } | null;
  pinned?: boolean;
  isReadable?: boolean;
  offers?: Card['offers'];
  /** The other window that has its terminal. */
  window?: string | null;
  steering?: Steering | null;
  pullRequest?: Card['pullRequest'];
}

export function cardOf(session: Session, extras: CardExtras): Card {
  const { unread, here, shared, pinned = false, steering, pullRequest = null } = extras;
  const kind = steering?.kind;
  const { context, activity } = session;
  const [title, status, line] = [titleOf(session), kind ? KINDS[kind] : statusOf(session), lineOf(session)];
  const current = session.state === 'closed' ? [] : session.subagents.filter((agent) => agent.current);
  const subagents = subagentRows(current, session.loading);
  const vitals =
    session.loading || (kind && session.usage.requests === 0)
      ? []
      : vitalsOf(session).map(([label, text]) => `${label}: ${text}`);
  const elsewhere = here || (steering && !session.process) ? null : whereOf(session, extras.window);
  return {
    id: keyOf(session),
    look: kind ?? lookOf(session),
    status,
    title,
    since: session.stateSince ? Date.parse(session.stateSince) : null,
    line,
    runningSince: activity && line.code ? Date.parse(activity.since) : null,
    progress: session.state === 'closed' ? null : session.progress,
    subagents,
    hiddenSubagents: current.length - subagents.length,
    facts: [session.branch, session.modelName, session.skill && `/${session.skill}`].filter(Boolean).join(' · '),
    context: context && {
      fraction: context.tokens / context.window,
      label: percentOf(context),
      level: session.state === 'closed' ? 'normal' : levelOf(context),
    },
    cost: kind && session.usage.requests === 0 ? UNKNOWN : costOf(session),
    grade: session.grade,
    sharedFiles: shared?.short ?? null,
    tooltip: [
      title,
      kind === 'shell' ? status : `${status}: ${textOf(line)}`,
      '',
      ...vitals,
      shared?.long ?? null,
      session.cwd,
      elsewhere,
    ]
      .filter((row) => row !== null)
      .join('\n'),
    unread,
    pinned,
    isReadable: extras.isReadable ?? true,
    offers: extras.offers ?? [],
    control: steering ? (steering.takesText ? 'text' : 'terminal') : null,
    held: steering?.held ?? null,
    pullRequest,
    elsewhere,
  };
}

/** In tree order. When there are too many, those still running are kept. */
function subagentRows(agents: readonly Subagent[], loading: boolean): SubagentRow[] {
  const byNeed = agents.toSorted((a, b) => Number(b.state === 'running') - Number(a.state === 'running'));
  const shown = new Set(byNeed.slice(0, MOST_SUBAGENT_ROWS));
  return withDepths(agents.filter((agent) => shown.has(agent))).map(([agent, depth]) => ({
    id: agent.id,
    depth,
    state: agent.state,
    task: agent.description ?? agent.type ?? 'Sub-agent',
    cost: loading ? UNKNOWN : spendOf(agent),
  }));
}

/** `agents` are in tree order, so a parent's depth is known before its children's. */
export function withDepths(agents: readonly Subagent[]): [Subagent, number][] {
  const depths = new Map<string | null, number>();
  return agents.map((agent) => {
    const depth = (depths.get(agent.parentId) ?? -1) + 1;
    depths.set(agent.id, depth);
    return [agent, depth];
  });
}

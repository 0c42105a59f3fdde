import { compact, counted } from '../../format';
import type { Card, HostMessage, Layout, Notice } from '../../protocol';
import { inArrangedOrder, type Arrangement } from '../fleet/arrangement';
import type { RootReport, Snapshot } from '../model/snapshot';
import { calendarFor } from '../model/days';
import { byKey, keyOf, type Session } from '../model/session';
import { printable } from '../model/text';
import { totalTokens } from '../usage/request';
import { cardOf, type Steering } from './card';
import { limitRowsOf } from './limits';
import { isUnread, type ReadMarks } from './readMarks';
import { folderName, projectNames, sharedFilesNote, sharingOf, spendOf } from './wording';

const MOST_PROBLEMS_SHOWN = 3;

/** What only the host knows about the sessions. */
export interface Viewpoint {
  marks: ReadMarks;
  inWorkspace: (session: Session) => boolean;
  /** Whether its terminal is in this window. */
  isHere(session: Session): boolean;
  active: Session | null;
  demo: boolean;
  arrangement?: Arrangement;
  isReadable?(session: Session): boolean;
  offersOf?(session: Session): Card['offers'];
  windowOf?(session: Session): string | null;
  steeringOf?(session: Session): Steering | null;
  pullRequestOf?(session: Session): Card['pullRequest'];
}

/** Oldest first, and by nothing that changes while a session runs, so that cards do not jump. */
export function inStartOrder(sessions: readonly Session[]): Session[] {
  return sessions.toSorted((a, b) => compare(a.startedAt ?? '', b.startedAt ?? '') || compare(a.id, b.id));
}

/** The session that has waited longest for the user, or else the one that failed first. */
export function longestWait(sessions: readonly Session[]): Session | null {
  const oldest = (state: Session['state']) =>
    sessions.filter((one) => one.state === state).sort((a, b) => compare(a.stateSince ?? '', b.stateSince ?? ''))[0];
  return oldest('needs-input') ?? oldest('error') ?? null;
}

export function countStates(sessions: readonly Session[]): Pick<Layout, 'needYou' | 'failed' | 'working' | 'idle'> {
  const count = (state: Session['state']) => sessions.filter((session) => session.state === state).length;
  return { needYou: count('needs-input'), failed: count('error'), working: count('working'), idle: count('idle') };
}

/** Turns snapshots into messages for one page, sending each card only when it has changed. */
export class BoardFeed {
  private sent = new Map<string, { session: Session; standing: string }>();
  private sentLayout = '';

  /** Null when the page already shows all of it. */
  next(snapshot: Snapshot, viewpoint: Viewpoint, now: number): HostMessage | null {
    const calendar = calendarFor();
    const open = onBoard(snapshot.sessions, viewpoint);
    const closed = snapshot.sessions
      .filter(
        ({ state, lastActiveAt }) =>
          state === 'closed' && lastActiveAt !== null && calendar(Date.parse(lastActiveAt)) >= calendar(now),
      )
      .filter((session) => !session.archived && !viewpoint.steeringOf?.(session))
      .sort((a, b) => compare(b.lastActiveAt ?? '', a.lastActiveAt ?? ''));

    const cards: Card[] = [];
    const previous = this.sent;
    this.sent = new Map();
    const sessions = byKey(snapshot.sessions);
    for (const session of [...open, ...closed]) {
      const key = keyOf(session);
      const sharing = sharingOf(snapshot, sessions, key);
      const extras = {
        unread: isUnread(viewpoint.marks, session),
        here: viewpoint.isHere(session),
        pinned: viewpoint.arrangement?.pinned.includes(key),
        isReadable: viewpoint.isReadable?.(session),
        offers: session.state === 'closed' ? viewpoint.offersOf?.(session) : [],
        window: viewpoint.windowOf?.(session),
        steering: viewpoint.steeringOf?.(session),
        pullRequest: viewpoint.pullRequestOf?.(session),
      };
      const [last, standing] = [previous.get(key), JSON.stringify([extras, sharing])];
      if (last?.session !== session || last.standing !== standing)
        cards.push(cardOf(session, { ...extras, shared: sharedFilesNote(sharing, session) }));
      this.sent.set(key, { session, standing });
    }

    const waiting = longestWait(open);
    const layout: Layout = {
      ...countStates(open),
      longestWait: waiting && keyOf(waiting),
      active: viewpoint.active && keyOf(viewpoint.active),
      groups: groupsOf(open, viewpoint),
      closed: closed.map(keyOf),
      loading: snapshot.loading,
      demo: viewpoint.demo,
      limits: limitRowsOf(snapshot, now),
      today: snapshot.today && todayOf(snapshot.today),
      scanProgress: snapshot.scanProgress,
      problems: problemsIn(snapshot),
      empty: open.length === 0 && !snapshot.loading ? emptyNotice(snapshot.roots) : null,
    };
    const text = JSON.stringify(layout);
    if (cards.length === 0 && text === this.sentLayout) return null;
    this.sentLayout = text;
    return { type: 'board', layout, cards };
  }
}

/** The keys of the cards that are not folded away, from top to bottom. */
export function cardOrder(sessions: readonly Session[], viewpoint: Viewpoint): string[] {
  return groupsOf(onBoard(sessions, viewpoint), viewpoint).flatMap(({ cards }) => cards);
}

function onBoard(sessions: readonly Session[], viewpoint: Viewpoint): Session[] {
  return sessions.filter((session) => session.state !== 'closed' || viewpoint.steeringOf?.(session));
}

function groupsOf(open: readonly Session[], viewpoint: Viewpoint): Layout['groups'] {
  const groups = new Map<string, { name: string; path: string; cards: string[] }>();
  const inWorkspace = new Set<string>();
  for (const session of inStartOrder(open)) {
    const path = printable(session.project ?? '');
    const group = groups.get(path) ?? { name: folderName(path || null), path, cards: [] };
    groups.set(path, group);
    group.cards.push(keyOf(session));
    if (viewpoint.inWorkspace(session)) inWorkspace.add(path);
  }
  const { arrangement } = viewpoint;
  const all = [...groups.values()];
  const rank = ({ path }: { path: string }) => Number(!inWorkspace.has(path));
  const names = projectNames([...groups.keys()]);
  return all
    .sort((a, b) => rank(a) - rank(b) || compare(a.name.toLowerCase(), b.name.toLowerCase()) || compare(a.path, b.path))
    .map((group) => ({
      ...group,
      name: names.get(group.path) ?? group.name,
      cards: arrangement ? inArrangedOrder(arrangement, group.cards) : group.cards,
    }));
}

function todayOf(today: NonNullable<Snapshot['today']>): Layout['today'] {
  const { usage, unpricedModels } = today;
  if (usage.requests === 0) return null;
  const missing = unpricedModels.length > 0 ? ` No price for ${printable(unpricedModels.join(', '))}.` : '';
  return {
    label: `${spendOf(today)}${missing && today.costUsd !== null ? '+' : ''} today`,
    tooltip: `${compact(totalTokens(usage))} tokens in ${counted(usage.requests, 'request')} since midnight, in all sessions, at API prices.${missing}`,
  };
}

function problemsIn({ roots, warnings }: Snapshot): Notice | null {
  // With nothing found at all, the empty state names the missing folders instead.
  const missing = roots.some((root) => root.exists) ? roots.filter((root) => !root.exists && root.named) : [];
  const lines = [
    ...warnings.map((warning) => warning.charAt(0).toUpperCase() + warning.slice(1)),
    ...missing.map(({ path }) => `${path}: no such folder`),
    ...roots.flatMap((root) => root.problems).map(({ path, message }) => `${path}: ${message}`),
  ].map(printable);
  if (lines.length === 0) return null;
  const more = lines.length > MOST_PROBLEMS_SHOWN ? [`and ${lines.length - MOST_PROBLEMS_SHOWN} more`] : [];
  return { title: 'Some data may be missing', lines: [...lines.slice(0, MOST_PROBLEMS_SHOWN), ...more] };
}

function emptyNotice(roots: readonly RootReport[]): Notice {
  const agents = [...new Set(roots.map((root) => root.agentName))].join(' or ');
  const folders = roots.map(({ path, exists }) => printable(`${path}${exists ? '' : ' (no such folder)'}`));
  return {
    title: 'No open sessions',
    lines: [
      `Start ${agents} in any terminal, and its card appears here.`,
      `Lookout is watching ${folders.join(', ')}.`,
    ],
  };
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

// The one place where the tree, the list and the launcher learn what a session is, and what can be done with it.
import { byKey, keyOf, type Session } from '../../core/model/session';
import { holds } from '../../core/projects/bounds';
import { inStartOrder } from '../../core/view/board';
import { rowOf } from '../../core/view/row';
import { age, MINUTE } from '../../format';
import type { Bounds, Past, Row } from '../../protocol/projects';
import { actionsOn, type Action } from '../actions';
import type { App } from '../app';

export interface SessionRow extends Row {
  root: string | null;
  agentName: string;
  /** Null for a closed one. `active` is in this window's active terminal. */
  place: 'active' | 'here' | 'elsewhere' | null;
  actions: Action[];
}

/** A search for a key also finds those that begin with it, as a guest's may. */
const MOST_NAMESAKES = 1000;
const ICONS = { working: 'pulse', 'needs-input': 'bell-dot', error: 'error', idle: 'terminal', closed: 'comment' };

/** A process that cannot be checked may still hold a session that looks closed. */
export function mayBeOpen(session: Session | undefined): boolean {
  return session !== undefined && (session.state !== 'closed' || session.process !== null);
}

/** With no folder, all of them. */
export function openSessionsIn(app: App, folder: Bounds | null): Session[] {
  return app.sessions.filter((session) => session.state !== 'closed' && (!folder || holds(folder, session)));
}

/** The newest first. */
export function openRows(app: App, folder: Bounds | null): SessionRow[] {
  return inStartOrder(openSessionsIn(app, folder))
    .reverse()
    .map((session) => {
      const isHere = app.isHere(session) || app.fleet.memberOf(keyOf(session)) !== undefined;
      return completed(app, rowOf(session), null, session === app.active ? 'active' : isHere ? 'here' : 'elsewhere');
    });
}

/** This window knows of a session that it has just resumed before the engine does, and of a name given to a card. */
export function closedRows(app: App, past: Past): SessionRow[] {
  const shown = byKey(app.sessions);
  return past.rows.flatMap((row) => {
    const session = shown.get(row.key);
    if (session && session.state !== 'closed') return [];
    return completed(
      app,
      session?.title ? { ...row, title: session.title } : row,
      row.root,
      mayBeOpen(session) ? 'elsewhere' : null,
    );
  });
}

export function iconOf({ state, archived }: Row): string {
  return archived ? 'archive' : ICONS[state];
}

/** "2h · 34% · ~$1.20". Room is short, so an open one has its state first, and an age only once it is not "now". */
export function figuresOf({ state, status, lastActiveAt, context, cost }: Row, now: number): string {
  const isOpen = state !== 'closed';
  const when = lastActiveAt && !(isOpen && now - lastActiveAt < MINUTE) && age(now - lastActiveAt);
  return [isOpen && status, when, context?.label, cost].filter(Boolean).join(' · ');
}

/** Undefined if the session is open, or gone. */
export function closedRowOf(app: App, key: string): Promise<SessionRow | undefined> {
  return new Promise((resolve) => {
    const withdraw = app.engine.ask(
      { type: 'past', folder: null, archived: null, search: key, most: MOST_NAMESAKES },
      (answer) => {
        if (answer.type === 'waiting') return;
        withdraw();
        resolve(answer.type === 'past' ? closedRows(app, answer).find((row) => row.key === key) : undefined);
      },
    );
  });
}

function completed(app: App, row: Row, root: string | null, place: SessionRow['place']): SessionRow {
  const actions = actionsOn(app.agents, row, root !== null).filter((action) => place === null || action === 'read');
  // V8 is slow to add fields after a spread, and there are hundreds of rows.
  return Object.assign({ root, place, actions, agentName: app.agents.find(row.agent)?.name ?? row.agent }, row);
}

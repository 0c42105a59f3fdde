import type { Session } from '../core/model/session';
import { countStates, inStartOrder } from '../core/view/board';
import { costOf, folderName, levelOf, lineOf, percentOf, textOf, titleOf } from '../core/view/wording';
import { age, elapsed, UNKNOWN, vitalsLine } from '../format';
import { cut, renderTable, type Column } from './table';
import type { Style, Terminal } from './terminal';

/** In the order that they are listed. */
export const STATES: Record<Session['state'], { word: string; style?: Style }> = {
  'needs-input': { word: 'needs you', style: 'yellow' },
  error: { word: 'failed', style: 'red' },
  working: { word: 'working', style: 'blue' },
  idle: { word: 'idle' },
  closed: { word: 'closed', style: 'dim' },
};
const LEVELS = { normal: undefined, warning: 'yellow', critical: 'red' } as const;

/** Those that need the user first, and closed ones last, newest first. */
export function inListOrder(sessions: readonly Session[]): Session[] {
  const rank = ({ state }: Session) => Object.keys(STATES).indexOf(state);
  const closedAt = (session: Session) => (session.state === 'closed' && Date.parse(session.lastActiveAt ?? '')) || 0;
  return inStartOrder(sessions).sort((a, b) => rank(a) - rank(b) || closedAt(b) - closedAt(a));
}

export function renderBoard(terminal: Terminal, sessions: readonly Session[], now: number): string[] {
  if (sessions.length === 0) return ['No open sessions.'];
  const attention = ({ state }: Session) =>
    state === 'needs-input' || state === 'error' ? STATES[state].style : undefined;
  const columns: Column<Session>[] = [
    { header: 'ID', text: ({ id }) => id.slice(0, 8), style: () => 'dim', dropOrder: 1 },
    {
      header: 'STATE',
      text: ({ state, guessed }) => `${guessed && state !== 'closed' ? '~' : ''}${STATES[state].word}`,
      style: ({ state }) => STATES[state].style,
    },
    {
      header: 'AGE',
      text: ({ stateSince }) => (stateSince ? age(now - Date.parse(stateSince)) : UNKNOWN),
      align: 'right',
      dropOrder: 4,
    },
    { header: 'PROJECT', text: ({ project }) => folderName(project), minWidth: 8, dropOrder: 5 },
    { header: 'TITLE', text: (session) => cut(titleOf(session), 60), style: () => 'bold', minWidth: 18 },
    {
      header: 'CTX',
      text: ({ context }) => percentOf(context),
      style: ({ context }) => LEVELS[levelOf(context)],
      align: 'right',
      dropOrder: 3,
    },
    { header: 'COST', text: costOf, align: 'right' },
    { header: 'NOW', text: (session) => nowOf(session, now), style: attention, minWidth: 22, dropOrder: 2 },
  ];
  const vitals = vitalsLine(countStates(sessions)) || 'No open sessions';
  return [terminal.paint(cut(vitals, terminal.width), 'bold'), ...renderTable(terminal, columns, sessions)];
}

export function nowOf(session: Session, now: number): string {
  const line = lineOf(session);
  const { activity } = session;
  return activity && line.code ? `${textOf(line)} · ${elapsed(now - Date.parse(activity.since))}` : textOf(line);
}

// What the hosts and the page say to each other. Types only. Times are epoch milliseconds.
import type { Alert, Card, CardCommand, Layout, LimitRow, Notice } from './board';
import type { Dashboard, DashboardFilter, SessionTable } from './dashboard';
import type { DetailView } from './detail';
import type { ProjectsAnswer, ProjectsQuestion } from './projects';
import type { ReaderAnswer, ReaderIntent, ReaderQuestion } from './reader';
import type { SettingsAction, SettingsPage } from './settings';

export type * from './board';
export type * from './detail';
export type * from './dashboard';
export type * from './settings';

/** A question stays open, and is answered again on each change. An export is answered once. */
export type Question =
  | ReaderQuestion
  | { type: 'detail'; id: string; agentId: string | null; charts: boolean }
  | { type: 'limits' }
  | { type: 'dashboard'; filter: DashboardFilter; table: SessionTable }
  | { type: 'export'; filter: DashboardFilter; format: 'csv' | 'json' }
  | ProjectsQuestion;

export type Answer =
  | ReaderAnswer
  /** `progress` is that of a long scan of the history. */
  | { type: 'waiting'; progress: number | null }
  | { type: 'missing' }
  | { type: 'detail'; detail: DetailView }
  | { type: 'limits'; limits: LimitRow[] }
  | { type: 'dashboard'; dashboard: Dashboard }
  | { type: 'export'; name: string; text: string }
  | ProjectsAnswer;

export type HostMessage =
  /** `cards` has only those that changed since the last message. */
  | { type: 'board'; layout: Layout; cards: Card[] }
  /** Takes the keyboard to a card, or to the list. `explain` also has the card say where it runs. */
  | { type: 'focus'; id: string | null; explain: boolean }
  | { type: 'show-detail' | 'rename'; id: string }
  | { type: 'alerts'; alerts: Alert[] }
  | { type: 'disconnected'; notice: Notice };

export interface SettingsMessage {
  type: 'settings';
  page: SettingsPage;
}

export interface AnswerMessage {
  type: 'answer';
  ticket: number;
  answer: Answer;
}

/** A page sends ids only: the host looks up processes. A path is opened only if the host itself listed it. */
export type Intent =
  | ReaderIntent
  | { type: 'ready' }
  | { type: 'focused'; hasFocus: boolean }
  | { type: 'open'; id: string }
  | { type: 'command'; command: CardCommand; id: string | null; text?: string }
  /** One project's cards, from top to bottom. */
  | { type: 'reorder'; ids: string[] }
  /** The prompt of a finding in the open detail. */
  | { type: 'send-prompt'; rule: string }
  /** A null question withdraws the one with that ticket. */
  | { type: 'ask'; ticket: number; question: Question | null }
  | { type: 'export'; question: Question }
  /** `root` and `project` are places in the lists that the host sent. */
  | ({ type: 'settings'; root: number; project: number } & SettingsAction)
  | { type: 'open-file'; path: string };

// What the hosts and the page say to each other. Types only. Times are epoch milliseconds.
import type { ReaderAnswer, ReaderIntent, ReaderQuestion } from './readerProtocol';
import type { ProjectsAnswer, ProjectsQuestion } from './projectsProtocol';

export type Level = 'normal' | 'warning' | 'critical';

export type CardLook =
  'working' | 'permission' | 'question' | 'plan' | 'dialog' | 'error' | 'idle' | 'closed' | 'dormant' | 'shell';

/** A sentence about a session. `code` is a command or a path, set in the middle of it. */
export interface Line {
  before: string;
  code: string;
  after: string;
}

export interface SubagentRow {
  id: string;
  depth: number;
  state: 'running' | 'done' | 'failed';
  task: string;
  cost: string;
}

export interface Card {
  id: string;
  look: CardLook;
  /** The state in words. */
  status: string;
  title: string;
  since: number | null;
  line: Line;
  /** When the tool that `line` names was started. */
  runningSince: number | null;
  progress: { fraction: number; label: string } | null;
  subagents: SubagentRow[];
  hiddenSubagents: number;
  /** Branch, model and skill. */
  facts: string;
  context: { fraction: number; label: string; level: Level } | null;
  cost: string;
  grade: string | null;
  /** A warning that another open session has edited the same file. */
  sharedFiles: string | null;
  tooltip: string;
  unread: boolean;
  pinned: boolean;
  /** Whether its agent can give its conversation. */
  isReadable: boolean;
  /** What the host can do with a closed one: resume, rename, archive, delete. */
  offers: readonly string[];
  /** Whether Lookout started its terminal, and can also type into it. */
  control: 'terminal' | 'text' | null;
  /** What waits to be typed, and why. */
  held: string | null;
  pullRequest: { label: string; state: 'open' | 'draft' | 'merged' | 'closed' | null; isFailing: boolean } | null;
  /** Null when its terminal is in this window. */
  elsewhere: string | null;
}

export interface Alert {
  id: string;
  kind: 'blocked' | 'failed' | 'finished';
  at: string;
  title: string;
  text: string;
}

/** The commands that a page may run. */
export type CardCommand =
  | 'newSession'
  | 'newShell'
  | 'maximise'
  | 'rename'
  | 'pin'
  | 'clear'
  | 'close'
  | 'cancelHeld'
  | 'openPullRequest'
  | 'resume'
  | 'showProjects';

export interface Notice {
  title: string;
  lines: string[];
}

/** One of a plan's limits. */
export interface LimitRow {
  /** The agent, or its folder. */
  owner: string;
  window: string;
  fraction: number;
  used: string;
  level: Level;
  stale: boolean;
  /** Empty when that is not known. */
  reset: string;
  pace: string | null;
  source: string;
  /** The reset in full, the pace and the source. */
  tooltip: string;
}

/** Everything on the page but the cards themselves, which it names by id. */
export interface Layout {
  needYou: number;
  failed: number;
  working: number;
  idle: number;
  longestWait: string | null;
  /** The session in the active terminal. */
  active: string | null;
  groups: { name: string; path: string; cards: string[] }[];
  closed: string[];
  loading: boolean;
  limits: LimitRow[];
  today: { label: string; tooltip: string } | null;
  /** From 0 to 1 during a long scan of the history. */
  scanProgress: number | null;
  demo: boolean;
  problems: Notice | null;
  /** What to show when no session is open. */
  empty: Notice | null;
}

/** A headline figure. */
export interface Tile {
  label: string;
  value: string;
  note: string;
}

export type FigureRow = [label: string, tokens: string, cost: string];

export interface FindingView {
  rule: string;
  severity: 'info' | 'warning' | 'critical';
  title: string;
  evidence: string;
  /** Empty when no dollars can be put on it. */
  saving: string;
  prompt: string;
}

export interface AdviceView {
  grade: string | null;
  dimensions: { label: string; score: number }[];
  /** Why there is no grade, or no finding. */
  verdict: string | null;
  findings: FindingView[];
}

export interface AgentRow {
  /** Empty for the session's own conversation. */
  id: string;
  depth: number;
  name: string;
  state: SubagentRow['state'] | null;
  /** Its type, model and state. */
  about: string;
  /** Why it was started. */
  prompt: string | null;
  calls: string;
  runningSince: number | null;
  tokens: string;
  cost: string;
  share: number;
}

export interface WorkView {
  calls: {
    time: string;
    tool: string;
    target: string;
    outcome: 'pending' | 'done' | 'failed' | 'declined' | 'interrupted';
  }[];
  files: { path: string; name: string; edited: boolean; change: string }[];
  fileCount: string;
}

export interface SessionCharts {
  context: { at: number; tokens: number }[];
  compactions: number[];
  unit: 'turn' | 'request';
  turns: (Record<'input' | 'output' | 'cacheRead' | 'cacheWrite', number> & {
    label: string;
    costUsd: number | null;
    reuse: number | null;
  })[];
}

export interface DetailView extends WorkView, Pick<Card, 'id' | 'title' | 'look' | 'status' | 'line'> {
  /** True for a session that another extension reports. */
  hasOnlyTotals: boolean;
  /** Why there is less to show than usual. */
  note: string | null;
  warning: string | null;
  context: (NonNullable<Card['context']> & { size: string; outlook: string }) | null;
  cost: Tile;
  tokens: Tile;
  cache: { expiresAt: number; note: string } | null;
  /** Which figures are the agent's own, and since when. */
  reported: { what: string; at: number } | null;
  facts: [string, string][];
  advice: AdviceView;
  agents: AgentRow[];
  opened: (WorkView & { agentId: string }) | null;
  reuse: string;
  saved: string | null;
  byType: FigureRow[];
  byModel: FigureRow[];
  timeline: { span: string; bars: number[] } | null;
  charts: SessionCharts | null;
}

/** Null selects all. The project "" is that of sessions with none. */
export interface DashboardFilter {
  days: number | null;
  project: string | null;
  agent: string | null;
}

/** A session's part in the period. */
export interface SessionRow {
  id: string;
  isOpen: boolean;
  title: string;
  project: string;
  lastAt: number;
  peakContext: number | null;
  reuse: number | null;
  grade: string | null;
  tokens: number;
  costUsd: number | null;
}

export type SessionColumn = Exclude<keyof SessionRow, 'id' | 'isOpen'>;

export interface SessionTable {
  search: string;
  sortBy: SessionColumn;
  descending: boolean;
  rows: number;
}

export interface Choice {
  value: string;
  label: string;
}

export interface FindingGroup extends FindingView {
  sessionCount: number;
  avoidableUsd: number | null;
  /** The most urgent few. */
  findings: (FindingView & { sessionId: string; sessionTitle: string })[];
}

export interface Dashboard {
  projects: Choice[];
  agents: Choice[];
  notes: string[];
  sessionCount: number;
  /** How many of them the advisor has yet to read. */
  unreviewed: number;
  tiles: Tile[];
  /** `days` are YYYY-MM-DD. */
  costs: { unit: 'day' | 'week'; days: string[]; series: { label: string; values: number[] }[] };
  byProject: (Choice & { costUsd: number | null })[];
  mostExpensive: SessionRow[];
  sessions: SessionRow[];
  /** How many match the table's search. */
  matching: number;
  kinds: FindingGroup[];
}

export type SettingScope = 'user' | 'project' | 'local';

/** The settings tab, which only the editor has. */
export interface SettingsPage {
  roots: string[];
  projects: string[];
  /** `problem` is why the agent ignores the file. */
  files: { scope: SettingScope; file: string; problem: string | null }[];
  settings: {
    name: string;
    label: string;
    /** All but `choice` take other values than their choices too. */
    kind: 'choice' | 'text' | 'days';
    scopes: { scope: SettingScope; value: string | number | null; choices: (string | number)[] }[];
    /** What a new session would use, and where that comes from. */
    inEffect: string;
  }[];
  switches: { name: string; label: string; about: string; on: boolean; trouble: string | null }[];
  /** A change that waits for the user's word. */
  preview: { title: string; diff: string; script: string | null } | null;
  undoable: string | null;
  problem: string | null;
}

/** `set` and `switch` only make a preview. An empty value removes the setting from that scope. */
export type SettingsAction =
  | { action: 'show' | 'apply' | 'cancel' | 'undo' }
  | { action: 'set'; name: string; value: string; scope: SettingScope }
  | { action: 'switch'; name: string; on: boolean };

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

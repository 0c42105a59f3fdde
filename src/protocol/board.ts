// The cards, and what stands around them.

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

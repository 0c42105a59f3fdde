// What the hosts and the page say to each other. Types only. Times are epoch milliseconds.

export type Level = 'normal' | 'warning' | 'critical';

export type CardLook = 'working' | 'permission' | 'question' | 'plan' | 'dialog' | 'error' | 'idle' | 'closed';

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
  tooltip: string;
  unread: boolean;
  /** Null when its terminal is in this window. */
  elsewhere: string | null;
}

export interface Notice {
  title: string;
  lines: string[];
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
  today: { label: string; tooltip: string } | null;
  /** From 0 to 1 during a long scan of the history. */
  scanProgress: number | null;
  demo: boolean;
  problems: Notice | null;
  /** What to show when no session is open. */
  empty: Notice | null;
}

export type HostMessage =
  /** `cards` has only those that changed since the last message. */
  | { type: 'board'; layout: Layout; cards: Card[] }
  /** Takes the keyboard to a card, or to the list. `explain` also has the card say where it runs. */
  | { type: 'focus'; id: string | null; explain: boolean }
  | { type: 'disconnected'; notice: Notice };

/** A page sends ids only: the host looks up processes and paths. */
export type Intent = { type: 'ready' } | { type: 'open'; id: string };

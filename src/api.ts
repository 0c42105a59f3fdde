// The provider API: how another extension adds an agent to Lookout. Types only. Times are epoch milliseconds.

/** What Lookout's `activate` returns. */
export interface LookoutApi {
  /** Goes up only with a change that would break a provider. */
  readonly version: 1;
  /** Throws if the provider is malformed, or its id is taken. */
  registerProvider(provider: AgentProvider): { dispose(): void };
}

/** What every agent has, built in or not. Lookout offers only the capabilities that exist. */
export interface Agent<Kept = { id: string }> {
  /** Lower-case letters, digits and hyphens. */
  id: string;
  name: string;
  launcher?: Launcher;
  /** The editor command that opens the agent's own panel, and the extension that has it if that is another one. */
  panel?: { command: string; extension?: string };
  keeper?: Keeper<Kept>;
}

/** Each method has five seconds to answer. */
export interface AgentProvider extends Agent {
  /** Absolute paths of folders, which need not exist yet. A change directly in one has Lookout ask again. */
  watch?: readonly string[];
  /** The same for any other news. A `vscode.Event` fits. */
  onDidChange?(listener: () => void): { dispose(): unknown };
  sessions?(): Answer<readonly ReportedSession[]>;
  limits?(): Answer<readonly ReportedLimit[]>;
  /** All of it, oldest first. While it is on show, it may grow but not change. */
  conversation?(sessionId: string): Answer<readonly Message[]>;
}

export type Answer<Value> = Value | PromiseLike<Value>;

export type SessionState = 'working' | 'needs-input' | 'error' | 'idle' | 'closed';

/** Leave out what is not known. */
export interface ReportedSession {
  /** Letters, digits and `_.:-`. */
  id: string;
  state: SessionState;
  title?: string;
  /** What it asks, does or last said, or why it failed. */
  detail?: string;
  /** For `needs-input`. By default a question. */
  waitingFor?: 'permission' | 'question' | 'plan' | 'dialog';
  cwd?: string;
  branch?: string;
  model?: string;
  /** Leads to its terminal, and closes the card when the process ends. */
  pid?: number;
  lastActiveAt?: number;
  context?: { tokens: number; window: number };
  /** `input` excludes cached tokens. */
  usage?: Partial<Record<'requests' | 'input' | 'output' | 'cacheRead' | 'cacheWrite5m' | 'cacheWrite1h', number>>;
  costUsd?: number;
  progress?: { fraction: number; label: string };
  archived?: boolean;
}

export interface ReportedLimit {
  windowMinutes: number;
  usedPercent: number;
  resetsAt?: number;
  /** When the agent was told. By default, now. */
  readAt?: number;
  /** The one model that it limits. */
  model?: string;
}

/** One thing that people see in a conversation. */
export interface Passage {
  kind: 'prompt' | 'reply' | 'thought' | 'call' | 'result' | 'compaction' | 'notice' | 'failure';
  /** Markdown for a reply, a thought or a compaction's summary. */
  text?: string;
  /** How a compaction came about. */
  label?: string;
  /** Base 64. */
  images?: { mediaType: string; data: string }[];
  /** A result needs only its call's id. */
  call?: { id: string; name?: string; target?: string | null };
  /** A call's input. */
  fields?: (readonly [label: string, value: string])[];
  /** A call's changes to a file: as texts, or as a patch whose lines start with "+" or "-". */
  edits?: { before: string; after: string }[];
  patch?: string;
  failed?: boolean;
}

export interface Message extends Passage {
  at?: number;
}

/** What can be done to closed sessions. Lookout checks just before each call that the session is closed. */
export interface Keeper<Kept> {
  /** `title` is printable, and on one line. Never called for an archived session. */
  rename?(session: Kept, title: string): Answer<void>;
  archive?(session: Kept): Answer<void>;
  /** Must never overwrite. */
  unarchive?(session: Kept): Answer<void>;
  delete?(session: Kept): Answer<void>;
}

/** What it takes to start an agent's CLI, and to steer it. */
export interface Launcher {
  /** The CLI's name on PATH, or its full path. */
  command: string;
  /** The arguments go to the program as they are, through no shell. */
  argsFor(request: LaunchRequest): string[];
  /** Whether `argsFor` can take a request to resume. */
  resumes?: boolean;
  /** What it can take to start with, besides a model and an effort. */
  takes?: readonly ('message' | 'files')[];
  models?: readonly Choice[];
  efforts?: readonly Choice[];
  /** Why it cannot take the request; null if it can. */
  faultOf?(request: LaunchRequest): string | null;
  /** How to get it, as the start of a sentence. */
  installAdvice?: string;
  /** Where its installers put it, under the home folder. */
  installFolders?: readonly string[];
  /** The agent's own editor extension, and the folder in it that holds a copy of the CLI. */
  extension?: { id: string; folder: string };
  /** What a session sets for the programs that it runs. A session that inherits them takes itself for a child. */
  parentVariables?: readonly string[];
  /** Without these Lookout cannot tell when typing is safe, and so types nothing, not even the lines below. */
  prompt?: PromptRules;
  commands?: readonly SlashCommand[];
  clearLine?: string;
  /** `title` is printable, and on one line. */
  renameLine?(title: string): string;
  /** For an agent that shows these in its terminal's title. `sessionPrefix` is the start of the session's id. */
  readTitle?(title: string): { sessionPrefix: string; asks: boolean } | null;
}

export interface LaunchRequest {
  /** A new session gets `sessionId` as its id, if its agent can be told one. */
  kind: 'new' | 'resume';
  sessionId: string;
  cwd: string;
  model?: string | null;
  effort?: string | null;
  /** Sent as soon as the session starts. Without one, `files` wait in the input box for the user's own. */
  message?: string | null;
  /** Absolute paths. */
  files?: readonly string[];
  /** How to start the MCP server that offers `update_state`. Only built-in agents get it. */
  stateServer?: StateServer | null;
}

export interface StateServer {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Choice {
  value: string;
  label: string;
  description: string;
}

export interface SlashCommand {
  line: string;
  description: string;
  /** The toolbar's button that sends it. */
  button?: 'context' | 'usage' | 'compact' | 'model';
  /** True when it changes the conversation for good, so that the user should be asked first. */
  confirm?: boolean;
  /** True when its screen is one that Lookout can read limits from. */
  showsLimits?: boolean;
}

/** How an agent's input box looks, and which keys it takes. Patterns are regular expressions. */
export interface PromptRules {
  /** What the box's first row starts with when it takes a message. */
  marker: string;
  /** The same in its other modes. Each is also the key that starts its mode. */
  otherMarkers: string[];
  /** A pattern for the rows above and below the box. */
  edge: string;
  /** A pattern for the row above it when its first row has scrolled away. */
  scrolledEdge: string;
  /** Whether an empty box always shows a placeholder, so that a blank one must be the start of a draft. */
  alwaysHints?: boolean;
  /** A pattern that is found within two rows of the box while the agent works or asks. */
  busyHint: string;
  /** Whether a marker in a colour says the same. */
  busyWhenTinted: boolean;
  /** A pattern for what the box shows in place of a long paste. */
  foldedPaste: string;
  /** For how many milliseconds after the box first shows a start-up dialog may still replace it. */
  warmUp: number;
  keys: { interrupt: string; deleteLine: string; nextMode: string };
}

import type { PromptRules } from '../../hooks/relay/protocol';

export interface Choice {
  value: string;
  label: string;
  description: string;
}

/** The levels that most agents have. */
export const EFFORTS: readonly Choice[] = [
  { value: 'low', label: 'Low', description: 'Quick answers, with little thinking' },
  { value: 'medium', label: 'Medium', description: 'A balance of speed and depth' },
  { value: 'high', label: 'High', description: 'More thinking' },
  { value: 'xhigh', label: 'Extra high', description: 'Much more thinking' },
  { value: 'max', label: 'Maximum', description: 'The most thinking, and the most tokens' },
];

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

/** How to start the MCP server that offers `update_state`. */
export interface StateServer {
  command: string;
  args: string[];
  env: Record<string, string>;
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
  stateServer?: StateServer | null;
}

/** What it takes to start an agent's CLI and to steer it. */
export interface Launcher {
  /** The CLI's name on PATH. */
  command: string;
  /** How to get it, as the start of a sentence. */
  installAdvice: string;
  /** Where its installers put it, under the home folder. */
  installFolders: readonly string[];
  /** The agent's own editor extension, the folder in it that holds a copy of the CLI, and what opens its panel. */
  extension?: { id: string; folder: string; panelCommand?: string };
  /** What a session sets for the programs that it runs. A session that inherits them takes itself for a child. */
  parentVariables: readonly string[];
  models: readonly Choice[];
  efforts: readonly Choice[];
  commands: readonly SlashCommand[];
  prompt: PromptRules;
  clearLine: string;
  /** `title` is printable, and on one line. */
  renameLine(title: string): string;
  /** For an agent that shows these in its terminal's title. `sessionPrefix` is the start of the session's id. */
  readTitle?(title: string): { sessionPrefix: string; asks: boolean } | null;
  /** Why this agent cannot take the request; null if it can. */
  faultOf?(request: LaunchRequest): string | null;
  /** The request has been checked by `planLaunch`. */
  argsFor(request: LaunchRequest): string[];
}

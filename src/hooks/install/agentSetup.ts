import type { JsonObject } from '../../core/model/json';
import type { JsonDocument } from '../edit/jsonDocument';
import type { Shell } from './shells';

export type Feature = 'hooks' | 'statusline';
/** From the weakest to the strongest. `local` is the project's file that stays out of version control. */
export type Scope = 'user' | 'project' | 'local';
export type SettingValue = string | number;

/** Puts one feature into an agent's settings, and takes it out. Doing either twice changes nothing. */
export interface Installer {
  /** The script's name in `scripts/`. */
  script: string;
  /** What the user still has to do once it is enabled. */
  afterwards?: string;
  enable(settings: JsonDocument, shell: Shell, scriptPath: string): void;
  disable(settings: JsonDocument): void;
  /** Whether any of it is there. */
  isPresent(settings: JsonDocument): boolean;
  /** Why it would not run, given each scope's settings from the weakest on; null if it would. */
  obstacle(layers: readonly Layer[]): Obstacle | null;
}

export interface Obstacle {
  file: string;
  key: string;
}

/** One scope's file, as the agent sees it. */
export interface Layer {
  scope: Scope;
  file: string;
  /** Empty if the agent ignores the file. */
  values: JsonObject;
  /** Why the agent ignores the file. */
  problem: string | null;
}

export interface SettingRule {
  /** The key in the file, which is also the setting's name. */
  path: string[];
  label: string;
  /** What the agent does when no file says; null if that varies. */
  fallback: SettingValue | null;
  /** `text` and `days` take other values than their choices too. */
  kind: 'choice' | 'text' | 'days';
  choices: readonly SettingValue[];
  /** Other spellings of choices. */
  aliases?: Readonly<Record<string, string>>;
  /** Choices that the agent takes only from the user's own file. */
  userOnly?: readonly SettingValue[];
  /** Whether a value that is not valid makes the agent ignore the whole file. */
  voidsFile: boolean;
  /** An environment variable that beats every file. */
  variable?: string;
}

/** All that set-up knows about an agent. */
export interface AgentSetup {
  userFile(root: string): string;
  projectFiles?(project: string): Record<Exclude<Scope, 'user'>, string>;
  /** Whether it runs commands in PowerShell even where Git Bash is installed. */
  usesNativeShell?: boolean;
  installers: Partial<Record<Feature, Installer>>;
  settings: readonly SettingRule[];
}

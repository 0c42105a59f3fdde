// The tab that edits an agent's settings.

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

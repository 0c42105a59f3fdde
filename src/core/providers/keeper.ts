/** A closed session under one root, and the means to reach its agent. */
export interface KeptSession {
  id: string;
  root: string;
  /** All that `Provider.place` gives to the session, sub-agents' files included. The paths are absolute. */
  files: readonly { path: string; thread: string | null; archived?: boolean }[];
  /** For the agent's program: its `rootVariable` names `root` alone, and no parent session's variables are left. */
  env: Readonly<Record<string, string | undefined>>;
  /** The agent's CLI, and the arguments that come before any others. Throws with the cause and the fix. */
  findProgram(): { path: string; args: string[] };
}

/**
 * What can be done to an agent's closed sessions. Lookout offers only the methods that exist, and has checked just
 * before each call that the session is closed. A method that fails throws the cause, and loses nothing.
 */
export interface Keeper {
  /** `title` is printable, and on one line. Never called for an archived session. */
  rename?(session: KeptSession, title: string): Promise<void>;
  archive?(session: KeptSession): Promise<void>;
  /** Never overwrites. */
  unarchive?(session: KeptSession): Promise<void>;
  /** The session's spend is in the usage history by now. */
  delete?(session: KeptSession): Promise<void>;
  /** The files and folders that `delete` removes, for the question before it. By default, `files`. */
  belongings?(session: KeptSession): Promise<string[]>;
}

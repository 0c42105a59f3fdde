import type { Keeper as AnyKeeper } from '../../api';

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

/** A method that fails throws the cause, and loses nothing. By `delete`, the spend is in the usage history. */
export interface Keeper extends AnyKeeper<KeptSession> {
  /** The files and folders that `delete` removes, for the question before it. By default, `files`. */
  belongings?(session: KeptSession): Promise<string[]>;
}

import type { Session } from './session';

export interface Problem {
  path: string;
  message: string;
}

/** What was found under one root, and what could not be used. */
export interface RootReport {
  agent: string;
  agentName: string;
  path: string;
  /** True when the user named the folder, so that its absence is a mistake. */
  named: boolean;
  exists: boolean;
  hasRegistry: boolean;
  sessions: number;
  problems: Problem[];
  skippedLines: { path: string; reason: string; count: number }[];
}

export interface Snapshot {
  /** A session is the same object from one snapshot to the next for as long as it is unchanged. */
  sessions: readonly Session[];
  roots: readonly RootReport[];
  /** True until everything in scope has been read once. */
  loading: boolean;
}

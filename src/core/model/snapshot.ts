import type { Limit } from '../usage/limits';
import type { Spend } from '../usage/spend';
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

export function countSkippedLines(roots: readonly Pick<RootReport, 'skippedLines'>[]): number {
  return roots.flatMap((root) => root.skippedLines).reduce((sum, { count }) => sum + count, 0);
}

/** The files that a session has edited and another open session has too. `paths` has only the first few. */
export interface SharedFiles {
  count: number;
  paths: string[];
  /** The other sessions' keys. */
  others: string[];
}

export interface Snapshot {
  /** A session is the same object from one snapshot to the next for as long as it is unchanged. */
  sessions: readonly Session[];
  /** By session key. */
  sharedFiles: Readonly<Record<string, SharedFiles>>;
  roots: readonly RootReport[];
  /** The name of each provider from another extension, by its id. */
  guests: Readonly<Record<string, string>>;
  limits: readonly Limit[];
  /** True until everything in scope has been read once. */
  loading: boolean;
  /** What every session has spent today. Null while loading, and unless the scope is today. */
  today: (Spend & { unpricedModels: string[] }) | null;
  /** From 0 to 1 during a long scan of the history. */
  scanProgress: number | null;
  /** What is wrong with Lookout's own files. */
  warnings: readonly string[];
  /** Whether the user wants to hear of critical findings. */
  notifyCritical: boolean;
}

export const NOTHING_YET: Snapshot = {
  sessions: [],
  sharedFiles: {},
  roots: [],
  guests: {},
  limits: [],
  loading: true,
  today: null,
  scanProgress: null,
  warnings: [],
  notifyCritical: false,
};

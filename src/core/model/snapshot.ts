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

export interface Snapshot {
  /** A session is the same object from one snapshot to the next for as long as it is unchanged. */
  sessions: readonly Session[];
  roots: readonly RootReport[];
  /** True until everything in scope has been read once. */
  loading: boolean;
  /** What every session has spent today. Null while loading, and unless the scope is today. */
  today: (Spend & { unpricedModels: string[] }) | null;
  /** From 0 to 1 during a long scan of the history. */
  scanProgress: number | null;
  /** What is wrong with Lookout's own files. */
  warnings: readonly string[];
}

export const NOTHING_YET: Snapshot = {
  sessions: [],
  roots: [],
  loading: true,
  today: null,
  scanProgress: null,
  warnings: [],
};

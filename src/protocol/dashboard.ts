// The dashboard.
import type { FindingView, Tile } from './detail';

/** Null selects all. The project "" is that of sessions with none. */
export interface DashboardFilter {
  days: number | null;
  project: string | null;
  agent: string | null;
}

/** A session's part in the period. */
export interface SessionRow {
  id: string;
  isOpen: boolean;
  title: string;
  project: string;
  lastAt: number;
  peakContext: number | null;
  reuse: number | null;
  grade: string | null;
  tokens: number;
  costUsd: number | null;
}

export type SessionColumn = Exclude<keyof SessionRow, 'id' | 'isOpen'>;

export interface SessionTable {
  search: string;
  sortBy: SessionColumn;
  descending: boolean;
  rows: number;
}

export interface Choice {
  value: string;
  label: string;
}

export interface FindingGroup extends FindingView {
  sessionCount: number;
  avoidableUsd: number | null;
  /** The most urgent few. */
  findings: (FindingView & { sessionId: string; sessionTitle: string })[];
}

export interface Dashboard {
  projects: Choice[];
  agents: Choice[];
  notes: string[];
  sessionCount: number;
  /** How many of them the advisor has yet to read. */
  unreviewed: number;
  tiles: Tile[];
  /** `days` are YYYY-MM-DD. */
  costs: { unit: 'day' | 'week'; days: string[]; series: { label: string; values: number[] }[] };
  byProject: (Choice & { costUsd: number | null })[];
  mostExpensive: SessionRow[];
  sessions: SessionRow[];
  /** How many match the table's search. */
  matching: number;
  kinds: FindingGroup[];
}

// One session's detail and advice.
import type { Card, SubagentRow } from './board';

/** A headline figure. */
export interface Tile {
  label: string;
  value: string;
  note: string;
}

export type FigureRow = [label: string, tokens: string, cost: string];

export interface FindingView {
  rule: string;
  severity: 'info' | 'warning' | 'critical';
  title: string;
  evidence: string;
  /** Empty when no dollars can be put on it. */
  saving: string;
  prompt: string;
}

export interface AdviceView {
  grade: string | null;
  dimensions: { label: string; score: number }[];
  /** Why there is no grade, or no finding. */
  verdict: string | null;
  findings: FindingView[];
}

export interface AgentRow {
  /** Empty for the session's own conversation. */
  id: string;
  depth: number;
  name: string;
  state: SubagentRow['state'] | null;
  /** Its type, model and state. */
  about: string;
  /** Why it was started. */
  prompt: string | null;
  calls: string;
  runningSince: number | null;
  tokens: string;
  cost: string;
  share: number;
}

export interface WorkView {
  calls: {
    time: string;
    tool: string;
    target: string;
    outcome: 'pending' | 'done' | 'failed' | 'declined' | 'interrupted';
  }[];
  files: { path: string; name: string; edited: boolean; change: string }[];
  fileCount: string;
}

export interface SessionCharts {
  context: { at: number; tokens: number }[];
  compactions: number[];
  unit: 'turn' | 'request';
  turns: (Record<'input' | 'output' | 'cacheRead' | 'cacheWrite', number> & {
    label: string;
    costUsd: number | null;
    reuse: number | null;
  })[];
}

export interface DetailView extends WorkView, Pick<Card, 'id' | 'title' | 'look' | 'status' | 'line'> {
  /** True for a session that another extension reports. */
  hasOnlyTotals: boolean;
  /** Why there is less to show than usual. */
  note: string | null;
  warning: string | null;
  context: (NonNullable<Card['context']> & { size: string; outlook: string }) | null;
  cost: Tile;
  tokens: Tile;
  cache: { expiresAt: number; note: string } | null;
  /** Which figures are the agent's own, and since when. */
  reported: { what: string; at: number } | null;
  facts: [string, string][];
  advice: AdviceView;
  agents: AgentRow[];
  opened: (WorkView & { agentId: string }) | null;
  reuse: string;
  saved: string | null;
  byType: FigureRow[];
  byModel: FigureRow[];
  timeline: { span: string; bars: number[] } | null;
  charts: SessionCharts | null;
}

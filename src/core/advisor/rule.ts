import { compact, moment } from '../../format';
import type { Call } from '../model/journal';
import type { Session, Severity } from '../model/session';
import { oneLine, relativeTo } from '../model/text';
import type { Chapter, Story } from '../usage/story';
import type { CacheMiss } from './cacheMisses';
import type { Thresholds } from './thresholds';
import type { Saving, WhatIf } from './whatIf';

const QUOTE_LENGTH = 100;

/** An agent's ways and words, so that what is said of its sessions fits it. */
export interface Habits {
  compactCommand: string;
  /** The file of standing instructions that the agent reads in each project. */
  memoryFile: string;
  /** How long a cache entry lives when nothing says otherwise. */
  cacheLifetime: number;
  /** The tokens that the agent leaves out of both sides of its context percentage. */
  contextBaseline?: number;
  /** A cheaper model that is good enough for looking things up; null unless `model` is top-tier. */
  lighterModel(model: string): string | null;
  modelName: (model: string) => string;
}

/** A session as it is put to the advisor. */
export interface Subject {
  session: Session;
  story: Story;
  habits: Habits;
  thresholds: Thresholds;
}

export interface Case extends Subject {
  misses: readonly CacheMiss[];
  whatIf: WhatIf;
}

export interface Verdict {
  /** Left out, it follows from the saving. */
  severity?: Severity;
  title: string;
  evidence: string;
  prompt: string;
  /** When it happened, or last did. */
  at: number;
  /** How often it happened. */
  count?: number;
  saving?: Saving;
}

/** Null when the rule does not fire. Only a rule that fires may revise `whatIf`. */
export type Rule = (subject: Case) => Verdict | null;

export function maxBy<Item>(items: readonly Item[], size: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>((best, item) => (best && size(best) >= size(item) ? best : item), undefined);
}

export function sumBy<Item>(items: readonly Item[], size: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + size(item), 0);
}

/** "in turn 4 (3 Jan 13:02)", or "in the sub-agent “Look around” (3 Jan 13:02)". */
export function placeOf(subject: Subject, chapter: Chapter, turn: number, at: number): string {
  return `in ${chapter.thread === null ? `turn ${turn}` : agentOf(subject, chapter)} (${moment(at)})`;
}

export function agentOf({ session }: Subject, { thread }: Chapter): string {
  if (thread === null) return 'the main conversation';
  const task = session.subagents.find(({ id }) => id === thread)?.description;
  return `the sub-agent “${oneLine(task ?? thread, QUOTE_LENGTH) ?? ''}”`;
}

/** "the command “npm test”", or "Read “src/a.ts”". */
export function callOf(subject: Subject, call: Call): string {
  const name = call.kind === 'command' ? 'the command' : call.name;
  return call.target === null ? name : `${name} ${targetOf(subject, call)}`;
}

export function targetOf({ session: { cwd } }: Subject, { path, target }: Call): string {
  return `“${oneLine(path === null ? target : relativeTo(cwd, path), QUOTE_LENGTH) ?? ''}”`;
}

/** A closing sentence for a finding that quotes only the worst of several. */
export function andOthers(count: number, tokens: number): string {
  return count > 1 ? ` It is the largest of ${count}, with ${compact(tokens)} tokens in all.` : '';
}

import type { Pricer } from '../usage/prices';
import { NO_TOKENS, type Billable } from '../usage/request';
import type { Chapter, Step } from '../usage/story';

/** What one rule's advice would have saved. */
export interface Saving {
  /** For each request that would have cost something else. A model with no price has no entry. */
  amounts: { at: number; usd: number }[];
  /** How many tokens it bears on. */
  tokens: number;
  /** True when it rests on a guess at a size or at how the work would have gone. */
  estimated: boolean;
}

export interface Revision {
  step: Step;
  tokens: number;
  change(request: Billable): Billable;
}

/**
 * The session as it would have been with the advice so far. Each rule revises what the rules before it have left, so
 * no dollar is counted twice, and together they never save more than was paid.
 */
export class WhatIf {
  private readonly revised = new Map<Step, Billable>();

  constructor(private readonly price: Pricer) {}

  revise(revisions: readonly Revision[], estimated: boolean): Saving {
    const saving: Saving = { amounts: [], tokens: 0, estimated };
    for (const revision of revisions) {
      const { step, tokens } = revision;
      const before = this.revised.get(step) ?? step.request;
      const after = revision.change(before);
      const [paid, instead] = [this.price(before), this.price(after)];
      this.revised.set(step, after);
      saving.tokens += tokens;
      if (paid !== null && instead !== null) saving.amounts.push({ at: before.at, usd: paid - instead });
    }
    return saving;
  }
}

type Kind = 'input' | 'cacheRead' | 'cacheWrite5m' | 'cacheWrite1h';
/** Reminders come and go, and move the context's size by up to this much. */
const LARGEST_WOBBLE = 2000;
const WRITES = ['cacheWrite1h', 'cacheWrite5m'] as const;

/** The request with `tokens` fewer, taken from each kind in turn for as long as it has any. */
function without(request: Billable, tokens: number, kinds: readonly Kind[]): Billable {
  const less = { ...request };
  let left = tokens;
  for (const kind of kinds) {
    const taken = Math.min(left, less[kind]);
    less[kind] -= taken;
    left -= taken;
  }
  return less;
}

/** Tokens that were written to the cache again are read from it instead. */
export function readInstead(request: Billable, rewritten: number): Billable {
  return { ...without(request, rewritten, WRITES), cacheRead: request.cacheRead + rewritten };
}

export function neverMade(request: Billable): Billable {
  return { ...request, ...NO_TOKENS, webSearches: 0 };
}

/** A request that was not needed, though the next would then have written what it wrote. */
export function onlyWrites(request: Billable): Billable {
  return { ...request, input: 0, output: 0, cacheRead: 0 };
}

/** A conversation that shrinks has dropped something, and there is no telling what. */
export function carriesOn({ previous, contextTokens }: Step): boolean {
  return previous !== null && contextTokens >= previous.contextTokens - LARGEST_WOBBLE;
}

/** Takes tokens out of the request that first had them, and out of each later one that carried them. */
export function withoutCarried({ steps }: Chapter, enteringAt: (step: Step) => number): Revision[] {
  const revisions: Revision[] = [];
  let carried = 0;
  for (const step of steps) {
    const [old, fresh] = [carriesOn(step) ? carried : 0, enteringAt(step)];
    carried = old + fresh;
    if (carried === 0) continue;
    const change = (request: Billable) =>
      without(without(request, fresh, [...WRITES, 'input', 'cacheRead']), old, ['cacheRead', ...WRITES, 'input']);
    revisions.push({ step, tokens: carried, change });
  }
  return revisions;
}

import type { ModelPrice, PriceList } from '../../usage/prices';
import { publishedPrices } from '../../usage/published.inline';
import { canonicalModel } from './models';

/** A cache write costs 1.25 times the input rate for five minutes, and twice for an hour. */
function flat(input: number, output: number, cacheRead: number): ModelPrice {
  return {
    periods: [{ from: 0, rates: { input, output, cacheRead, cacheWrite5m: input * 1.25, cacheWrite1h: input * 2 } }],
  };
}

/** What Claude Code 2.1.358 charges, where the price package lacks the model or differs. */
const CHARGED: Record<string, ModelPrice> = {
  'claude-mythos-5-1': flat(10, 50, 0.25),
  'claude-mythos-5-0': flat(10, 50, 1),
  // The package adds a long-prompt rate that Claude Code does not.
  'claude-sonnet-4-5': flat(3, 15, 0.3),
};

const FAST_MODE: Record<string, number> = {
  'claude-opus-4-6': 6,
  'claude-opus-4-7': 6,
  'claude-opus-4-8': 2,
  'claude-opus-5-0': 2,
  'claude-opus-5-5': 2,
  'claude-opus-5-6': 2,
  'claude-fable-5-2': 2,
  'claude-mythos-5-2': 2,
};

export const prices: PriceList = {
  canonical: canonicalModel,
  models: new Map(
    Object.entries({ ...publishedPrices.anthropic, ...CHARGED }).map(([id, { periods }]): [string, ModelPrice] => {
      const model = canonicalModel(id);
      return [model, { periods, tiers: [{ tier: 'fast', from: 0, factor: FAST_MODE[model] ?? 1 }] }];
    }),
  ),
  regions: { us: 1.1 },
  webSearchUsd: 0.01,
};

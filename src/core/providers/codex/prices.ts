import type { ModelPrice, PriceList, PricePeriod, Rates } from '../../usage/prices';
import { publishedPrices } from '../../usage/published.inline';
import { canonicalModel } from './models';

const LONG_PROMPT = 272_000;

/** A cache write costs 1.25 times the input rate. A long prompt doubles all that goes in, and adds half to the output. */
function tiered(input: number, output: number, cacheRead: number): PricePeriod[] {
  const rates = (inward: number, outward: number): Rates => ({
    input: input * inward,
    output: output * outward,
    cacheRead: cacheRead * inward,
    cacheWrite5m: input * 1.25 * inward,
    cacheWrite1h: input * 1.25 * inward,
  });
  return [{ from: 0, rates: rates(1, 1), longPrompt: { above: LONG_PROMPT, rates: rates(2, 1.5) } }];
}

/** Codex 0.177's models that the price package lacks. */
const UNPUBLISHED: Record<string, PricePeriod[]> = {
  'gpt-6.3-astra': tiered(8, 40, 0.4),
  'gpt-6.2-astra': tiered(8, 40, 0.4),
  'gpt-6.2-sol': tiered(2, 10, 0.1),
  'gpt-6.1-terra': tiered(1, 5, 0.05),
};

const FAST_MODE: Record<string, number> = { 'gpt-5.5': 2.5 };

export const prices: PriceList = {
  canonical: canonicalModel,
  models: new Map(
    Object.entries({ ...UNPUBLISHED, ...publishedPrices.openai }).map(([model, periods]): [string, ModelPrice] => [
      model,
      { periods, tiers: { priority: FAST_MODE[model] ?? 2, flex: 0.5 } },
    ]),
  ),
  regions: {},
  webSearchUsd: 0,
};

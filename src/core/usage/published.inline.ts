// The build runs this file and bundles only its result: the price package is 600 KB and takes 40 ms to load.
import {
  findProvider,
  type ConditionalPrice,
  type ModelPrice as PublishedPrice,
  type PriceVariant,
} from '@pydantic/genai-prices';
import type { ModelPrice, PricePeriod, Rates, TierPrice } from './prices';

function ratesAbove(prices: PublishedPrice, promptSize: number): Rates {
  const rate = (key: string): number | undefined => {
    const price = prices[key];
    if (typeof price !== 'object') return price;
    return price.tiers.findLast(({ start }) => start <= promptSize)?.price ?? price.base;
  };
  const input = rate('input_mtok') ?? 0;
  const cacheWrite5m = rate('cache_write_mtok') ?? input;
  return {
    input,
    output: rate('output_mtok') ?? 0,
    cacheRead: rate('cache_read_mtok') ?? input,
    cacheWrite5m,
    cacheWrite1h: rate('cache_write_1h_mtok') ?? cacheWrite5m,
  };
}

function periodOf({ constraint, prices }: ConditionalPrice): PricePeriod {
  const above = typeof prices.input_mtok === 'object' ? prices.input_mtok.tiers[0]?.start : undefined;
  return {
    from: constraint?.type === 'start_date' ? Date.parse(constraint.start_date) : 0,
    rates: ratesAbove(prices, 0),
    longPrompt: above === undefined ? undefined : { above, rates: ratesAbove(prices, above) },
  };
}

/** The package dates a tier from when it first listed it, so the first factor holds before that too. */
function tiersOf(variants: readonly PriceVariant[], periods: readonly PricePeriod[]): TierPrice[] {
  return variants
    .flatMap((variant) => {
      const { from, rates } = periodOf(variant);
      const standard = periods.findLast((period) => period.from <= from)?.rates.input;
      const tier = variant.when.service_tier;
      return tier && rates.input && standard ? [{ tier, from, factor: rates.input / standard }] : [];
    })
    .sort((a, b) => a.from - b.from)
    .map((one, _, all) => (one === all.find(({ tier }) => tier === one.tier) ? { ...one, from: 0 } : one));
}

function pricesOf(providerId: string, wanted = /./): Record<string, Required<ModelPrice>> {
  const models = findProvider({ providerId })?.models.filter(({ id }) => wanted.test(id)) ?? [];
  return Object.fromEntries(
    models.map(({ id, prices, price_variants: variants = [] }) => {
      const periods = (Array.isArray(prices) ? prices : [{ prices }]).map(periodOf);
      return [id, { periods, tiers: tiersOf(variants, periods) }];
    }),
  );
}

export const publishedPrices = {
  anthropic: pricesOf('anthropic'),
  openai: pricesOf('openai', /^(gpt-4\.1|gpt-[5-9]|codex|o3$|o4-mini$)(?!.*image)/),
};

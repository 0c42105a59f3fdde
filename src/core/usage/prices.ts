import { promptTokens, type Billable, type Tokens } from './request';

/** US dollars per million tokens. */
export type Rates = Tokens;

export interface PricePeriod {
  from: number;
  rates: Rates;
  /** Rates for the whole of a request whose prompt is larger than `above`. */
  longPrompt?: { above: number; rates: Rates };
}

/** What a speed or service tier multiplies the rates by. */
export interface TierPrice {
  tier: string;
  from: number;
  factor: number;
}

export interface ModelPrice {
  /** Oldest first. */
  periods: readonly PricePeriod[];
  /** The last one that applies counts. A tier that is not listed costs the same. */
  tiers?: readonly TierPrice[];
}

/** One agent's prices. */
export interface PriceList {
  /** The name that a model's price is kept under, whatever the cloud or snapshot date in its id. */
  canonical(model: string): string;
  models: ReadonlyMap<string, ModelPrice>;
  regions: Readonly<Record<string, number>>;
  webSearchUsd: number;
}

/** The user's own rates, and other names for models, by model id. */
export interface PriceOverrides {
  prices: Readonly<Record<string, Rates>>;
  aliases: Readonly<Record<string, string>>;
}

/** A request's cost in US dollars, or null for a model with no known price. With `part`, only those tokens', at its rates. */
export type Pricer = (request: Billable, part?: Tokens) => number | null;

export function createPricer(list: PriceList, overrides: PriceOverrides): Pricer {
  const priceOf = (id: string): ModelPrice | null => {
    const model = entryFor(list, overrides.aliases, id) ?? id;
    const rates = entryFor(list, overrides.prices, id) ?? entryFor(list, overrides.prices, model);
    const listed = list.models.get(list.canonical(model)) ?? null;
    return rates ? { periods: [{ from: 0, rates }], tiers: listed?.tiers } : listed;
  };
  const resolved = new Map<string, ModelPrice | null>();
  return (request, part) => {
    let price = resolved.get(request.model);
    if (price === undefined) {
      price = priceOf(request.model);
      resolved.set(request.model, price);
    }
    let period: PricePeriod | undefined;
    if (price) for (const candidate of price.periods) if (candidate.from <= request.at) period = candidate;
    if (!period) return null;

    const { longPrompt } = period;
    const rates = longPrompt && promptTokens(request) > longPrompt.above ? longPrompt.rates : period.rates;
    const tokens = part ?? request;
    const perMillion =
      tokens.input * rates.input +
      tokens.output * rates.output +
      tokens.cacheRead * rates.cacheRead +
      tokens.cacheWrite5m * rates.cacheWrite5m +
      tokens.cacheWrite1h * rates.cacheWrite1h;
    const factor = tierFactorOf(request, price?.tiers) * regionFactorOf(request, list);
    return (perMillion / 1e6) * factor + (part ? 0 : request.webSearches * list.webSearchUsd);
  };
}

/** What a request would have cost with no cache, less what it did. Writes cost extra, so it can be negative. */
export function cacheSavingOf(request: Billable, price: Pricer): number {
  const uncached = {
    input: promptTokens(request),
    output: request.output,
    cacheRead: 0,
    cacheWrite5m: 0,
    cacheWrite1h: 0,
  };
  return (price(request, uncached) ?? 0) - (price(request, request) ?? 0);
}

/** The user's entry for a model: under its exact id, or else under any other spelling of it. */
export function entryFor<Value>(
  list: PriceList,
  entries: Readonly<Record<string, Value>>,
  id: string,
): Value | undefined {
  const key = Object.hasOwn(entries, id)
    ? id
    : Object.keys(entries).find((other) => list.canonical(other) === list.canonical(id));
  return key === undefined ? undefined : entries[key];
}

function tierFactorOf({ tier, at }: Billable, tiers: readonly TierPrice[] = []): number {
  return tier === null ? 1 : (tiers.findLast((one) => one.tier === tier && one.from <= at)?.factor ?? 1);
}

function regionFactorOf({ region }: Billable, { regions }: PriceList): number {
  return region !== null && Object.hasOwn(regions, region) ? (regions[region] ?? 1) : 1;
}

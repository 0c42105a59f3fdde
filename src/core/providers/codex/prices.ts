import type { ModelPrice, PriceList, TierPrice } from '../../usage/prices';
import { publishedPrices } from '../../usage/published.inline';
import { canonicalModel } from './models';

/** For a model whose tiers the price package does not list. */
const USUAL_TIERS: TierPrice[] = [
  { tier: 'priority', from: 0, factor: 2 },
  { tier: 'flex', from: 0, factor: 0.5 },
];

export const prices: PriceList = {
  canonical: canonicalModel,
  models: new Map(
    Object.entries(publishedPrices.openai).map(([model, { periods, tiers }]): [string, ModelPrice] => [
      model,
      { periods, tiers: [...USUAL_TIERS, ...tiers] },
    ]),
  ),
  regions: {},
  webSearchUsd: 0,
};

import { cacheSavingOf } from '../usage/prices';
import { cacheReuseOf, NO_TOKENS, type Tokens } from '../usage/request';
import { addRequest, emptySpend, type Spend } from '../usage/spend';
import type { Dossier } from './dossier';

const TYPES = Object.keys(NO_TOKENS) as (keyof Tokens)[];

/** Where a session's tokens and dollars went. */
export interface Economics {
  /** Dollars for each type of token, and for the fees of web searches. Null when nothing could be priced. */
  costByType: Record<keyof Tokens | 'webSearches', number> | null;
  /** The most expensive first. */
  byModel: (Spend & { model: string })[];
  /** The share of prompt tokens that the cache served. */
  cacheReuse: number | null;
  /** What the same requests would have cost with no cache, less what they did. */
  cacheSavedUsd: number | null;
}

export function economicsOf({ story, price, session }: Dossier): Economics {
  const costByType = { ...NO_TOKENS, webSearches: 0 };
  const models = new Map<string, Spend>();
  let cacheSavedUsd = 0;
  for (const { request, costUsd } of story().chapters.flatMap(({ requests }) => requests)) {
    const spend = models.get(request.model) ?? emptySpend();
    models.set(request.model, spend);
    addRequest(spend, request, costUsd);
    if (costUsd === null) continue;
    for (const type of TYPES) costByType[type] += price(request, { ...NO_TOKENS, [type]: request[type] }) ?? 0;
    if (request.webSearches > 0) costByType.webSearches += costUsd - (price(request, request) ?? 0);
    cacheSavedUsd += cacheSavingOf(request, price);
  }
  const isPriced = session.costUsd !== null;
  return {
    costByType: isPriced ? costByType : null,
    byModel: [...models]
      .map(([model, spend]) => ({ model, ...spend }))
      .sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0)),
    cacheReuse: cacheReuseOf(session.usage),
    cacheSavedUsd: isPriced ? cacheSavedUsd : null,
  };
}

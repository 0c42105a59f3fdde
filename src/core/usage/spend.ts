import type { Tokens } from './request';

export interface Usage extends Tokens {
  requests: number;
}

export interface Spend {
  usage: Usage;
  /** The cost of the priced requests; null when there are requests and none could be priced. */
  costUsd: number | null;
}

export function emptySpend(): Spend {
  return { usage: { requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 }, costUsd: 0 };
}

export const NO_SPEND: Readonly<Spend> = emptySpend();

export function addRequest(spend: Spend, tokens: Tokens, costUsd: number | null, requests = 1): void {
  const { usage } = spend;
  if (costUsd !== null) spend.costUsd = (spend.costUsd ?? 0) + costUsd;
  else if (usage.requests === 0) spend.costUsd = null;
  usage.requests += requests;
  usage.input += tokens.input;
  usage.output += tokens.output;
  usage.cacheRead += tokens.cacheRead;
  usage.cacheWrite5m += tokens.cacheWrite5m;
  usage.cacheWrite1h += tokens.cacheWrite1h;
}

export function sumOf(spends: readonly Spend[]): Spend {
  const total = emptySpend();
  for (const { usage, costUsd } of spends) addRequest(total, usage, costUsd, usage.requests);
  return total;
}

export function spendOfAll(requests: Iterable<{ request: Tokens; costUsd: number | null }>): Spend {
  const total = emptySpend();
  for (const { request, costUsd } of requests) addRequest(total, request, costUsd);
  return total;
}

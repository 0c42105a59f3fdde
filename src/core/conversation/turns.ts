import { compact } from '../../format';
import type { Books } from '../usage/report';
import { totalTokens } from '../usage/request';
import { addRequest, emptySpend, type Spend } from '../usage/spend';
import { spendOf } from '../view/wording';

/** What a session and its sub-agents spent from each of these times until the next, in words. 0 is its beginning. */
export function spendsByTurn({ table, price }: Books, sessionId: string, times: readonly number[]) {
  const starts = times.toSorted((a, b) => a - b);
  const spends = new Map<number, Spend>();
  for (const row of starts.length > 0 ? table.rowsOf(sessionId) : []) {
    const request = table.get(row);
    const start = starts.findLast((time) => time <= request.at);
    if (start === undefined) continue;
    const spend = spends.get(start) ?? emptySpend();
    addRequest(spend, request, price(request));
    spends.set(start, spend);
  }
  const inWords = (start: number, spend: Spend) => {
    const when = start === 0 && starts.length > 1 ? ' before the first prompt' : '';
    return `${compact(totalTokens(spend.usage))} tokens · ${spendOf(spend)}${when}`;
  };
  return Object.fromEntries([...spends].map(([start, spend]) => [start, inWords(start, spend)]));
}

import type { ThreadId } from '../model/events';
import type { StatusLine } from '../model/session';
import type { StatusReport } from '../model/signals';
import type { ReportedTotal, Thread } from '../model/thread';
import { burnOf, type Burn } from './burnRate';
import { addRequest, emptySpend, NO_SPEND, type Spend } from './spend';
import type { Story } from './story';

export interface Account {
  total: Spend;
  byThread: ReadonlyMap<ThreadId, Spend>;
  unpricedModels: string[];
  burn: Burn;
  reportedCostUsd: number | null;
  statusLineCost: StatusLine['cost'];
  /** The session whose transcript is needed to tell what this one's reported total inherited. */
  parentId: string | null;
}

export const NO_ACCOUNT: Account = {
  total: NO_SPEND,
  byThread: new Map(),
  unpricedModels: [],
  burn: burnOf([], 0),
  reportedCostUsd: null,
  statusLineCost: null,
  parentId: null,
};

export interface AccountSources {
  story: Story;
  main: Thread;
  report: StatusReport | null;
  /** Whether the agent has a price for the model. It guesses one for any other. */
  isListed(model: string): boolean;
  totalsOf(sessionId: string): readonly ReportedTotal[] | null;
}

/** What a session spent: the requests in its files that it owns. */
export function accountOf(sources: AccountSources, now: number): Account {
  const { story, main } = sources;
  const live = totalInStatusLine(sources);
  const reported = live ?? main.totals.at(-1);
  const [total, sinceReport] = [emptySpend(), emptySpend()];
  const byThread = new Map<ThreadId, Spend>();
  const unpriced = new Set<string>();
  const inherited = (story.inherited?.at ?? 0) > (main.inherited?.at ?? 0) ? story.inherited : main.inherited;
  let firstOwnAt = Infinity;

  for (const { thread, requests } of story.chapters) {
    const spend = emptySpend();
    byThread.set(thread, spend);
    for (const { request, costUsd: cost } of requests) {
      if (cost === null) unpriced.add(request.model);
      addRequest(total, request, cost);
      addRequest(spend, request, cost);
      firstOwnAt = Math.min(firstOwnAt, request.at);
      if (request.at >= (reported?.before ?? Infinity)) addRequest(sinceReport, request, cost);
    }
  }

  // A fork's total either restarts at zero or goes on from its parent's. Its start tells which, or else the way it was made.
  const goesOn =
    live?.countedFrom === null
      ? main.inherited?.restartsTotal !== true
      : (reported?.countedFrom ?? Infinity) <= (inherited?.at ?? 0);
  const parentId = inherited && goesOn ? inherited.from : null;
  const later = sinceReport.costUsd ?? 0;
  let own = reported?.usd ?? null;
  if (reported && parentId !== null) {
    own = lessInherited(reported, sources.totalsOf(parentId), firstOwnAt, (total.costUsd ?? 0) - later);
  }
  return {
    total,
    byThread,
    unpricedModels: [...unpriced].sort(),
    burn: burnOf(
      story.chapters.flatMap(({ requests }) => requests),
      now,
    ),
    reportedCostUsd: own === null ? null : own + later,
    statusLineCost: live && own !== null ? (sinceReport.usage.requests > 0 ? 'behind' : 'current') : null,
    parentId,
  };
}

/** Null unless it is newer than the total that the agent wrote on leaving, and rests on no guess. */
function totalInStatusLine(sources: AccountSources): ReportedTotal | null {
  const { report, main, story } = sources;
  const written = main.totals.at(-1);
  if (typeof report?.costUsd !== 'number') return null;
  if (written && (written.usd === null || report.at <= (written.before ?? Infinity))) return null;
  const models = new Set<string>();
  for (const { requests } of story.chapters) for (const { request } of requests) models.add(request.model);
  // Until a session has a request of its own, nothing tells whether it is a fork that shows its parent's total.
  if (models.size === 0 || ![...models].every((model) => sources.isListed(model))) return null;
  return { usd: report.costUsd, countedFrom: written?.countedFrom ?? null, after: report.at, before: report.at };
}

/**
 * The fork went on from the last total that its parent had written by then. Those lines have no time, so a total is
 * ruled out if it follows the fork's first request, or would leave the fork less than its transcript proves.
 */
function lessInherited(
  { usd, countedFrom }: ReportedTotal,
  parentTotals: readonly ReportedTotal[] | null,
  forkedBy: number,
  provenUsd: number,
): number | null {
  if (usd === null) return null;
  // A parent that has never been left has written no total to go on from.
  if (countedFrom === null && parentTotals?.length === 0) return usd;
  const rounding = 1e-6;
  const start = parentTotals?.findLast(
    (parent) =>
      (countedFrom === null || parent.countedFrom === countedFrom) &&
      parent.after < forkedBy &&
      usd - (parent.usd ?? Infinity) >= provenUsd - rounding,
  );
  return typeof start?.usd === 'number' ? usd - start.usd : null;
}

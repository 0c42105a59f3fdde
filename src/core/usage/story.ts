import type { ThreadId } from '../model/events';
import type { Call, Compaction, Journal, RequestEntry } from '../model/journal';
import type { Pricer } from './prices';
import { promptTokens, writtenTokens } from './request';
import type { BookedRequest, RequestTable } from './requestTable';

export interface PricedRequest {
  request: BookedRequest;
  costUsd: number | null;
}

/** A request of the conversation itself. Each one carries all that came before it. */
export interface Step extends PricedRequest {
  turn: number;
  contextTokens: number;
  stopReason: string | null;
  cutOff: boolean;
  /** A request that only reads renews the cache for as long as it was written for. */
  cachedForAnHour: boolean;
  /** Null for the first step, and for the first after a compaction: those have nothing to carry on from. */
  previous: Step | null;
  /** The tool results that entered the context with this request. */
  results: { call: Call; tokens: number }[];
  /** The calls that its reply made. */
  calls: Call[];
}

/** One thread's part of a session. */
export interface Chapter {
  thread: ThreadId;
  /** Its steps, and the requests on the side. */
  requests: PricedRequest[];
  steps: Step[];
  calls: Call[];
  compactions: Compaction[];
}

/** What a session itself did and paid for. What a fork copied from its parent is left out. */
export interface Story {
  /** The session's own thread is first. */
  chapters: [Chapter, ...Chapter[]];
  /** The newest request in its files that another session owns. */
  inherited: { from: string; at: number } | null;
}

export interface StorySources {
  sessionId: string;
  journals: readonly (readonly [ThreadId, Journal])[];
  table: RequestTable;
  price: Pricer;
}

export function storyOf(sources: StorySources): Story {
  const teller = new Teller(sources);
  // Where two files hold one thread, the longer one tells it. A backup then adds nothing, and a sequel its own steps.
  const journals = sources.journals.toSorted(
    ([a, first], [b, second]) =>
      Number(a !== null) - Number(b !== null) || second.entries.length - first.entries.length,
  );
  const chapters = new Map<ThreadId, Chapter>();
  for (const [thread, journal] of journals) {
    const chapter = teller.tell(thread, journal);
    const known = chapters.get(thread);
    chapters.set(thread, known ? joined(known, chapter) : chapter);
  }
  const subagents = [...chapters.values()].filter(({ thread }) => thread !== null);
  return { chapters: [chapters.get(null) ?? emptyChapter(null), ...subagents], inherited: teller.inherited };
}

/** A session whose transcript is gone. The history has its requests, but not which sub-agent made each. */
export function storyInHistory(sessionId: string, table: RequestTable, price: Pricer): Story {
  const [main, subagents] = [emptyChapter(null), emptyChapter('sub-agents')];
  for (const row of table.rowsOf(sessionId).sort((a, b) => table.timeOf(a) - table.timeOf(b))) {
    const request = table.get(row);
    const chapter = table.isSubagents(row) ? subagents : main;
    const step = newStep(request, price(request), chapter.steps.length + 1);
    chapter.steps.push(step);
    chapter.requests.push(step);
  }
  return { chapters: subagents.steps.length > 0 ? [main, subagents] : [main], inherited: null };
}

function joined(known: Chapter, other: Chapter): Chapter {
  const requests = known.requests.concat(other.requests).sort((a, b) => a.request.at - b.request.at);
  if (other.steps.length === 0) return { ...known, requests };
  const told = new Set(known.calls.map(({ id }) => id));
  return {
    thread: known.thread,
    requests,
    steps: known.steps.concat(other.steps).sort((a, b) => a.request.at - b.request.at),
    calls: known.calls.concat(other.calls.filter(({ id }) => !told.has(id))).sort((a, b) => a.at - b.at),
    compactions: known.compactions.concat(other.compactions).sort((a, b) => a.at - b.at),
  };
}

function emptyChapter(thread: ThreadId): Chapter {
  return { thread, requests: [], steps: [], calls: [], compactions: [] };
}

function newStep(request: BookedRequest, costUsd: number | null, turn: number): Step {
  const contextTokens = promptTokens(request);
  return {
    request,
    costUsd,
    turn,
    contextTokens,
    stopReason: null,
    cutOff: false,
    cachedForAnHour: request.cacheWrite1h > 0,
    previous: null,
    results: [],
    calls: [],
  };
}

class Teller {
  inherited: Story['inherited'] = null;
  /** Every row met so far, with its step if it is one. */
  private readonly met = new Map<number, Step | null>();

  constructor(private readonly sources: StorySources) {}

  tell(thread: ThreadId, journal: Journal): Chapter {
    const chapter = emptyChapter(thread);
    // A copied step is no part of the chapter, but the first of its own does carry on from one.
    let previous: Step | null = null;
    let results: Call[] = [];
    let isCopied = false;
    for (const entry of journal.entries) {
      if (entry.type === 'request') {
        const isNew = entry.row >= 0 && !this.met.has(entry.row);
        const step = isNew ? this.take(entry, chapter) : this.met.get(entry.row);
        if (!entry.reply || !step) continue;
        isCopied = step.request.sessionId !== this.sources.sessionId;
        step.stopReason = entry.reply.stopReason ?? step.stopReason;
        step.cutOff ||= entry.reply.cutOff;
        if (!isNew) continue;
        step.contextTokens = entry.reply.contextTokens || step.contextTokens;
        if (writtenTokens(step.request) === 0) step.cachedForAnHour = previous?.cachedForAnHour ?? false;
        step.previous = previous;
        step.results = sized(results, step);
        previous = step;
        results = [];
      } else if (entry.type === 'compaction') {
        if (chapter.steps.length > 0) chapter.compactions.push(entry.compaction);
        previous = null;
        results = [];
      } else if (!isCopied && entry.type === 'call') {
        chapter.calls.push(entry.call);
        previous?.calls.push(entry.call);
      } else if (!isCopied) {
        results.push(entry.call);
      }
    }
    return chapter;
  }

  private take({ row, turn, reply }: RequestEntry, chapter: Chapter): Step | null {
    const { table, price, sessionId } = this.sources;
    const request = table.get(row);
    const step = reply && newStep(request, price(request), turn);
    if (request.sessionId === sessionId) {
      chapter.requests.push(step ?? { request, costUsd: price(request) });
      if (step) chapter.steps.push(step);
    } else if (request.at > (this.inherited?.at ?? 0)) {
      this.inherited = { from: request.sessionId, at: request.at };
    }
    this.met.set(row, step);
    return step;
  }
}

/** A length only hints at a count of tokens. Where the context grew by about as much, its growth is the count. */
function sized(calls: readonly Call[], { previous, contextTokens }: Step): Step['results'] {
  const estimate = calls.reduce((sum, call) => sum + call.tokens, 0);
  const growth = previous ? contextTokens - previous.contextTokens - previous.request.output : 0;
  const media = calls.filter(({ hasMedia }) => hasMedia).length;
  if (media > 0 && growth > estimate) {
    return calls.map((call) => ({
      call,
      tokens: call.tokens + (call.hasMedia ? Math.round((growth - estimate) / media) : 0),
    }));
  }
  const scale = estimate > 0 && growth >= estimate / 2 && growth <= estimate * 2 ? growth / estimate : 1;
  return calls.map((call) => ({ call, tokens: Math.round(call.tokens * scale) }));
}

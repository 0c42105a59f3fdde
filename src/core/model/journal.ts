import { fingerprintOf } from '../usage/hasher';
import type { Reply, ThreadEvent, ToolCall } from './events';
import { looksUp } from './lookups';
import { oneLine } from './text';

const ERROR_LENGTH = 120;

/** A tool call and what came of it. */
export interface Call extends ToolCall {
  at: number;
  /** 0 until it ends. */
  endedAt: number;
  turn: number;
  outcome: 'pending' | 'done' | 'failed' | 'declined';
  /** The result's size, as estimated from its length. */
  tokens: number;
  /** The result holds pictures or documents, whose length says little about their tokens. */
  hasMedia: boolean;
  looksUp: boolean;
  /** For a read or a failure: equal when the content was. Null if the agent said that nothing had changed. */
  digest: number | null;
  error: string | null;
}

/** One sighting of a request. `row` is its row in the request table, or -1 while it has none. */
export interface RequestEntry {
  type: 'request';
  row: number;
  turn: number;
  /** Null for a request on the side, such as a compaction, which is no step of the conversation. */
  reply: Reply | null;
}

export interface Compaction {
  at: number;
  trigger: 'auto' | 'manual';
  tokensBefore: number | null;
}

export type JournalEntry =
  RequestEntry | { type: 'call' | 'result'; call: Call } | { type: 'compaction'; compaction: Compaction };

/** What happened in one thread, in the file's order. A `Thread` is where it stands now; this is how it got there. */
export class Journal {
  readonly entries: JournalEntry[] = [];
  private readonly calls = new Map<string, Call>();
  private turn = 0;

  /** `events` are those that came with the request, and say whether it is a reply. */
  recordRequest(events: readonly ThreadEvent[]): RequestEntry {
    const { reply = null, firstCallId } = events.find((event) => event.type === 'answered') ?? {};
    const entry: RequestEntry = { type: 'request', row: -1, turn: Math.max(this.turn, 1), reply };
    const firstCall = this.calls.get(firstCallId ?? '');
    const before =
      firstCall && this.entries.findLastIndex((other) => other.type === 'call' && other.call === firstCall);
    this.entries.splice(before ?? this.entries.length, 0, entry);
    return entry;
  }

  record(event: ThreadEvent, at: number): void {
    if (event.type === 'prompted' && event.text !== null) this.turn += 1;
    if (event.type === 'tool-called' || event.type === 'call-recalled') {
      const known = this.calls.get(event.call.id);
      if (!known) this.called(event.call, at);
      else if (event.type === 'call-recalled') Object.assign(known, event.call, { looksUp: looksUp(event.call) });
    }
    if (event.type === 'tool-ended') this.ended(event, at);
    if (event.type === 'compacted') {
      this.entries.push({ type: 'compaction', compaction: { at, trigger: event.trigger, tokensBefore: event.tokens } });
    }
  }

  private called(made: ToolCall, at: number): void {
    const { id, name, kind, target, path, fingerprint, change } = made;
    // With a spread, V8 would keep each call as a hash table, five times the size.
    const call: Call = {
      id,
      name,
      kind,
      target,
      path,
      fingerprint,
      change,
      at,
      turn: Math.max(this.turn, 1),
      endedAt: 0,
      outcome: 'pending',
      tokens: 0,
      hasMedia: false,
      looksUp: looksUp(made),
      digest: null,
      error: null,
    };
    this.calls.set(call.id, call);
    this.entries.push({ type: 'call', call });
  }

  private ended({ callId, outcome, result }: ThreadEvent & { type: 'tool-ended' }, at: number): void {
    const call = this.calls.get(callId);
    if (call?.outcome !== 'pending') return;
    call.endedAt = at;
    call.outcome = result.declined ? 'declined' : outcome === 'failed' ? 'failed' : 'done';
    call.tokens = result.tokens;
    call.hasMedia = result.hasMedia;
    call.change = result.change ?? call.change;
    if (call.outcome === 'failed') {
      call.error = oneLine(result.content, ERROR_LENGTH);
      // The same error comes with other times, ports and pids.
      call.digest = fingerprintOf(result.content?.replace(/\d+/g, '') ?? '');
    } else if (call.kind === 'read' && result.content !== null) {
      call.digest = fingerprintOf(result.content);
    }
    this.entries.push({ type: 'result', call });
  }
}

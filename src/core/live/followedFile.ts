import { statSync, type Stats } from 'node:fs';
import { causeOf, isMissing } from '../io/errors';
import { isCurrent, newCheckpoint, type LineSink, type LineTail } from '../io/lineTail';
import { loadJson } from '../io/loadJson';
import type { ThreadId } from '../model/events';
import { Journal, type RequestEntry } from '../model/journal';
import { parseObject, type JsonObject } from '../model/json';
import { EMPTY_THREAD, reduce, type Thread } from '../model/thread';
import type { Decoder, Provider } from '../providers/provider';
import type { Request } from '../usage/request';
import { originOf, type RequestTable } from '../usage/requestTable';
import type { CatalogFile } from '../io/catalog';

/** One read's share, so that a large file never keeps a small append waiting. */
const SLICE_BYTES = 512 * 1024;
const MOST_SKIP_REASONS = 20;
/** A file is made by its first prompt, so a reply that is older than the file by more than this was copied in. */
const WRITE_DELAY = 1000;

/** A file's state as of the last time that it was read to its end. */
export interface FileState {
  threads: ReadonlyMap<ThreadId, Thread>;
  journals: ReadonlyMap<ThreadId, Journal>;
  /** True if its first request is older than the file, and yet bears no mark of being a copy. */
  mayBeCopy: boolean;
}

/** One pass over a file, from its first byte. */
class Pass {
  readonly threads = new Map<ThreadId, Thread>();
  readonly journals = new Map<ThreadId, Journal>();
  readonly skipped = new Map<string, number>();
  unbooked: [Request, RequestEntry][] = [];
  firstRequest: Request | null = null;
  lastRequestAt = 0;

  constructor(private readonly decode: Decoder) {}

  take(line: JsonObject): void {
    const { thread, at, events, requests, problem } = this.decode(line);
    if (problem) this.skip(problem);
    if (events.length + requests.length === 0) return;
    const state = reduce(this.threads.get(thread) ?? EMPTY_THREAD, events, at);
    if (events.length > 0) this.threads.set(thread, state);

    const journal = this.journals.get(thread) ?? new Journal();
    this.journals.set(thread, journal);
    for (const [index, request] of requests.entries()) {
      this.unbooked.push([request, journal.recordRequest(index === 0 ? events : [])]);
      this.firstRequest ??= request;
      this.lastRequestAt = Math.max(this.lastRequestAt, request.at);
    }
    for (const event of events) journal.record(event, at ?? state.lastAt);
  }

  skip(reason: string): void {
    const key = this.skipped.has(reason) || this.skipped.size < MOST_SKIP_REASONS ? reason : 'other';
    this.skipped.set(key, (this.skipped.get(key) ?? 0) + 1);
  }
}

/** Keeps one file's state current: bytes to lines, lines to events, events to threads and booked requests. */
export class FollowedFile implements LineSink {
  private readonly checkpoint = newCheckpoint();
  private pass: Pass;
  state: FileState | null = null;
  unreadable: string | null = null;

  constructor(
    readonly file: CatalogFile,
    private readonly provider: Provider,
    private readonly table: RequestTable,
  ) {
    this.pass = new Pass(provider.createDecoder(file));
  }

  get skippedLines(): ReadonlyMap<string, number> {
    return this.pass.skipped;
  }

  /** A cheap look, for the sweep that makes up for lost file events. */
  hasChanged(): boolean {
    try {
      return this.unreadable !== null || !isCurrent(this.checkpoint, statSync(this.file.path));
    } catch {
      return true;
    }
  }

  /** Reads a slice of what is new. */
  read(tail: LineTail): 'caught-up' | 'more' | 'missing' {
    try {
      const stats =
        this.file.format === 'lines'
          ? tail.read(this.file.path, this.checkpoint, this, SLICE_BYTES)
          : this.readDocument();
      if (!stats) return 'more';
      this.unreadable = null;
      this.commit(stats);
    } catch (error) {
      this.state ??= { threads: new Map(), journals: new Map(), mayBeCopy: false };
      if (isMissing(error)) return 'missing';
      this.unreadable = causeOf(error);
      // What came before the damage still counts.
      if (this.pass.unbooked.length > 0) this.commit({ birthtimeMs: 0, mtimeMs: this.pass.lastRequestAt });
    }
    return 'caught-up';
  }

  restart(): void {
    this.pass = new Pass(this.provider.createDecoder(this.file));
  }

  line(bytes: Buffer, start: number, end: number): void {
    if (!this.lastLine(bytes, start, end)) this.pass.skip('not a JSON object');
  }

  lastLine(bytes: Buffer, start: number, end: number): boolean {
    const line = parseObject(bytes.toString('utf8', start, end));
    if (line) this.pass.take(line);
    return line !== null;
  }

  skip(reason: string): void {
    this.pass.skip(reason);
  }

  private readDocument(): Stats {
    const stats = statSync(this.file.path);
    const loaded = loadJson(this.file.path);
    if (loaded.kind === 'broken') throw new Error(loaded.why);
    Object.assign(this.checkpoint, { size: stats.size, modifiedAt: stats.mtimeMs, inode: stats.ino });
    this.restart();
    if (loaded.kind === 'ok') this.pass.take(loaded.value);
    return stats;
  }

  private commit(stats: Pick<Stats, 'birthtimeMs' | 'mtimeMs'>): void {
    const { pass, table } = this;
    const { sessionId } = this.file;
    if (pass.unbooked.length > 0) table.dateSession(sessionId, originOf(stats, pass.lastRequestAt));
    for (const [request, entry] of pass.unbooked) entry.row = table.book(request, sessionId, stats.mtimeMs);
    pass.unbooked = [];
    const first = pass.firstRequest;
    const mayBeCopy =
      first !== null && first.madeBy === null && (stats.birthtimeMs || Infinity) > first.at + WRITE_DELAY;
    this.state = { threads: new Map(pass.threads), journals: pass.journals, mayBeCopy };
  }
}

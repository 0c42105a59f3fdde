import type { CatalogFile } from '../io/catalog';
import { causeOf, isMissing } from '../io/errors';
import { isWholeLine, LineTail, newCheckpoint, type LineSink } from '../io/lineTail';
import type { ReadAhead } from '../io/readAhead';
import { Repositories } from '../io/repositories';
import type { Problem } from '../model/snapshot';
import type { Provider, UsageReader, UsageSink } from '../providers/provider';
import type { Request } from '../usage/request';
import { originOf, RequestTable } from '../usage/requestTable';
import { Ledger, titled, type FileRecord, type LedgerData } from './ledger';

export const SLICE_BYTES = 16 * 2 ** 20;
/** A smaller file is read again in no time, and its memo would only slow every load of the ledger. */
const WORTH_A_MEMO = 4 * 2 ** 20;
const BYTES_PER_REQUEST = 8192;
const MOST_EXPECTED = 250_000;
/** The slots of `ScanPlan.counters`. */
export const Counter = { nextJob: 0, kibRead: 1 } as const;

export interface ScanJob {
  file: CatalogFile;
  /** Relative to the root. */
  path: string;
  modifiedAt: number;
  unreadBytes: number;
  /** Whether this file says which project the session belongs to. */
  placesSession: boolean;
  known: FileRecord | undefined;
}

/** The files to read under one root. Any number of threads can work through the same plan. */
export interface ScanPlan {
  providerId: string;
  jobs: ScanJob[];
  unreadBytes: number;
  counters: Int32Array;
}

export interface ScanResult {
  found: LedgerData;
  problems: Problem[];
}

/** Takes jobs until none is left. `onProgress` is called after each slice of a file. */
export function scan(provider: Provider, plan: ScanPlan, onProgress?: () => void, ahead?: ReadAhead): ScanResult {
  const { jobs, unreadBytes, counters } = plan;
  const expectedRequests = Math.min(Math.floor(unreadBytes / BYTES_PER_REQUEST), MOST_EXPECTED);
  const scanner = new Scanner(provider, new Ledger(new RequestTable(expectedRequests)), ahead);
  const problems: Problem[] = [];
  const nextJob = () => jobs[Atomics.add(counters, Counter.nextJob, 1)];
  const onSlice = (bytes: number) => {
    Atomics.add(counters, Counter.kibRead, bytes / 1024);
    onProgress?.();
  };
  for (let job = nextJob(); job; job = nextJob()) {
    try {
      scanner.scanFile(job, onSlice);
    } catch (error) {
      if (!isMissing(error)) problems.push({ path: job.file.path, message: causeOf(error) });
    }
  }
  return { found: scanner.ledger.toData(), problems };
}

/** Books one file after another. One object serves them all, so that the hot calls keep their compiled code. */
class Scanner implements LineSink, UsageSink {
  wantsLocation = false;
  private readonly reader: UsageReader;
  private readonly tail = new LineTail();
  private readonly repositories = new Repositories();
  private job: ScanJob | null = null;
  private sessionId = '';
  private modifiedAt = NaN;
  private lastRequestAt = NaN;
  private skippedLines = 0;
  /** Requests that another session holds for now. This file's claim is dated only at its end, and may then win. */
  private contested: Request[] = [];

  constructor(
    provider: Provider,
    readonly ledger: Ledger,
    private readonly ahead?: ReadAhead,
  ) {
    this.reader = provider.createUsageReader(this);
  }

  scanFile(job: ScanJob, onSlice: (bytes: number) => void): void {
    const { table } = this.ledger;
    const known = this.begin(job, job.known?.memo) ? job.known : undefined;
    const record: FileRecord = Object.assign(newCheckpoint(), { path: job.path, skippedLines: 0 }, known);
    this.skippedLines = record.skippedLines;
    let stats = null;
    while (!stats) {
      const from = record.offset;
      const { path } = job.file;
      stats = this.ahead?.has(path) ? this.ahead.read(record, this) : this.tail.read(path, record, this, SLICE_BYTES);
      onSlice(Math.max(0, record.offset - from));
    }
    if (this.lastRequestAt >= 0) table.dateSession(this.sessionId, originOf(stats, this.lastRequestAt));
    for (const request of this.contested) table.book(request, this.sessionId, job.modifiedAt);
    record.skippedLines = this.skippedLines;
    record.memo = record.offset > WORTH_A_MEMO ? this.reader.memo?.() : undefined;
    this.ledger.files.set(job.path, record);
  }

  restart(): void {
    if (this.job) this.begin(this.job);
  }

  line(bytes: Buffer, start: number, end: number): void {
    if (!this.reader.read(bytes, start, end)) this.skippedLines += 1;
  }

  lastLine(bytes: Buffer, start: number, end: number): boolean {
    // The reader passes over other lines unchecked, and one that is half written may end in a brace.
    return isWholeLine(bytes, start, end) && this.reader.read(bytes, start, end);
  }

  skip(): void {
    this.skippedLines += 1;
  }

  request(request: Request): void {
    const { table } = this.ledger;
    const row = table.book(request, this.sessionId, this.modifiedAt);
    if (row >= 0 && request.madeBy === null && table.ownerOf(row) !== this.sessionId) this.contested.push(request);
    this.lastRequestAt = Math.max(this.lastRequestAt, request.at);
  }

  located(cwd: string): void {
    this.wantsLocation = false;
    const project = this.repositories.projectOf(cwd);
    this.ledger.describe({ id: this.sessionId, project, cwd: cwd === project ? undefined : cwd });
  }

  titled(by: 'user' | 'agent', title: string | null): void {
    this.ledger.describe(titled(this.sessionId, by, title));
  }

  private begin(job: ScanJob, memo?: unknown): boolean {
    this.job = job;
    this.sessionId = job.file.sessionId;
    this.modifiedAt = job.modifiedAt;
    this.wantsLocation = job.placesSession;
    this.lastRequestAt = -1;
    this.skippedLines = 0;
    this.contested = [];
    return this.reader.begin(job.file, memo);
  }
}

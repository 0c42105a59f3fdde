import { join } from 'node:path';
import { causeOf, isMissing } from '../io/errors';
import { LineTail, newCheckpoint, type LineSink } from '../io/lineTail';
import { Repositories } from '../io/repositories';
import type { Problem } from '../model/snapshot';
import type { Provider, SessionFile, UsageReader, UsageSink } from '../providers/provider';
import type { Request } from '../usage/request';
import { originOf, RequestTable } from '../usage/requestTable';
import { Ledger, type FileRecord, type LedgerData, type SessionRecord } from './ledger';

const SLICE_BYTES = 16 * 2 ** 20;
const LONGEST_TITLE = 100;
/** The slots of `ScanPlan.counters`. */
export const Counter = { nextJob: 0, kibRead: 1 } as const;

export interface ScanJob extends SessionFile {
  sessionId: string;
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
  root: string;
  jobs: ScanJob[];
  counters: Int32Array;
}

export interface ScanResult {
  found: LedgerData;
  problems: Problem[];
}

/** Takes jobs until none is left. `onProgress` is called after each slice of a file. */
export function scan(provider: Provider, { root, jobs, counters }: ScanPlan, onProgress?: () => void): ScanResult {
  const [ledger, tail, repositories] = [new Ledger(), new LineTail(), new Repositories()];
  const reader = provider.createUsageReader();
  const problems: Problem[] = [];
  const nextJob = () => jobs[Atomics.add(counters, Counter.nextJob, 1)];

  for (let job = nextJob(); job; job = nextJob()) {
    const path = join(root, job.path);
    const file = new FileScan(reader, job);
    try {
      let stats = null;
      while (!stats) {
        const from = file.record.offset;
        stats = tail.read(path, file.record, file, SLICE_BYTES);
        Atomics.add(counters, Counter.kibRead, Math.max(0, file.record.offset - from) / 1024);
        onProgress?.();
      }
      if (file.table.size > 0) ledger.table.dateSession(job.sessionId, originOf(stats, file.lastRequestAt));
      ledger.table.merge(file.table.toData());
      ledger.describe({ ...file.session, project: file.cwd && repositories.projectOf(file.cwd) });
      ledger.files.set(job.path, file.record);
    } catch (error) {
      if (!isMissing(error)) problems.push({ path, message: causeOf(error) });
    }
  }
  return { found: ledger.toData(), problems };
}

/** What one file adds. It is kept apart until the file's end, which dates the file's claim to its requests. */
class FileScan implements LineSink, UsageSink {
  readonly table = new RequestTable();
  readonly session: SessionRecord;
  readonly record: FileRecord;
  cwd: string | undefined;
  lastRequestAt = 0;
  lastLine: LineSink['lastLine'];

  constructor(
    private readonly reader: UsageReader,
    private readonly job: ScanJob,
  ) {
    const resumed = reader.resumes(job) ? job.known : undefined;
    this.record = { ...newCheckpoint(), path: job.path, skippedLines: 0, ...resumed };
    this.session = { id: job.sessionId };
    this.lastLine = reader.open(job, this);
  }

  restart(): void {
    this.record.skippedLines = 0;
    this.lastLine = this.reader.open(this.job, this);
  }

  line(bytes: Buffer, start: number, end: number): void {
    if (!this.lastLine(bytes, start, end)) this.record.skippedLines += 1;
  }

  tooLong(): void {
    this.record.skippedLines += 1;
  }

  request(request: Request): void {
    this.lastRequestAt = Math.max(this.lastRequestAt, request.at);
    this.table.book(request, this.job.sessionId, this.job.modifiedAt);
  }

  located(cwd: string): void {
    if (this.job.placesSession) this.cwd ??= cwd;
  }

  titled(by: 'user' | 'agent', title: string | null): void {
    if (title) this.session[by === 'user' ? 'userTitle' : 'agentTitle'] = title.slice(0, LONGEST_TITLE);
  }
}

import { ReadAhead, type ReadAheadTask } from '../io/readAhead';
import type { Provider } from '../providers/provider';
import { Counter, scan, SLICE_BYTES, type ScanJob, type ScanPlan, type ScanResult } from './scan';

/** How to have other threads take part in a scan. */
export interface Helpers {
  /** The most that can scan beside this one. */
  most: number;
  /** What a thread must have to read, to repay its start. */
  bytesEach: number;
  scan(plan: ScanPlan): Promise<ScanResult>;
  /** For when none scans. */
  read?: (task: ReadAheadTask) => void;
}

export interface ScanOptions {
  helpers?: Helpers;
  onProgress?: (bytesRead: number, bytesToRead: number) => void;
}

/** Works through the jobs with as many threads as pay, and returns what each found. */
export async function shareScan(
  provider: Provider,
  jobs: ScanJob[],
  { helpers, onProgress }: ScanOptions,
): Promise<ScanResult[]> {
  const bytes = bytesIn(jobs);
  const counters = new Int32Array(new SharedArrayBuffer(8));
  const plan = { providerId: provider.id, jobs, unreadBytes: bytes, counters };
  const others = helpers ? startScanning(plan, helpers) : [];
  const ahead = helpers && others.length === 0 ? startReading(jobs, helpers) : undefined;
  const report = () => onProgress?.(Math.min(bytes, Atomics.load(counters, Counter.kibRead) * 1024), bytes);
  return [scan(provider, plan, report, ahead), ...(await Promise.all(others))];
}

function startScanning(plan: ScanPlan, helpers: Helpers): Promise<ScanResult>[] {
  const largest = plan.jobs.reduce((most, job) => Math.max(most, job.unreadBytes), helpers.bytesEach);
  const count = Math.min(helpers.most, Math.floor((plan.unreadBytes - largest) / helpers.bytesEach));
  // Largest first lets threads finish together. Alone, a mix of files from the start saves V8 from compiling twice.
  if (count > 0) plan.jobs.sort((a, b) => b.unreadBytes - a.unreadBytes);
  return Array.from({ length: count }, () => helpers.scan(plan));
}

function startReading(jobs: readonly ScanJob[], helpers: Helpers): ReadAhead | undefined {
  // The first files stay with this thread: the other has yet to start, and V8's compiler has the spare core meanwhile.
  let reached = 0;
  const later = jobs.filter((job) => (reached += job.unreadBytes) > helpers.bytesEach && !job.known);
  if (!helpers.read || bytesIn(later) < helpers.bytesEach) return undefined;
  const ahead = new ReadAhead(
    later.map(({ file }) => file.path),
    SLICE_BYTES,
  );
  helpers.read(ahead.task);
  return ahead;
}

function bytesIn(jobs: readonly ScanJob[]): number {
  return jobs.reduce((sum, job) => sum + job.unreadBytes, 0);
}

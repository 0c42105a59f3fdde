import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ReadAheadTask } from '../io/readAhead';
import type { Root } from '../roots';
import type { LedgerData } from './ledger';
import type { ScanPlan, ScanResult } from './scan';

export interface HistoryUpdate {
  ledgers: (Omit<LedgerData, 'files'> & { agent: string })[];
  warnings: string[];
}

/** For each root, the edition of its ledger that the asker has. Only what that lacks is sent. */
type Editions = (string | null)[];

export interface ThreadUpdate extends HistoryUpdate {
  editions: Editions;
}

/** Brings every root's ledger up to date. It may leave out what it has given before. */
export type HistorySource = (onProgress: (fraction: number) => void) => Promise<HistoryUpdate>;

export type HistoryTask =
  | { type: 'scan'; plan: ScanPlan }
  | { type: 'update'; home: string; roots: (Omit<Root, 'provider'> & { providerId: string })[]; editions: Editions };

export type HistoryMessage<Result> = { progress: number } | { result: Result };

/** `assets` is the folder of the built files. */
export function scanOnThread(assets: string, plan: ScanPlan): Promise<ScanResult> {
  return run(assets, { type: 'scan', plan });
}

/** Nothing waits for this thread to end, and a scan that it fails reads the files itself. */
export function readOnThread(assets: string, task: ReadAheadTask): void {
  new Worker(join(assets, 'readAheadWorker.cjs'), { workerData: task }).on('error', () => undefined).unref();
}

/**
 * Live cards never wait for a scan, however long: it has a thread of its own. Windows take turns, so that the second
 * finds the first one's work stored.
 */
export function historyOnThread(assets: string, home: string, roots: readonly Root[]): HistorySource {
  const named = roots.map(({ provider, ...root }) => ({ ...root, providerId: provider.id }));
  let editions: Editions = [];
  return async (onProgress) => {
    const { inTurn } = await import('../io/lock');
    const update = await inTurn(home, 'history', () =>
      run<ThreadUpdate>(assets, { type: 'update', home, roots: named, editions }, onProgress),
    );
    editions = update.editions;
    return update;
  };
}

function run<Result>(assets: string, task: HistoryTask, onProgress?: (fraction: number) => void): Promise<Result> {
  return new Promise((resolve, reject) => {
    // A scan's garbage is all short-lived, and a small nursery keeps its memory down.
    new Worker(join(assets, 'historyWorker.cjs'), { workerData: task, resourceLimits: { maxYoungGenerationSizeMb: 6 } })
      .on('message', (message: HistoryMessage<Result>) =>
        'result' in message ? resolve(message.result) : onProgress?.(message.progress),
      )
      .on('error', reject)
      .on('exit', () => reject(new Error('the history’s thread ended early')));
  });
}

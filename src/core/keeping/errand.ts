import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { EngineSetup } from '../engineThread';
import type { Search } from '../launch/findProgram';

export type Change = { type: 'archive' | 'unarchive' | 'delete' } | { type: 'rename'; title: string };

/** What a change would touch. */
export interface Belongings {
  paths: string[];
  bytes: number;
}

/** One change to several sessions. With `preview`, it is only checked. */
export interface Errand {
  change: Change;
  keys: readonly string[];
  preview: boolean;
  /** How to find each agent's program, by provider id. */
  searches: Record<string, Search>;
}

/** One session's failure does not stop the others. */
export type Outcome = { key: string } & ({ failure: string } | ({ failure: null } & Belongings));

/** A thread of its own starts from what is on disk now, and copying a large session keeps nothing else waiting. */
export async function runErrand(assets: string, setup: EngineSetup, errand: Errand): Promise<Outcome[]> {
  const worker = new Worker(join(assets, 'keeperWorker.cjs'), { workerData: { setup, errand } });
  const [outcomes] = (await once(worker, 'message')) as [Outcome[]];
  return outcomes;
}

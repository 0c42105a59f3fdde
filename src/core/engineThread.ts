import { Worker } from 'node:worker_threads';
import { MINUTE } from '../format';
import type { Snapshot } from './model/snapshot';
import type { Environment } from './providers/provider';
import { applyChanges, type SnapshotChanges } from './wire';

const FIRST_RETRY = 250;

export interface EngineSetup {
  env: Environment;
  home: string;
  extraRoots: Record<string, string[]>;
}

export interface EngineListener {
  snapshot(snapshot: Snapshot): void;
  /** The thread has died, and will be started again. */
  crashed(error: Error): void;
}

/** Runs the engine on a thread of its own, and keeps it running. */
export class EngineThread {
  private worker: Worker | null = null;
  private retryTimer?: NodeJS.Timeout;
  private retryDelay = FIRST_RETRY;

  constructor(
    private readonly script: string,
    private readonly setup: EngineSetup,
    private readonly listener: EngineListener,
  ) {
    this.start();
  }

  refresh(): void {
    if (this.worker) this.worker.postMessage('refresh');
    else this.start();
  }

  dispose(): void {
    clearTimeout(this.retryTimer);
    void this.worker?.terminate();
    this.worker = null;
  }

  private start(): void {
    clearTimeout(this.retryTimer);
    const worker = new Worker(this.script, { workerData: this.setup });
    const startedAt = performance.now();
    let snapshot: Snapshot | null = null;
    let cause = new Error('the engine’s thread ended');
    this.worker = worker;

    worker.on('message', (changes: SnapshotChanges) => {
      snapshot = applyChanges(snapshot, changes);
      if (this.worker === worker) this.listener.snapshot(snapshot);
    });
    worker.on('error', (error) => (cause = error));
    worker.on('exit', () => {
      if (this.worker !== worker) return;
      this.worker = null;
      if (performance.now() - startedAt > MINUTE) this.retryDelay = FIRST_RETRY;
      this.retryTimer = setTimeout(() => this.start(), this.retryDelay);
      this.retryDelay = Math.min(this.retryDelay * 2, MINUTE);
      this.listener.crashed(cause);
    });
  }
}

import { Worker } from 'node:worker_threads';
import { MINUTE } from '../format';
import type { Answer, Question } from '../protocol';
import type { GuestNews } from './guests/report';
import type { Snapshot } from './model/snapshot';
import type { Environment } from './providers/provider';
import { applyChanges, type FromEngine, type ToEngine } from './wire';

const FIRST_RETRY = 250;
/** Room for half a million tool calls. With a higher limit, V8 lets garbage grow to four times what is in use. */
const HEAP = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 1024 };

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
  /** Kept here, so that a new thread can be asked and told them again. */
  private readonly questions = new Map<number, { question: Question; reply(answer: Answer): void }>();
  private readonly guests = new Map<string, GuestNews>();
  private lastTicket = 0;

  constructor(
    private readonly script: string,
    private setup: EngineSetup,
    private readonly listener: EngineListener,
  ) {
    this.start();
  }

  refresh(): void {
    if (this.worker) this.send('refresh');
    else this.start();
  }

  restart(setup: EngineSetup): void {
    this.dispose();
    this.setup = setup;
    this.start();
  }

  /** Returns the way to stop asking. */
  ask(question: Question, reply: (answer: Answer) => void): () => void {
    const ticket = ++this.lastTicket;
    this.questions.set(ticket, { question, reply });
    this.send({ ticket, question });
    return () => this.withdraw(ticket);
  }

  tell(news: GuestNews): void {
    this.guests.set(news.guest, news);
    this.send(news);
  }

  dispose(): void {
    clearTimeout(this.retryTimer);
    void this.worker?.terminate();
    this.worker = null;
  }

  private send(message: ToEngine): void {
    this.worker?.postMessage(message);
  }

  private withdraw(ticket: number): void {
    if (this.questions.delete(ticket)) this.send({ ticket, question: null });
  }

  private start(): void {
    clearTimeout(this.retryTimer);
    const worker = new Worker(this.script, { workerData: this.setup, resourceLimits: HEAP });
    const startedAt = performance.now();
    let snapshot: Snapshot | null = null;
    let cause = new Error('the engine’s thread ended');
    this.worker = worker;
    for (const news of this.guests.values()) this.send(news);
    for (const [ticket, { question }] of this.questions) this.send({ ticket, question });

    worker.on('message', (message: FromEngine) => {
      if (this.worker !== worker) return;
      if ('changes' in message) return this.listener.snapshot((snapshot = applyChanges(snapshot, message.changes)));
      this.questions.get(message.ticket)?.reply(message.answer);
      if (message.answer.type === 'export') this.withdraw(message.ticket);
    });
    worker.on('error', (error: Error) => (cause = error));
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

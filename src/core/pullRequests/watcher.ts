import { MINUTE, SECOND } from '../../format';
import type { PullRequestAnswer } from './pullRequest';

const FIRST_PAUSE = 30 * SECOND;
const LONGEST_PAUSE = 15 * MINUTE;
const LONGEST_PAUSE_FOR_CHECKS = 2 * MINUTE;
const MOST_REMEMBERED = 100;

export interface Checkout {
  folder: string;
  branch: string;
}

interface Entry {
  folder: string;
  answer: PullRequestAnswer | null;
  pause: number;
  dueAt: number;
}

const keyOf = ({ folder, branch }: Checkout) => JSON.stringify([folder, branch]);

/** Asks about one checkout at a time, and less often for as long as its answer stays the same. */
export class PullRequestWatcher {
  /** Answers outlast being wanted, so that a session that works and rests in turn keeps its back-off. */
  private readonly entries = new Map<string, Entry>();
  private readonly stop = new AbortController();
  private wanted: Entry[] = [];
  private isAsking = false;
  private timer: NodeJS.Timeout | undefined;

  /** `ask` never rejects. */
  constructor(
    private readonly ask: (folder: string, signal: AbortSignal) => Promise<PullRequestAnswer>,
    private readonly onChange: () => void,
  ) {}

  /** Replaces the checkouts to keep fresh. Cheap enough to call on every snapshot. */
  watch(checkouts: readonly Checkout[]): void {
    this.wanted = checkouts.map((checkout) => {
      const entry = this.entries.get(keyOf(checkout)) ?? { folder: checkout.folder, answer: null, pause: 0, dueAt: 0 };
      this.entries.set(keyOf(checkout), entry);
      return entry;
    });
    for (const [key, entry] of this.entries)
      if (this.entries.size > MOST_REMEMBERED && !this.wanted.includes(entry)) this.entries.delete(key);
    this.schedule();
  }

  /** Null until the first answer. */
  answerFor(checkout: Checkout): PullRequestAnswer | null {
    return this.entries.get(keyOf(checkout))?.answer ?? null;
  }

  /** Asks again about one folder, or all, as soon as it is watched. */
  refresh(folder?: string): void {
    for (const entry of this.entries.values())
      if (folder === undefined || entry.folder === folder) Object.assign(entry, { pause: 0, dueAt: 0 });
    this.schedule();
  }

  dispose(): void {
    this.stop.abort();
    clearTimeout(this.timer);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    const [next] = this.wanted.toSorted((a, b) => a.dueAt - b.dueAt);
    if (!next || this.isAsking || this.stop.signal.aborted) return;
    this.timer = setTimeout(() => void this.update(next), Math.max(0, next.dueAt - performance.now()));
  }

  private async update(entry: Entry): Promise<void> {
    this.isAsking = true;
    entry.dueAt = Infinity;
    const answer = await this.ask(entry.folder, this.stop.signal);
    this.isAsking = false;
    if (this.stop.signal.aborted) return;

    const hasChanged = JSON.stringify(answer) !== JSON.stringify(entry.answer);
    // A failure's words can differ each time, and that is no reason to hurry.
    const isNews = hasChanged && answer.kind !== 'could-not-ask';
    const checksRun = answer.kind === 'found' && answer.pullRequest.checks === 'running';
    const longest = checksRun ? LONGEST_PAUSE_FOR_CHECKS : LONGEST_PAUSE;
    entry.pause = isNews ? FIRST_PAUSE : Math.min(longest, Math.max(FIRST_PAUSE, 2 * entry.pause));
    // A refresh that came meanwhile has made it due, and stands.
    entry.dueAt = Math.min(entry.dueAt, performance.now() + entry.pause);
    entry.answer = answer;
    this.schedule();
    if (hasChanged) this.onChange();
  }
}

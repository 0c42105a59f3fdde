import { HOUR, MINUTE } from '../../format';
import type { HistorySource, HistoryUpdate } from '../history/thread';
import { causeOf } from '../io/errors';

const UPDATE_EVERY = { busy: 5 * MINUTE, quiet: HOUR };

/** Runs updates of the usage history one at a time, and remembers how the last one went. */
export class HistoryKeeper {
  /** From 0 to 1 during a long scan. */
  progress: number | null = null;
  warnings: readonly string[] = [];
  private running: Promise<void> | null = null;
  private finishedAt = -Infinity;
  private updatedFor = '';

  constructor(
    private readonly source: HistorySource,
    private readonly absorb: (ledgers: HistoryUpdate['ledgers']) => void,
    private readonly onChange: () => void,
    /** Differs whenever the history may have something to add. */
    private readonly news: () => string,
  ) {}

  /** True once there has been an update, however it went. */
  get isIn(): boolean {
    return this.finishedAt > -Infinity;
  }

  get isDue(): boolean {
    const age = performance.now() - this.finishedAt;
    return age > UPDATE_EVERY.quiet || (age > UPDATE_EVERY.busy && this.news() !== this.updatedFor);
  }

  update(): Promise<void> {
    return (this.running ??= this.run());
  }

  private async run(): Promise<void> {
    const before = this.news();
    const { ledgers, warnings } = await this.source((fraction) => {
      this.progress = fraction;
      this.onChange();
    }).catch((error: unknown) => ({
      ledgers: [],
      warnings: [`the usage history could not be updated: ${causeOf(error)}`],
    }));
    this.running = this.progress = null;
    this.finishedAt = performance.now();
    this.warnings = warnings;
    const isComplete = warnings.length === 0 && this.news() === before;
    this.absorb(ledgers);
    this.updatedFor = isComplete ? this.news() : '';
    this.onChange();
  }
}

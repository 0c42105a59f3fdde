import { LineTail } from '../io/lineTail';
import type { FollowedFile } from './followedFile';

export const Urgency = { append: 0, waiting: 1, open: 2, background: 3 } as const;
export type Urgency = (typeof Urgency)[keyof typeof Urgency];

/** After this long, file events and messages get their turn. */
const TURN_MS = 8;

/** Reads files that have news, the most urgent first, a few milliseconds at a time. */
export class ReadQueue {
  private readonly lanes = Object.values(Urgency).map(() => new Set<FollowedFile>());
  private readonly tail = new LineTail();

  get isEmpty(): boolean {
    return this.lanes.every((lane) => lane.size === 0);
  }

  add(file: FollowedFile, urgency: Urgency): void {
    this.remove(file);
    this.lanes[urgency]?.add(file);
  }

  remove(file: FollowedFile): void {
    for (const lane of this.lanes) lane.delete(file);
  }

  takeTurn(onRead: (file: FollowedFile, outcome: 'caught-up' | 'missing') => void): void {
    const deadline = performance.now() + TURN_MS;
    do {
      const lane = this.lanes.find(({ size }) => size > 0);
      const [file] = lane ?? [];
      if (!lane || !file) return;
      const outcome = file.read(this.tail);
      if (outcome === 'more') {
        // So large an append is a rewrite, and real appends must not wait behind it.
        if (lane === this.lanes[Urgency.append]) this.add(file, Urgency.open);
      } else {
        lane.delete(file);
        onRead(file, outcome);
      }
    } while (performance.now() < deadline);
  }
}

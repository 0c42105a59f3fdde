import type { Item, Slice, Stretch } from '../../protocol/reader';
import { linesOf, type PageLine, type TranscriptPages } from '../io/transcriptPages';
import type { Narrator } from '../model/passage';
import { itemsOf } from './items';

/** A result is shown with its call, so it is not counted. */
export const SLICE_ITEMS = 200;
/** Live cards wait while a slice is read, so one ends here even with fewer items. */
const SLICE_BYTES = 8 * 2 ** 20;

export function sliceOf(transcript: TranscriptPages, narrate: Narrator, { side, offset }: Stretch): Slice {
  const reader = new SliceReader(transcript, narrate, false);
  if (side === 'before') return reader.before(offset ?? transcript.size, SLICE_ITEMS);
  if (side === 'after') return reader.after(offset, SLICE_ITEMS);
  const [earlier, later] = [reader.before(offset, SLICE_ITEMS / 2), reader.after(offset, SLICE_ITEMS / 2)];
  return { ...later, start: earlier.start, items: [...earlier.items, ...later.items] };
}

export class SliceReader {
  constructor(
    private readonly transcript: TranscriptPages,
    private readonly narrate: Narrator,
    private readonly whole: boolean,
  ) {}

  before(offset: number, wanted: number): Slice {
    const slice: Slice = { items: [], start: offset, end: offset, hasLater: offset < this.transcript.size };
    let count = 0;
    for (const page of this.transcript.before(offset)) {
      for (const line of linesOf(page).reverse()) {
        if (count >= wanted || offset - slice.start > SLICE_BYTES) return slice;
        if (this.isBeingWritten(line)) slice.end = line.offset;
        const items = this.isBeingWritten(line) ? [] : itemsOf(line, this.narrate, this.whole);
        slice.items.unshift(...items);
        slice.start = line.offset;
        count += shownIn(items);
      }
    }
    return { ...slice, start: 0 };
  }

  after(offset: number, wanted: number): Slice {
    const slice: Slice = { items: [], start: offset, end: offset, hasLater: false };
    let count = 0;
    for (const page of this.transcript.after(offset)) {
      for (const line of linesOf(page)) {
        if (this.isBeingWritten(line)) return slice;
        if (count >= wanted || slice.end - offset > SLICE_BYTES) return { ...slice, hasLater: true };
        const items = itemsOf(line, this.narrate, this.whole);
        slice.items.push(...items);
        slice.end = line.end;
        count += shownIn(items);
      }
    }
    return slice;
  }

  private isBeingWritten({ isEnded, value, end }: PageLine): boolean {
    return !isEnded && !value && end === this.transcript.size;
  }
}

function shownIn(items: readonly Item[]): number {
  return items.filter(({ kind }) => kind !== 'result').length;
}

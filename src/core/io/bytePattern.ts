const LONGEST = 96;

/** A short run of bytes to look for in a buffer, eight at a time and from both ends. */
export class BytePattern {
  length = 0;
  /** For a run of under eight bytes. */
  private firstFour = 0;
  private lastFour = 0;
  /** Doubles are the widest numbers that compare quickly. Bytes that spell NaN never match, which costs only time. */
  private first = NaN;
  private last = NaN;
  private second = NaN;
  private secondLast = NaN;
  private readonly middle = new Float64Array(LONGEST / 8);

  static of(text: string): BytePattern {
    const bytes = Buffer.from(text);
    const pattern = new BytePattern();
    pattern.remember(new DataView(bytes.buffer, bytes.byteOffset), 0, bytes.length);
    return pattern;
  }

  /** A run that is under four bytes, or too long, leaves a pattern that matches nothing. */
  remember(view: DataView, start: number, end: number): void {
    const length = end - start >= 4 && end - start <= LONGEST ? end - start : 0;
    this.length = length;
    if (length === 0) return;
    this.firstFour = view.getInt32(start, true);
    this.lastFour = view.getInt32(end - 4, true);
    if (length < 8) return;
    this.first = view.getFloat64(start, true);
    this.last = view.getFloat64(end - 8, true);
    if (length <= 16) return;
    this.second = view.getFloat64(start + 8, true);
    this.secondLast = view.getFloat64(end - 16, true);
    for (let offset = 16; offset < length - 16; offset += 8) {
      this.middle[offset >> 3] = view.getFloat64(start + offset, true);
    }
  }

  matches(view: DataView, start: number, end: number): boolean {
    return end - start === this.length && this.standsAt(view, start, end);
  }

  standsAt(view: DataView, start: number, limit: number): boolean {
    const { length } = this;
    const end = start + length;
    if (length === 0 || end > limit) return false;
    if (length < 8) {
      return view.getInt32(end - 4, true) === this.lastFour && view.getInt32(start, true) === this.firstFour;
    }
    if (view.getFloat64(end - 8, true) !== this.last || view.getFloat64(start, true) !== this.first) return false;
    if (length <= 16) return true;
    if (view.getFloat64(start + 8, true) !== this.second) return false;
    for (let offset = 16; offset < length - 16; offset += 8) {
      if (view.getFloat64(start + offset, true) !== this.middle[offset >> 3]) return false;
    }
    return view.getFloat64(end - 16, true) === this.secondLast;
  }
}

const LONGEST = 96;

/** A short run of bytes to look for in a buffer, eight at a time. */
export class BytePattern {
  length = 0;
  /** Doubles are the widest numbers that compare quickly. Bytes that spell NaN never match, which costs only time. */
  private readonly words = new Float64Array(LONGEST / 8);
  private firstWord = 0;
  private lastWord = 0;

  static of(text: string): BytePattern {
    const bytes = Buffer.from(text);
    const pattern = new BytePattern();
    pattern.remember(new DataView(bytes.buffer, bytes.byteOffset), 0, bytes.length);
    return pattern;
  }

  /** A run that is under four bytes, or too long, leaves a pattern that matches nothing. */
  remember(view: DataView, start: number, end: number): void {
    this.length = end - start >= 4 && end - start <= LONGEST ? end - start : 0;
    if (this.length === 0) return;
    this.firstWord = view.getInt32(start, true);
    this.lastWord = view.getInt32(end - 4, true);
    for (let offset = 4; offset + 4 < this.length; offset += 8) {
      this.words[offset >> 3] = view.getFloat64(Math.min(start + offset, end - 8), true);
    }
  }

  matches(view: DataView, start: number, end: number): boolean {
    return end - start === this.length && this.standsAt(view, start, end);
  }

  standsAt(view: DataView, start: number, limit: number): boolean {
    const { length } = this;
    const end = start + length;
    if (length === 0 || end > limit) return false;
    if (view.getInt32(end - 4, true) !== this.lastWord || view.getInt32(start, true) !== this.firstWord) return false;
    for (let offset = 4; offset + 4 < length; offset += 8) {
      if (view.getFloat64(Math.min(start + offset, end - 8), true) !== this.words[offset >> 3]) return false;
    }
    return true;
  }
}

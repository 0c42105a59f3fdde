/** A run of bytes to look for in a buffer, eight at a time. Its end is compared first, since that differs most often. */
export class BytePattern {
  length = 0;
  /**
   * Doubles are the widest numbers that compare quickly. Bytes that spell NaN never match, which costs only time.
   * A run of under eight bytes has a number for each.
   */
  private readonly words = [NaN];

  static of(text: string): BytePattern {
    const bytes = Buffer.from(text);
    return new BytePattern().remember(new DataView(bytes.buffer, bytes.byteOffset), 0, bytes.length);
  }

  remember(view: DataView, start: number, end: number): this {
    const { words } = this;
    const length = (this.length = end - start);
    if (length < 8) for (let index = 0; index < length; index++) words[index] = view.getUint8(start + index);
    else words[0] = view.getFloat64(end - 8, true);
    for (let at = start, index = 1; at < end - 8; at += 8) words[index++] = view.getFloat64(at, true);
    return this;
  }

  matches(view: DataView, start: number, end: number): boolean {
    return end - start === this.length && this.standsAt(view, start, end);
  }

  standsAt(view: DataView, start: number, limit: number): boolean {
    const { length, words } = this;
    const last = start + length - 8;
    if (last + 8 > limit) return false;
    if (length < 8) {
      for (let index = 0; index < length; index++) if (view.getUint8(start + index) !== words[index]) return false;
      return true;
    }
    if (view.getFloat64(last, true) !== words[0]) return false;
    let at = start;
    let index = 1;
    // A turn of the loop costs more than a comparison does.
    for (; at + 24 < last; at += 32, index += 4) {
      if (view.getFloat64(at, true) !== words[index] || view.getFloat64(at + 8, true) !== words[index + 1])
        return false;
      if (view.getFloat64(at + 16, true) !== words[index + 2]) return false;
      if (view.getFloat64(at + 24, true) !== words[index + 3]) return false;
    }
    for (; at < last; at += 8) if (view.getFloat64(at, true) !== words[index++]) return false;
    return true;
  }
}

/** A 64-bit hash of an id, as two 32-bit halves. Stored rows are keyed by it, so it must never change. */
export class Hasher {
  private text: string | null = null;
  private readonly halves = new Int32Array(2);

  get high(): number {
    return this.halves[0] ?? 0;
  }

  get low(): number {
    return this.halves[1] ?? 0;
  }

  /** A reply's lines follow one another, so the last id is often the next. */
  of(text: string): this {
    if (text === this.text) return this;
    let high = 0x811c9dc5 | 0;
    let low = 0x9e3779b9 | 0;
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index);
      high = Math.imul(high ^ unit, 0x01000193);
      high ^= high >>> 15;
      low = Math.imul(low ^ unit, 0x5bd1e995);
      low ^= low >>> 15;
    }
    this.text = text;
    this.halves[0] = high;
    this.halves[1] = low;
    return this;
  }
}

/** Tells texts apart without keeping them. */
export function fingerprintOf(text: string): number {
  return new Hasher().of(text).high;
}

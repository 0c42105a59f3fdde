// Reads a few fields of a JSON object straight from its bytes. It checks all that it passes over as JSON.parse would,
// so a torn line is never mistaken for a whole one, but it builds nothing for the fields that were not asked for.

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const MINUS = 0x2d;
const ZERO = 0x30;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const LONGEST_KEY = 63;
const DEEPEST = 64;
/** In place of a position: the bytes are not plainly valid, or reading was stopped. */
const UNUSUAL = -1;
const STOPPED = -2;

const SHORT_ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
const IS_SHORT_ESCAPE = Uint8Array.from({ length: 256 }, (_, byte) => Number(SHORT_ESCAPES.has(byte)));
const LITERALS = [true, false, null].map((value) => ({ value, bytes: Buffer.from(String(value)) }));

/** A wanted field. After a read, `value` is what JSON.parse would give; for a field with wanted fields of its own, true. */
export class Field {
  value: unknown;
  /** Its own wanted fields, by the length of their names. */
  children: (Field[] | undefined)[] | null = null;
  /** The last string read, since most repeat from line to line and making one is the costliest step. */
  lastText = '';

  constructor(readonly name: Buffer) {}
}

export class FieldReader {
  private readonly root = new Field(Buffer.alloc(0));
  private readonly fields: Field[] = [];
  private bytes: Buffer = Buffer.alloc(0);
  private words: DataView = new DataView(new ArrayBuffer(0));
  private end = 0;
  readonly gate: Field;

  /** Reading stops as soon as the top-level field `gateName` has a value that is not among `gateValues`. */
  constructor(
    gateName: string,
    private readonly gateValues: readonly unknown[],
  ) {
    this.gate = this.field(gateName);
  }

  field(name: string, parent = this.root): Field {
    const field = new Field(Buffer.from(name));
    parent.children ??= Array.from({ length: LONGEST_KEY + 1 }, () => undefined);
    (parent.children[field.name.length] ??= []).push(field);
    this.fields.push(field);
    return field;
  }

  /** "unusual" promises nothing about the line: give it to JSON.parse. */
  read(bytes: Buffer, start: number, end: number): 'read' | 'stopped' | 'unusual' {
    if (bytes[start] !== OPEN_OBJECT || bytes[end - 1] !== CLOSE_OBJECT) return 'unusual';
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    this.end = end;
    for (const field of this.fields) field.value = undefined;
    const after = this.object(start, this.root.children, 0);
    return after === end ? 'read' : after === STOPPED ? 'stopped' : 'unusual';
  }

  // Each method below takes the position of a value's first byte, and returns the one after its last.

  private object(start: number, wanted: Field['children'], depth: number): number {
    const { bytes } = this;
    let at = this.space(start + 1);
    if (bytes[at] === CLOSE_OBJECT) return at + 1;
    for (;;) {
      if (bytes[at] !== QUOTE) return UNUSUAL;
      // An escape could spell a wanted name, so among wanted fields it is unusual.
      const keyEnd = wanted ? this.plain(at + 1) + 1 : this.string(at);
      if (keyEnd < 0 || bytes[keyEnd - 1] !== QUOTE) return UNUSUAL;
      const field = wanted && this.match(wanted, at + 1, keyEnd - 1);
      at = this.space(keyEnd);
      if (bytes[at] !== COLON) return UNUSUAL;
      at = this.space(at + 1);
      at = field ? this.capture(at, field, depth) : this.skip(at, depth);
      if (at < 0) return at;
      at = this.space(at);
      if (at >= this.end) return UNUSUAL;
      if (bytes[at] === CLOSE_OBJECT) return at + 1;
      if (bytes[at] !== COMMA) return UNUSUAL;
      at = this.space(at + 1);
    }
  }

  private match(wanted: NonNullable<Field['children']>, start: number, end: number): Field | null {
    const length = end - start;
    const candidates = length <= LONGEST_KEY ? wanted[length] : undefined;
    if (candidates) for (const field of candidates) if (this.startsWith(start, field.name)) return field;
    return null;
  }

  private capture(start: number, field: Field, depth: number): number {
    const { bytes } = this;
    const first = bytes[start];
    if (field.value !== undefined) return UNUSUAL;
    if (field.children) {
      field.value = first === OPEN_OBJECT;
      return first === OPEN_OBJECT ? this.object(start, field.children, depth + 1) : this.skip(start, depth);
    }
    const end = this.skip(start, depth);
    if (end < 0) return end;
    field.value = first === QUOTE ? this.text(start, end, field) : this.other(start, end);
    return field === this.gate && !this.gateValues.includes(field.value) ? STOPPED : end;
  }

  private text(start: number, end: number, field: Field): unknown {
    const { bytes } = this;
    const { lastText } = field;
    let same = lastText.length === end - start - 2;
    let plain = true;
    for (let at = start + 1; at < end - 1; at++) {
      const byte = bytes[at] ?? 0;
      plain &&= byte < 0x80 && byte !== BACKSLASH;
      same &&= byte === lastText.charCodeAt(at - start - 1);
    }
    if (!plain) return JSON.parse(bytes.toString('utf8', start, end));
    return same ? lastText : (field.lastText = bytes.toString('latin1', start + 1, end - 1));
  }

  private other(start: number, end: number): unknown {
    const { bytes } = this;
    if (end - start < 10 && this.digits(start) === end) {
      let number = 0;
      for (let at = start; at < end; at++) number = number * 10 + (bytes[at] ?? 0) - ZERO;
      return number;
    }
    for (const literal of LITERALS) if (bytes[start] === literal.bytes[0]) return literal.value;
    return JSON.parse(bytes.toString('utf8', start, end));
  }

  private skip(start: number, depth: number): number {
    const first = this.bytes[start] ?? 0;
    if (start >= this.end || depth > DEEPEST) return UNUSUAL;
    if (first === QUOTE) return this.string(start);
    if (first === OPEN_OBJECT) return this.object(start, null, depth + 1);
    if (first === OPEN_ARRAY) return this.array(start, depth + 1);
    if (first <= ZERO + 9) return this.number(start);
    for (const { bytes } of LITERALS) if (this.startsWith(start, bytes)) return start + bytes.length;
    return UNUSUAL;
  }

  private array(start: number, depth: number): number {
    const { bytes } = this;
    let at = this.space(start + 1);
    if (bytes[at] === CLOSE_ARRAY) return at + 1;
    for (;;) {
      at = this.skip(at, depth);
      if (at < 0) return at;
      at = this.space(at);
      if (bytes[at] === CLOSE_ARRAY) return at + 1;
      if (bytes[at] !== COMMA) return UNUSUAL;
      at = this.space(at + 1);
    }
  }

  private string(start: number): number {
    const { bytes } = this;
    for (let at = this.plain(start + 1); at < this.end; at = this.plain(at)) {
      if (bytes[at] === QUOTE) return at + 1;
      if (bytes[at] !== BACKSLASH) return UNUSUAL;
      if (IS_SHORT_ESCAPE[bytes[at + 1] ?? 0]) at += 2;
      else if (/^u[\da-fA-F]{4}$/.test(bytes.toString('latin1', at + 1, at + 6))) at += 6;
      else return UNUSUAL;
    }
    return UNUSUAL;
  }

  /** Passes over the bytes of a string that need no thought, four at a time. Most of a scan is spent here. */
  private plain(start: number): number {
    const { bytes, words, end } = this;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      const word = words.getInt32(at, true);
      // Subtracting borrows the top bit of the first byte that is a control character, a quote or a backslash.
      const borrows = ((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101);
      const found = borrows & ~word & 0x80808080;
      if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
    }
    while (at < end && bytes[at] !== QUOTE && bytes[at] !== BACKSLASH && (bytes[at] ?? 0) >= 0x20) at += 1;
    return at;
  }

  /** A number with an exponent ends early here, which makes its line unusual. */
  private number(start: number): number {
    const { bytes } = this;
    const first = bytes[start] === MINUS ? start + 1 : start;
    const whole = this.digits(first);
    if (whole === first || (bytes[first] === ZERO && whole > first + 1)) return UNUSUAL;
    if (bytes[whole] !== 0x2e) return whole;
    const fraction = this.digits(whole + 1);
    return fraction > whole + 1 ? fraction : UNUSUAL;
  }

  private digits(start: number): number {
    let at = start;
    while (((this.bytes[at] ?? 0) - ZERO) >>> 0 < 10) at += 1;
    return at;
  }

  private space(start: number): number {
    let at = start;
    while (at < this.end && this.bytes[at] === 0x20) at += 1;
    return at;
  }

  private startsWith(start: number, expected: Buffer): boolean {
    const { bytes } = this;
    for (let index = 0; index < expected.length; index++) if (bytes[start + index] !== expected[index]) return false;
    return true;
  }
}

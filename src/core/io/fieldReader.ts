import { asTime } from '../model/json';
import { BytePattern } from './bytePattern';
import {
  CLOSE_OBJECT,
  COLON,
  COMMA,
  digitsAt,
  FALSE,
  isAsciiString,
  NULL,
  OPEN_OBJECT,
  skipPlain,
  skipValue,
  TRUE,
  UNUSUAL,
} from './jsonBytes';

const STOPPED = -2;
const MOST_FIELDS = 500;
/** `"2027-01-02T17:42:14.738Z"`, and the part of it as far as the hour's colon. */
const TIME_LENGTH = 26;
const HOUR_LENGTH = 15;

/** A field, and where it was last seen. Its name includes its quotes and colon. */
export class Field {
  line = 0;
  start = 0;
  end = 0;
  /** The fields met inside it, by name, if any of them is wanted. */
  children: Map<string, Field> | null = null;
  /** The first field inside it and the one after it, as last met. Lines keep their order, so these are good bets. */
  first: Field | null = null;
  next: Field | null = null;
  /** The bet before that, since two kinds of line often alternate. */
  otherNext: Field | null = null;
  /** Its name, a value that it has had, and the byte after. Half of all fields repeat, and then need no checking. */
  readonly whole = new BytePattern();
  misses = 0;
  /** The line on which it last stood as in `whole`, and that value once built: making a string is the costliest step. */
  wholeLine = 0;
  wholeValue: unknown = undefined;

  readonly nameLength: number;

  constructor(readonly name: BytePattern) {
    this.nameLength = name.length;
  }
}

/**
 * Reads a few fields of a JSON object straight from its bytes. All that it passes over is checked, so a torn line is
 * never mistaken for a whole one, but a value is built only when it is asked for.
 */
export class FieldReader {
  private readonly root = new Field(new BytePattern());
  private readonly gate: Field;
  private readonly kinds: { kind: string; bytes: BytePattern }[];
  private bytes: Buffer = Buffer.alloc(0);
  private view: DataView = new DataView(new ArrayBuffer(0));
  private line = 0;
  /** The last time read, as far as its hour, and when that hour began. */
  private readonly hour = new BytePattern();
  private hourStart = NaN;
  /** Which of the wanted kinds the line just read is. Null if it does not plainly say. */
  kind: string | null = null;

  /** Reading stops as soon as the top-level field `gateName` is a string that is not among `kinds`. */
  constructor(gateName: string, kinds: readonly string[]) {
    this.gate = this.field(gateName);
    this.kinds = kinds.map((kind) => ({ kind, bytes: BytePattern.of(`"${kind}"`) }));
  }

  field(name: string, parent = this.root): Field {
    const field = new Field(BytePattern.of(`"${name}":`));
    (parent.children ??= new Map()).set(name, field);
    return field;
  }

  /** "unusual" promises nothing about the line: give it to JSON.parse. */
  read(bytes: Buffer, start: number, end: number): 'read' | 'stopped' | 'unusual' {
    if (bytes[start] !== OPEN_OBJECT || bytes[end - 1] !== CLOSE_OBJECT) return 'unusual';
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    this.line += 1;
    this.kind = null;
    const after = this.object(start, end, this.root);
    return after === end ? 'read' : after === STOPPED ? 'stopped' : 'unusual';
  }

  isObject(field: Field): boolean {
    return field.line === this.line && this.view.getUint8(field.start) === OPEN_OBJECT;
  }

  /** What JSON.parse would give for a field of the line just read. */
  value(field: Field): unknown {
    if (field.line !== this.line) return undefined;
    if (field.wholeLine !== this.line) return this.parse(field.start, field.end);
    if (field.wholeValue === undefined) field.wholeValue = this.parse(field.start, field.end);
    return field.wholeValue;
  }

  /** The same for an object with a wanted field, but without that one. */
  valueWithout(parent: Field, left: Field): unknown {
    if (!this.isObject(parent)) return this.value(parent);
    const present = [...(parent.children ?? [])].filter(([, field]) => field !== left && field.line === this.line);
    return Object.fromEntries(present.map(([name, field]) => [name, this.value(field)]));
  }

  /** The same as `asTime` of the value. Within one hour, only the digits after it need reading. */
  time(field: Field): number | null {
    const { view } = this;
    const { start, end } = field;
    if (field.line !== this.line) return null;
    const isUsual =
      end - start === TIME_LENGTH &&
      view.getUint8(start + 17) === COLON &&
      view.getUint8(start + 20) === 0x2e &&
      view.getUint8(start + 24) === 0x5a;
    const minutes = isUsual ? digitsAt(view, start + 15, start + 17) : -1;
    const seconds = isUsual ? digitsAt(view, start + 18, start + 20) : -1;
    const milliseconds = isUsual ? digitsAt(view, start + 21, start + 24) : -1;
    if ((minutes | seconds | milliseconds) < 0 || minutes > 59 || seconds > 59) return asTime(this.parse(start, end));

    const sinceHour = (minutes * 60 + seconds) * 1000 + milliseconds;
    if (this.hour.matches(view, start, start + HOUR_LENGTH)) return this.hourStart + sinceHour;
    const text = this.parse(start, end);
    const time = asTime(text);
    if (time !== null && new Date(time).toISOString() === text) {
      this.hour.remember(view, start, start + HOUR_LENGTH);
      this.hourStart = time - sinceHour;
    }
    return time;
  }

  private parse(start: number, end: number): unknown {
    const { view, bytes } = this;
    const number = digitsAt(view, start, end);
    if (number >= 0) return number;
    if (isAsciiString(view, start, end)) return bytes.toString('latin1', start + 1, end - 1);
    const word = end - start >= 4 ? view.getInt32(start, true) : 0;
    if (word === TRUE || word === FALSE) return word === TRUE;
    return word === NULL ? null : JSON.parse(bytes.toString('utf8', start, end));
  }

  private object(start: number, end: number, parent: Field): number {
    const { view, line } = this;
    if (view.getUint8(start + 1) === CLOSE_OBJECT) return start + 2;
    let previous: Field | null = null;
    for (let at = start + 1; at < end; at += 1) {
      let field: Field | null = previous ? previous.next : parent.first;
      const repeats = field?.whole.standsAt(view, at, end) === true;
      if (!repeats && !field?.name.standsAt(view, at, end - 1)) field = this.fieldAt(at, end, parent, previous);
      if (!field || field.line === line) return UNUSUAL;

      const value = at + field.nameLength;
      if (repeats) {
        at += field.whole.length - 1;
        field.misses = 0;
        field.wholeLine = line;
      } else {
        at = this.newValue(field, value, end);
        if (at < 0) return UNUSUAL;
      }
      field.line = line;
      field.start = value;
      field.end = at;
      if (field === this.gate && this.isShut(value, at)) return STOPPED;
      const next = view.getUint8(at);
      if (next !== COMMA) return next === CLOSE_OBJECT ? at + 1 : UNUSUAL;
      previous = field;
    }
    return UNUSUAL;
  }

  private newValue(field: Field, start: number, end: number): number {
    const { view } = this;
    const descends = field.children !== null && view.getUint8(start) === OPEN_OBJECT;
    const after = descends ? this.object(start, end, field) : skipValue(view, start, end, 0);
    if (after < 0 || after >= end) return UNUSUAL;
    // A field that never repeats, such as an id, is remembered ever more rarely.
    field.misses += 1;
    if (!descends && (field.misses & (field.misses - 1)) === 0) {
      field.whole.remember(view, start - field.nameLength, after + 1);
      field.wholeLine = this.line;
      field.wholeValue = undefined;
    }
    return after;
  }

  /** The field whose name starts here, when the first bet was lost. Null for an odd name, such as one with an escape. */
  private fieldAt(start: number, end: number, parent: Field, previous: Field | null): Field | null {
    const { view } = this;
    let field = previous?.otherNext ?? null;
    if (!field?.name.standsAt(view, start, end - 1)) {
      const name = this.bytes.toString('utf8', start + 1, skipPlain(view, start + 1, end));
      field =
        parent.children?.get(name) ?? ((parent.children?.size ?? 0) < MOST_FIELDS ? this.field(name, parent) : null);
      if (!field?.name.standsAt(view, start, end - 1)) return null;
    }
    if (previous) {
      previous.otherNext = previous.next;
      previous.next = field;
    } else {
      parent.first = field;
    }
    return field;
  }

  private isShut(start: number, end: number): boolean {
    for (const { kind, bytes } of this.kinds) if (bytes.matches(this.view, start, end)) this.kind = kind;
    return this.kind === null && skipPlain(this.view, start + 1, end) === end - 1;
  }
}

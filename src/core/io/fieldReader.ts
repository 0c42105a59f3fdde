import { asTime, isObject } from '../model/json';
import { BytePattern } from './bytePattern';
import { CLOSE_OBJECT, COLON, digitsAt, OPEN_OBJECT, skipValue, valueAt } from './jsonBytes';
import { LineShapes, type Field, type Stretch } from './lineShapes';

/** `"2027-01-02T17:42:14.738Z"`, and the part of it as far as the hour's colon. */
const TIME_LENGTH = 26;
const HOUR_LENGTH = 15;

/**
 * Reads a few fields of a JSON object straight from its bytes. All that it passes over is checked, so a torn line is
 * never mistaken for a whole one, but a value is built only when it is asked for.
 */
export class FieldReader {
  private readonly shapes: LineShapes;
  private bytes: Buffer = Buffer.alloc(0);
  private view: DataView = new DataView(new ArrayBuffer(0));
  private line = 0;
  /** The last time read, as far as its hour, and when that hour began. */
  private readonly hour = new BytePattern();
  private hourStart = NaN;

  /** Reading stops as soon as the top-level field `gateName` is a string that is not among `kinds`. */
  constructor(gateName: string, kinds: readonly string[]) {
    this.shapes = new LineShapes(gateName, kinds);
  }

  /** The gate's value in the line just read. */
  get kind(): unknown {
    return this.value(this.shapes.gate);
  }

  /** Name every wanted field before the first line is read. */
  field(name: string, parent = this.shapes.root): Field {
    return Object.assign(parent.child(name), { isWanted: true });
  }

  /** "unusual" promises nothing about the line: give it to JSON.parse. */
  read(bytes: Buffer, start: number, end: number): 'read' | 'stopped' | 'unusual' {
    if (bytes[start] !== OPEN_OBJECT || bytes[end - 1] !== CLOSE_OBJECT) return 'unusual';
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    const { view, shapes } = this;
    const line = ++this.line;
    for (let at = start, field = shapes.root; ;) {
      const stretch = stretchAt(field, view, at, end) ?? shapes.learn(field, bytes, view, at, end, line);
      if (stretch === null) return 'unusual';
      if (!placeFixtures(stretch, line)) return 'unusual';
      if (stretch.stops) return 'stopped';
      at += stretch.length;
      if (stretch.next === null) return at === end ? 'read' : 'unusual';
      field = stretch.next;
      if (field === shapes.gate) continue;

      if (field.line === line) return 'unusual';
      field.line = line;
      field.fixture = null;
      field.start = at;
      field.end = at = skipValue(view, at, end, 0);
      if (at < 0) return 'unusual';
    }
  }

  isObject(field: Field): boolean {
    return isObject(this.value(field));
  }

  /** What JSON.parse would give for a field of the line just read. An object with wanted fields comes empty. */
  value(field: Field): unknown {
    if (field.line !== this.line) return undefined;
    return field.fixture === null ? this.build(field) : field.fixture.value;
  }

  /** The same as `asTime` of the value. Within one hour, only the digits after it need reading. */
  time(field: Field): number | null {
    const { view } = this;
    const { start, end } = field;
    if (field.line !== this.line || field.fixture !== null) return asTime(this.value(field));
    const isUsual =
      end - start === TIME_LENGTH &&
      view.getUint8(start + 17) === COLON &&
      view.getUint8(start + 20) === 0x2e &&
      view.getUint8(start + 24) === 0x5a;
    const minutes = isUsual ? digitsAt(view, start + 15, start + 17) : -1;
    const seconds = isUsual ? digitsAt(view, start + 18, start + 20) : -1;
    const milliseconds = isUsual ? digitsAt(view, start + 21, start + 24) : -1;
    if ((minutes | seconds | milliseconds) < 0 || minutes > 59 || seconds > 59) return asTime(this.value(field));

    const sinceHour = (minutes * 60 + seconds) * 1000 + milliseconds;
    if (this.hour.matches(view, start, start + HOUR_LENGTH)) return this.hourStart + sinceHour;
    const text = this.value(field);
    const time = asTime(text);
    if (time !== null && new Date(time).toISOString() === text) {
      this.hour.remember(view, start, start + HOUR_LENGTH);
      this.hourStart = time - sinceHour;
    }
    return time;
  }

  /** Making a string is the costliest step, and an id stands on several lines in a row. */
  private build(field: Field): unknown {
    const { view } = this;
    const { start, end } = field;
    const number = digitsAt(view, start, end);
    if (number >= 0) return number;
    if (field.lastValue === undefined || !field.last.matches(view, start, end)) {
      field.last.remember(view, start, end);
      field.lastValue = valueAt(this.bytes, view, start, end);
    }
    return field.lastValue;
  }
}

/** The one that is found moves to the front, so that the common ones are tried first and forgotten last. */
function stretchAt(field: Field, view: DataView, start: number, end: number): Stretch | null {
  let ahead: Stretch | null = null;
  for (let stretch = field.stretch; stretch !== null; ahead = stretch, stretch = stretch.rival) {
    if (!stretch.standsAt(view, start, end)) continue;
    if (ahead !== null) {
      ahead.rival = stretch.rival;
      stretch.rival = field.stretch;
      field.stretch = stretch;
    }
    return stretch;
  }
  return null;
}

/** False if the line has had one of their fields already. Storing an object again would cost time. */
function placeFixtures({ lastFixture }: Stretch, line: number): boolean {
  for (let fixture = lastFixture; fixture !== null; fixture = fixture.earlier) {
    const { field } = fixture;
    if (field.line === line) return false;
    field.line = line;
    if (field.fixture !== fixture) field.fixture = fixture;
  }
  return true;
}

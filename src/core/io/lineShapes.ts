// Lines of one kind are the same bytes but for a few values. This learns the stretches between those values.
import { BytePattern } from './bytePattern';
import { CLOSE_OBJECT, COLON, COMMA, OPEN_OBJECT, QUOTE, skipPlain, skipValue, valueAt } from './jsonBytes';

const MOST_FIELDS = 500;
const MOST_STRETCHES = 8;
const LONGEST_STRETCH = 4096;
const LONGEST_FIXED_VALUE = 200;
/** Learning a stretch costs about as much as reading one more value on this many lines. */
const LINES_PER_LESSON = 50;
const MOST_LESSONS_IN_A_ROW = 30;

/** A wanted field whose value is part of a stretch. */
export interface Fixture {
  field: Field;
  value: unknown;
  /** The one before it in the stretch. */
  earlier: Fixture | null;
}

/**
 * Bytes that have been checked once, so that a line which repeats them needs only a comparison. Stretches and fixtures
 * are linked, and not in arrays: a scan takes millions of steps through them, and each pointer on the way tells.
 */
export class Stretch extends BytePattern {
  constructor(
    readonly lastFixture: Fixture | null,
    /** The field whose value comes next. Null at the line's end, and after a gate's value that stops the reading. */
    readonly next: Field | null,
    readonly stops: boolean,
    /** The one to try if this does not stand there. */
    public rival: Stretch | null,
  ) {
    super();
  }
}

/** A field of a line, or of an object in it. */
export class Field {
  isWanted = false;
  /** The fields met inside it, by name, if any of them is wanted. */
  children: Map<string, Field> | null = null;
  /** The stretch that last followed its value. The line's own and the gate's begin with the value. */
  stretch: Stretch | null = null;
  /** The line on which it was last seen, and its value there: a fixture's, or else between these positions. */
  line = 0;
  fixture: Fixture | null = null;
  start = 0;
  end = 0;
  /** A value that it has had, and that value once built. */
  readonly last = new BytePattern();
  lastValue: unknown = undefined;
  private changedAt = 0;
  private strain = 0;
  private varies = false;

  constructor(readonly parent: Field | null) {}

  child(name: string): Field {
    const field = this.children?.get(name) ?? new Field(this);
    (this.children ??= new Map()).set(name, field);
    return field;
  }

  /** Whether its value changes too often to be part of a stretch, given that it is this on this line. */
  isVariable(view: DataView, start: number, end: number, line: number): boolean {
    this.varies ||= end - start > LONGEST_FIXED_VALUE;
    if (this.varies || this.last.matches(view, start, end)) return this.varies;
    this.last.remember(view, start, end);
    this.lastValue = undefined;
    this.strain = Math.max(0, this.strain - (line - this.changedAt)) + LINES_PER_LESSON;
    this.changedAt = line;
    return (this.varies = this.strain > LINES_PER_LESSON * MOST_LESSONS_IN_A_ROW);
  }
}

/** The fields of one kind of file. A line is read no further once `gate` is a string that is not among `kinds`. */
export class LineShapes {
  readonly root = new Field(null);
  readonly gate: Field;

  constructor(
    gateName: string,
    private readonly kinds: readonly string[],
  ) {
    this.gate = Object.assign(this.root.child(gateName), { isWanted: true });
  }

  /** Checks the bytes from `start`, which follow `from`, as far as the next variable value. Null if they are unusual. */
  learn(from: Field, bytes: Buffer, view: DataView, start: number, end: number, line: number): Stretch | null {
    const { root, gate } = this;
    let fixture: Fixture | null = null;
    let at = start;
    const byteAt = (index: number) => (index < end ? view.getUint8(index) : 0);
    const endBefore = (next: Field | null, stops = false) => {
      if (at - start > LONGEST_STRETCH) return null;
      const stretch = new Stretch(fixture, next, stops, from.stretch).remember(view, start, at);
      let last: Stretch | null = (from.stretch = stretch);
      for (let count = 1; last && count < MOST_STRETCHES; count++) last = last.rival;
      if (last) last.rival = null;
      return stretch;
    };

    let field: Field | null = from;
    for (let isAtValue = from === root || from === gate; field; isAtValue = true) {
      const enters = isAtValue && field.children && byteAt(at) === OPEN_OBJECT && byteAt(at + 1) !== CLOSE_OBJECT;
      if (enters && field.isWanted) fixture = { field, value: {}, earlier: fixture };
      if (isAtValue && !enters) {
        const after = skipValue(view, at, end, 0);
        if (after < 0) return null;
        if (field !== gate && !field.children && field.isVariable(view, at, after, line)) return endBefore(field);
        const value = field.isWanted ? valueAt(bytes, view, at, after) : undefined;
        if (field.isWanted) fixture = { field, value, earlier: fixture };
        at = after;
        if (field === gate && typeof value === 'string' && !this.kinds.includes(value)) return endBefore(null, true);
      }

      let parent: Field | null = enters ? field : field.parent;
      for (; parent && byteAt(at) === CLOSE_OBJECT; at += 1) parent = parent.parent;
      if (!parent) return endBefore(null);
      if (!enters && byteAt(at) !== COMMA) return null;

      const nameEnd = skipPlain(view, at + 2, end);
      if (byteAt(at + 1) !== QUOTE || byteAt(nameEnd) !== QUOTE || byteAt(nameEnd + 1) !== COLON) return null;
      field = fieldIn(parent, bytes.toString('latin1', at + 2, nameEnd));
      at = nameEnd + 2;
      // Kinds of line alternate, and share all that comes before.
      if (field === gate) return endBefore(gate);
    }
    return null;
  }
}

function fieldIn(parent: Field, name: string): Field | null {
  return parent.children?.get(name) ?? ((parent.children?.size ?? 0) < MOST_FIELDS ? parent.child(name) : null);
}

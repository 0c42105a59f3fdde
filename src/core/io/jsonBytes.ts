// Passes over compact JSON in a buffer, checking it as JSON.parse would and building nothing. Each function takes the
// position of a value's first byte and returns the one after its last, or UNUSUAL. A space between tokens is unusual.

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const BACKSLASH = 0x5c;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const DEEPEST = 64;

/** Where a string's reader stands. Each is also the position of three bits in an entry of `PAIR_STEPS`. */
const PLAIN = 0;
const ESCAPING = 3;
const STUCK = 6;

/** The bytes are not plainly valid. Only JSON.parse can say more. */
const UNUSUAL = -1;

const wordOf = (text: string) => Buffer.from(text).readInt32LE();
const TRUE = wordOf('true');
const NULL = wordOf('null');
const FALSE = wordOf('fals');
function flagsFor(characters: string): Uint8Array {
  const flags = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) flags[byte] = 1;
  return flags;
}

const SHORT_ESCAPES = '"\\/bfnrt';
const IS_SHORT_ESCAPE = flagsFor(SHORT_ESCAPES);
const IS_HEX = flagsFor('0123456789abcdefABCDEF');

export function skipValue(view: DataView, start: number, end: number, depth: number): number {
  if (start >= end) return UNUSUAL;
  const first = view.getUint8(start);
  if (first === QUOTE) return skipString(view, start, end);
  if (first <= ZERO + 9) return skipNumber(view, start, end);
  if (first === OPEN_OBJECT || first === OPEN_ARRAY) return skipContainer(view, start, end, depth + 1);
  if (start + 5 > end) return UNUSUAL;
  const word = view.getInt32(start, true);
  if (word === TRUE || word === NULL) return start + 4;
  return word === FALSE && view.getUint8(start + 4) === 0x65 ? start + 5 : UNUSUAL;
}

function skipContainer(view: DataView, start: number, end: number, depth: number): number {
  const close = view.getUint8(start) === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_ARRAY;
  if (depth > DEEPEST || start + 1 >= end) return UNUSUAL;
  if (view.getUint8(start + 1) === close) return start + 2;
  for (let at = start + 1; at < end; at += 1) {
    if (close === CLOSE_OBJECT) {
      at = view.getUint8(at) === QUOTE ? skipString(view, at, end) : UNUSUAL;
      if (at < 0 || at >= end || view.getUint8(at) !== COLON) return UNUSUAL;
      at += 1;
    }
    at = skipValue(view, at, end, depth);
    if (at < 0 || at >= end) return UNUSUAL;
    const next = view.getUint8(at);
    if (next !== COMMA) return next === close ? at + 1 : UNUSUAL;
  }
  return UNUSUAL;
}

function skipString(view: DataView, start: number, end: number): number {
  let at = start + 1;
  for (;;) {
    at = skipPlain(view, at, end);
    if (at >= end) return UNUSUAL;
    const byte = view.getUint8(at);
    if (byte === QUOTE) return at + 1;
    if (byte !== BACKSLASH || at + 1 >= end) return UNUSUAL;
    at = IS_SHORT_ESCAPE[view.getUint8(at + 1)] ? at + 2 : skipUnicodeEscape(view, at, end);
    if (at < 0) return UNUSUAL;
    at = skipEscaped(view, at, end);
  }
}

function stepOver(state: number, byte: number): number {
  if (state === PLAIN) return byte === BACKSLASH ? ESCAPING : byte === QUOTE || byte < 0x20 ? STUCK : PLAIN;
  return state === ESCAPING && IS_SHORT_ESCAPE[byte] ? PLAIN : STUCK;
}

/** A value for each byte. Control characters all act alike in a string, and so do those that no escape uses. */
function byByte<Value>(valueOf: (byte: number) => Value): Value[] {
  const values = new Array<Value>(256).fill(valueOf(ZERO)).fill(valueOf(0), 0, 0x20);
  for (const byte of Buffer.from(SHORT_ESCAPES)) values[byte] = valueOf(byte);
  return values;
}

/** For every two bytes, the state that follows each state. */
function tabulatePairs(): Uint16Array {
  const entryFor = (first: number, second: number) =>
    [PLAIN, ESCAPING, STUCK].reduce((entry, state) => entry | (stepOver(stepOver(state, first), second) << state), 0);
  const rows = byByte((second) => new Uint16Array(byByte((first) => entryFor(first, second))));
  const table = new Uint16Array(256 * 256);
  rows.forEach((row, second) => table.set(row, second * 256));
  return table;
}

const PAIR_STEPS = tabulatePairs();

/** Passes most of a string that has short escapes. Code has one on every line, and stopping at each mispredicts. */
function skipEscaped(view: DataView, start: number, end: number): number {
  const steps = PAIR_STEPS;
  let state = PLAIN;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const low = view.getInt32(at, true);
    const high = view.getInt32(at + 4, true);
    let next = ((steps[low & 0xffff] ?? 0) >> state) & 7;
    next = ((steps[low >>> 16] ?? 0) >> next) & 7;
    next = ((steps[high & 0xffff] ?? 0) >> next) & 7;
    next = ((steps[high >>> 16] ?? 0) >> next) & 7;
    if (next === STUCK) break;
    state = next;
  }
  return state === PLAIN ? at : at - 1;
}

function skipUnicodeEscape(view: DataView, start: number, end: number): number {
  if (start + 6 > end || view.getUint8(start + 1) !== 0x75) return UNUSUAL;
  for (let at = start + 2; at < start + 6; at++) if (!IS_HEX[view.getUint8(at)]) return UNUSUAL;
  return start + 6;
}

/** Each subtraction borrows the top bit of the first such byte. The XOR with 2 moves a quote next to the controls. */
function stopsIn(word: number): number {
  return (((word ^ 0x02020202) - 0x21212121) | ((word ^ 0x5c5c5c5c) - 0x01010101)) & ~word & 0x80808080;
}

/** Finds the next control character, quote or backslash, eight bytes at a time. Most of a scan is spent here. */
export function skipPlain(view: DataView, start: number, end: number): number {
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const low = stopsIn(view.getInt32(at, true));
    const high = stopsIn(view.getInt32(at + 4, true));
    if ((low | high) === 0) continue;
    const found = low || high;
    return at + (low ? 0 : 4) + ((31 - Math.clz32(found & -found)) >> 3);
  }
  for (; at < end; at += 1) {
    const byte = view.getUint8(at);
    if (byte === QUOTE || byte === BACKSLASH || byte < 0x20) break;
  }
  return at;
}

/** What JSON.parse would give for a value that has been checked. */
export function valueAt(bytes: Buffer, view: DataView, start: number, end: number): unknown {
  const isPlain = isAsciiString(view, start, end);
  return isPlain ? bytes.toString('latin1', start + 1, end - 1) : JSON.parse(bytes.toString('utf8', start, end));
}

/** Whether a valid value is a string in which each byte is one character. */
function isAsciiString(view: DataView, start: number, end: number): boolean {
  if (view.getUint8(start) !== QUOTE || end - start < 4) return false;
  let found = 0;
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(Math.min(at, end - 4), true);
    found |= word | ((word ^ 0x5c5c5c5c) - 0x01010101);
  }
  return (found & 0x80808080) === 0;
}

/** A number with an exponent ends early here, which makes its line unusual. */
function skipNumber(view: DataView, start: number, end: number): number {
  const first = view.getUint8(start) === MINUS ? start + 1 : start;
  const whole = skipDigits(view, first, end);
  if (whole === first || (view.getUint8(first) === ZERO && whole > first + 1)) return UNUSUAL;
  if (whole >= end || view.getUint8(whole) !== POINT) return whole;
  const fraction = skipDigits(view, whole + 1, end);
  return fraction > whole + 1 ? fraction : UNUSUAL;
}

function skipDigits(view: DataView, start: number, end: number): number {
  let at = start;
  while (at < end && (view.getUint8(at) - ZERO) >>> 0 < 10) at += 1;
  return at;
}

/** The value of a run of at most nine digits, or -1 if it is anything else. */
export function digitsAt(view: DataView, start: number, end: number): number {
  if (end - start > 9) return -1;
  let number = 0;
  for (let at = start; at < end; at++) {
    const digit = view.getUint8(at) - ZERO;
    if (digit < 0 || digit > 9) return -1;
    number = number * 10 + digit;
  }
  return number;
}

import { closeSync, constants, fstatSync, openSync, readFileSync, readSync, type Stats } from 'node:fs';
import { crc32 } from 'node:zlib';
import { CROWDED, isCrowded, MOST_VALUES, parseObject } from '../model/json';
import { isCompressed, unpack } from './compressed';
import { causeOf } from './errors';
import { readBuffer } from './readBuffer';

const LONGEST_LINE_MIB = 64;
export const LONGEST_LINE = LONGEST_LINE_MIB * 2 ** 20;
const TOO_LONG = `longer than ${LONGEST_LINE_MIB} MiB`;
/** How much of the file's start, and of what precedes the offset, must be unchanged for it to be the same file. */
const FINGERPRINT_SPAN = 2048;
/** Small enough to stay in the processor's cache between the read and the search. */
const READ_BYTES = 256 * 1024;
/** A buffer that grew for a long line is kept for the next, up to this size. */
const LARGEST_KEPT = 4 * 2 ** 20;
export const NEWLINE = 0x0a;
const SPACE = 0x20;
const BRACE = 0x7b;

/** How far a file has been read, and how to know it again. Plain data, so that it can be stored. */
export interface Checkpoint {
  /** The start of the first line that has not been ended by a newline. */
  offset: number;
  /** Where that line's content ended, if it was complete and so already given out; else 0. */
  givenUntil: number;
  /** True while `offset` is inside a line that is too long to read. */
  skipping: boolean;
  /** The file's size, time and inode when it was last read to its end. */
  size: number;
  modifiedAt: number;
  inode: number;
  fingerprint: number;
}

export interface LineSink {
  /** The file was truncated or replaced. Forget it: its lines come again. */
  restart(): void;
  /** A line with its padding trimmed. The bytes are valid only during the call. */
  line(bytes: Buffer, start: number, end: number): void;
  /** The same for a last line with no newline. Return true if it is complete and was taken. */
  lastLine(bytes: Buffer, start: number, end: number): boolean;
  /** A line was past a limit, or could not be taken. */
  skip(reason: string): void;
}

export function newCheckpoint(): Checkpoint {
  return { offset: 0, givenUntil: 0, skipping: false, size: 0, modifiedAt: 0, inode: 0, fingerprint: 0 };
}

export function startOver(checkpoint: Checkpoint, sink: LineSink): void {
  Object.assign(checkpoint, newCheckpoint());
  sink.restart();
}

/** For a sink that would not notice by itself that a last line is only half written. */
export function isWholeLine(bytes: Buffer, start: number, end: number): boolean {
  return parseObject(bytes.toString('utf8', start, end)) !== null;
}

export function isCurrent(checkpoint: Checkpoint, stats: Stats): boolean {
  return stats.size === checkpoint.size && stats.mtimeMs === checkpoint.modifiedAt && stats.ino === checkpoint.inode;
}

/** How far a compressed file has been unpacked. `held` is the start of a line. */
interface Unpacking {
  pieces: Generator<Uint8Array, void>;
  held: Uint8Array[];
}

/** Reads the lines that were added to files since their checkpoints, through one buffer. */
export class LineTail {
  private buffer: Buffer;
  private readonly unpackings = new WeakMap<Checkpoint, Unpacking>();

  constructor(readBytes = READ_BYTES) {
    this.buffer = readBuffer(readBytes);
  }

  /**
   * Advances `checkpoint` by about `budget` bytes at most. Returns the file's stats once it has been read to its end,
   * and null while there is more.
   */
  read(path: string, checkpoint: Checkpoint, sink: LineSink, budget = Infinity): Stats | null {
    // Opening a named pipe would otherwise wait for a writer.
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(file);
      if (!stats.isFile()) throw new Error('it is not a file');
      if (isCurrent(checkpoint, stats)) return stats;

      if (isCompressed(path)) {
        if (!this.unpackings.has(checkpoint) && checkpoint.offset > 0) startOver(checkpoint, sink);
        if (!this.readCompressed(file, checkpoint, sink, budget)) return null;
        Object.assign(checkpoint, { size: stats.size, modifiedAt: stats.mtimeMs, inode: stats.ino });
        return stats;
      }
      if (this.wasRewritten(file, stats, checkpoint)) startOver(checkpoint, sink);
      let outcome = this.readLines(file, stats.size, checkpoint, sink, budget);
      if (outcome === 'misread') {
        startOver(checkpoint, sink);
        outcome = this.readLines(file, stats.size, checkpoint, sink, budget);
      }
      const size = outcome === 'end' ? stats.size : -1;
      Object.assign(checkpoint, { size, modifiedAt: stats.mtimeMs, inode: stats.ino });
      checkpoint.fingerprint = this.fingerprint(file, checkpoint);
      return outcome === 'end' ? stats : null;
    } finally {
      closeSync(file);
    }
  }

  /** Such a file is written once, whole. `at.offset` counts unpacked bytes. Returns whether it has ended. */
  private readCompressed(file: number, at: Checkpoint, sink: LineSink, budget: number): boolean {
    const unpacking = this.unpackings.get(at) ?? { pieces: unpack(readFileSync(file)), held: [] };
    // After a failure it starts again.
    this.unpackings.delete(at);
    for (const stopAt = at.offset + budget; at.offset < stopAt;) {
      const { value: piece } = unpacking.pieces.next();
      if (!piece) {
        giveLines(endLinesAtZeros(Buffer.concat([...unpacking.held, Buffer.of(NEWLINE)])), 0, sink);
        return true;
      }
      const end = piece.indexOf(NEWLINE);
      if (!at.skipping || end >= 0) unpacking.held.push(at.skipping ? piece.subarray(end) : piece);
      if (end >= 0) {
        const bytes = endLinesAtZeros(Buffer.concat(unpacking.held));
        const rest = giveLines(bytes, 0, sink);
        unpacking.held = [bytes.subarray(rest)];
        at.offset += rest;
        at.skipping = false;
      } else if (unpacking.held.reduce((sum, { length }) => sum + length, 0) >= LONGEST_LINE) {
        unpacking.held = [];
        at.skipping = true;
        sink.skip(TOO_LONG);
      }
    }
    this.unpackings.set(at, unpacking);
    return false;
  }

  private wasRewritten(file: number, stats: Stats, checkpoint: Checkpoint): boolean {
    if (checkpoint.offset + checkpoint.givenUntil === 0) return false;
    // An append always changes the size, so a new time alone means that something else wrote.
    if (stats.ino !== checkpoint.inode || stats.size <= checkpoint.size) return true;
    return this.fingerprint(file, checkpoint) !== checkpoint.fingerprint;
  }

  private fingerprint(file: number, checkpoint: Checkpoint): number {
    const end = Math.max(checkpoint.offset, checkpoint.givenUntil);
    const span = Math.min(end, FINGERPRINT_SPAN);
    const head = readSync(file, this.buffer, 0, span, 0);
    const tail = readSync(file, this.buffer, head, span, end - span);
    return crc32(this.buffer.subarray(0, head + tail));
  }

  /** "misread" means that a last line, taken as complete, has since gone on. */
  private readLines(
    file: number,
    size: number,
    at: Checkpoint,
    sink: LineSink,
    budget: number,
  ): 'end' | 'more' | 'misread' {
    const stopAt = at.offset + budget;
    let { buffer } = this;
    let held = 0;
    while (at.offset + held < size) {
      if (at.offset >= stopAt) return 'more';
      if (held === buffer.length) {
        const larger = readBuffer(Math.min(held * 4, LONGEST_LINE));
        larger.set(buffer);
        buffer = larger;
      }
      if (buffer.length <= LARGEST_KEPT) this.buffer = buffer;
      const wanted = Math.min(READ_BYTES, buffer.length - held, size - at.offset - held);
      const filled = held + readSync(file, buffer, held, wanted, at.offset + held);
      if (filled === held) break;

      const unseen = Math.max(0, held - 1);
      const bytes = endLinesAtZeros(buffer.subarray(0, filled), unseen);
      let start = 0;
      const firstEnd = bytes.indexOf(NEWLINE, unseen);
      // The line at the checkpoint may have been dealt with already, before its newline came.
      if (firstEnd >= 0 && (at.skipping || at.givenUntil !== 0)) {
        if (!at.skipping && at.givenUntil !== at.offset + contentEnd(bytes, 0, firstEnd)) return 'misread';
        at.givenUntil = 0;
        at.skipping = false;
        start = firstEnd + 1;
      }
      if (firstEnd >= 0) start = giveLines(bytes, start, sink);
      if (start === 0 && filled >= LONGEST_LINE && !at.skipping) {
        if (at.givenUntil !== 0) return 'misread';
        at.skipping = true;
        sink.skip(TOO_LONG);
      }
      if (at.skipping) start = filled;
      held = filled - start;
      if (start > 0) buffer.copyWithin(0, start, filled);
      at.offset += start;
    }

    const first = contentStart(buffer, 0, held);
    const last = contentEnd(buffer, first, held);
    if (at.givenUntil !== 0) return at.givenUntil === at.offset + last ? 'end' : 'misread';
    if (last > first && sink.lastLine(buffer, first, last)) at.givenUntil = at.offset + last;
    return 'end';
  }
}

/** Gives the sink each whole line from `from` on, and returns where the rest starts. */
function giveLines(bytes: Buffer, from: number, sink: LineSink): number {
  let start = from;
  for (let end = bytes.indexOf(NEWLINE, start); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
    const first = contentStart(bytes, start, end);
    const last = contentEnd(bytes, first, end);
    if (last - first > MOST_VALUES && isCrowded(bytes.subarray(first, last))) sink.skip(CROWDED);
    else if (last > first) giveLine(bytes, first, last, sink);
    start = end + 1;
  }
  return start;
}

export function giveLine(bytes: Buffer, start: number, end: number, sink: LineSink): void {
  try {
    sink.line(bytes, start, end);
  } catch (error) {
    // No decoder should throw. One that does must cost a line, and not the rest of the file.
    sink.skip(`not understood (${causeOf(error)})`);
  }
}

/** A crash leaves zero bytes where a write was lost, its newline included. The line that was appended next is sound. */
export function endLinesAtZeros(bytes: Buffer, from = 0): Buffer {
  for (let zero = bytes.indexOf(0, from); zero >= 0;) {
    const brace = bytes.indexOf(BRACE, zero);
    if (brace < 0) break;
    if (bytes[brace - 1] === 0) bytes[brace - 1] = NEWLINE;
    zero = bytes.indexOf(0, brace);
  }
  return bytes;
}

/** Skips white space, a byte order mark, and the zero bytes that a crash leaves where a write was lost. */
export function contentStart(bytes: Buffer, start: number, end: number): number {
  let index = start;
  while (index < end) {
    if ((bytes[index] ?? 0) <= SPACE) index += 1;
    else if (bytes[index] === 0xef && index + 3 <= end && bytes.readUIntBE(index, 3) === 0xefbbbf) index += 3;
    else break;
  }
  return index;
}

export function contentEnd(bytes: Buffer, start: number, end: number): number {
  let index = end;
  while (index > start && (bytes[index - 1] ?? 0) <= SPACE) index -= 1;
  return index;
}

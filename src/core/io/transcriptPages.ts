import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { parseObject, type JsonObject } from '../model/json';
import { isCompressed, unpackedFile } from './compressed';
import { contentEnd, contentStart, endLinesAtZeros, LONGEST_LINE, NEWLINE } from './lineTail';
import { readBuffer } from './readBuffer';

/** From 128 KB on, V8 and malloc ask the system for each string and buffer, which doubles the time of a search. */
const PAGE_BYTES = 100 * 1024;

/** Whole lines. The bytes are valid until the next page is asked for. */
export interface Page {
  bytes: Buffer;
  offset: number;
}

export interface PageLine {
  offset: number;
  /** Past its newline. */
  end: number;
  /** Null unless it is a JSON object. */
  value: JsonObject | null;
  isBlank: boolean;
  isEnded: boolean;
}

interface Part {
  path: string;
  offset: number;
  size: number;
  /** A compressed file's content. A search has every transcript at hand at once, and they would not all fit. */
  unpacked: WeakRef<Buffer> | null;
}

/** One thread's files as a single run of lines, to be read from any place in either direction. */
export class TranscriptPages {
  readonly size: number;
  readonly modifiedAt: number;
  /** How many lines `before` has passed over for their length. */
  overlong = 0;
  private readonly parts: Part[] = [];

  /** Oldest first: only the last may still grow. */
  constructor(paths: readonly string[]) {
    let [offset, modifiedAt] = [0, 0];
    // While a file is being compressed or restored, both forms are there.
    for (const path of paths.filter((one) => !isCompressed(one) || !paths.includes(one.replace(/\.zst$/, '')))) {
      const stats = statSync(path);
      if (!stats.isFile()) throw new Error('it is not a file');
      const unpacked = isCompressed(path) ? unpackedFile(path) : null;
      const size = unpacked?.length ?? stats.size;
      this.parts.push({ path, offset, size, unpacked: unpacked && new WeakRef(unpacked) });
      offset += size;
      modifiedAt = Math.max(modifiedAt, stats.mtimeMs);
    }
    [this.size, this.modifiedAt] = [offset, modifiedAt];
  }

  *before(offset: number): Generator<Page> {
    const read = createReader();
    for (const part of this.parts.toReversed()) {
      for (let end = Math.min(part.size, offset - part.offset), span = PAGE_BYTES; end > 0;) {
        const start = Math.max(0, end - span);
        const bytes = read(part, start, end);
        const cut = start === 0 ? 0 : bytes.subarray(0, -1).indexOf(NEWLINE) + 1;
        const isWhole = start === 0 || cut > 0;
        if (isWhole) yield { bytes: bytes.subarray(cut), offset: part.offset + start + cut };
        else if (span === LONGEST_LINE && bytes.at(-1) === NEWLINE) this.overlong += 1;
        [end, span] = isWhole || span === LONGEST_LINE ? [start + cut, PAGE_BYTES] : [end, wider(span)];
      }
    }
  }

  *after(offset: number): Generator<Page> {
    const read = createReader();
    for (const part of this.parts) {
      for (let start = Math.max(0, offset - part.offset), span = PAGE_BYTES; start < part.size;) {
        const end = Math.min(part.size, start + span);
        const bytes = read(part, start, end);
        const cut = end === part.size ? end - start : bytes.lastIndexOf(NEWLINE) + 1;
        if (cut > 0) yield { bytes: bytes.subarray(0, cut), offset: part.offset + start };
        [start, span] =
          cut > 0 || span === LONGEST_LINE ? [cut > 0 ? start + cut : end, PAGE_BYTES] : [start, wider(span)];
      }
    }
  }
}

function wider(span: number): number {
  return Math.min(span * 4, LONGEST_LINE);
}

/** Reads through one buffer. No file stays open, so its user may stop anywhere. */
function createReader(): (part: Part, start: number, end: number) => Buffer {
  let buffer: Buffer = Buffer.alloc(0);
  let inUse: Buffer;
  return (part, start, end) => {
    const { path, unpacked } = part;
    if (unpacked) {
      inUse = unpacked.deref() ?? unpackedFile(path);
      part.unpacked = new WeakRef(inUse);
      return endLinesAtZeros(inUse.subarray(start, end));
    }
    if (buffer.length < end - start) buffer = readBuffer(end - start);
    const file = openSync(path, 'r');
    try {
      return endLinesAtZeros(buffer.subarray(0, readSync(file, buffer, 0, end - start, start)));
    } finally {
      closeSync(file);
    }
  };
}

/** The line that holds the page's byte at `index`. */
export function lineAt({ bytes, offset }: Page, index: number): PageLine {
  const start = index === 0 ? 0 : bytes.lastIndexOf(NEWLINE, index - 1) + 1;
  const newline = bytes.indexOf(NEWLINE, index);
  const end = newline < 0 ? bytes.length : newline + 1;
  const first = contentStart(bytes, start, end);
  const value = parseObject(bytes.toString('utf8', first, contentEnd(bytes, first, end)));
  return { offset: offset + start, end: offset + end, value, isBlank: first === end, isEnded: newline >= 0 };
}

export function linesOf(page: Page): PageLine[] {
  const lines: PageLine[] = [];
  for (let index = 0; index < page.bytes.length;) {
    const line = lineAt(page, index);
    lines.push(line);
    index = line.end - page.offset;
  }
  return lines;
}

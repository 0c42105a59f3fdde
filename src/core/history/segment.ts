// One file of a stored ledger. docs/formats.md describes the format, and every later version must read it.
import { crc32 } from 'node:zlib';
import { asObject } from '../model/json';
import { ROW_WIDTH, type TableData } from '../usage/requestTable';
import type { FileRecord, LedgerData, SessionRecord } from './ledger';

export const FORMAT_VERSION = 1;
const HEADER = `lookout-ledger ${FORMAT_VERSION}\n`;
const MARK = Buffer.from([0xff, 0x4c, 0x4b, 0xfe]);
const FRAME_HEAD = 16;
const Kind = { names: 1, rows: 2, files: 3 } as const;
const ROW_BYTES = ROW_WIDTH * 4;
/** Damage costs at most the frames that it touches. */
const FRAME_BYTES = 64 * ROW_BYTES;

export interface Segment extends LedgerData {
  /** The segments whose rows this one's checkpoints count on. */
  requires: string[];
  /** The segments whose content this one has taken in. */
  replaces: string[];
}

export type ReadSegment = { kind: 'whole' | 'damaged'; segment: Segment } | { kind: 'newer'; version: number };

type Frame = [kind: number, payload: Uint8Array];
type NamesFrame = Pick<TableData, 'names' | 'origins'> & { rows: number; sessions: SessionRecord[] };
type FilesFrame = Pick<Segment, 'requires' | 'replaces'> & { files: FileRecord[] };

export function encodeSegment({ table, sessions, files, requires, replaces }: Segment): Buffer {
  const { cells } = table;
  const json = (value: NamesFrame | FilesFrame) => Buffer.from(JSON.stringify(value));
  const names = json({ names: table.names, origins: table.origins, rows: cells.length / ROW_WIDTH, sessions });
  const frames: Frame[] = [[Kind.names, names]];
  for (let at = 0; at < cells.byteLength; at += FRAME_BYTES) {
    const length = Math.min(FRAME_BYTES, cells.byteLength - at);
    frames.push([Kind.rows, new Uint8Array(cells.buffer, cells.byteOffset + at, length)]);
  }
  // Rows mean nothing without the names, so those stand at both ends.
  frames.push([Kind.files, json({ files, requires, replaces })], [Kind.names, names]);

  const bytes = Buffer.alloc(frames.reduce((sum, [, { length }]) => sum + FRAME_HEAD + length, HEADER.length));
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  let at = bytes.write(HEADER);
  for (const [kind, payload] of frames) {
    bytes.set(MARK, at);
    view.setUint32(at + 4, kind, true);
    view.setUint32(at + 8, payload.length, true);
    view.setUint32(at + 12, crc32(payload, kind), true);
    bytes.set(payload, at + FRAME_HEAD);
    at += FRAME_HEAD + payload.length;
  }
  return bytes;
}

/**
 * Never throws on damage: it gives whatever frames are still sound. The rows are gathered in place, so `bytes` is spent,
 * and must start at a multiple of four.
 */
export function decodeSegment(bytes: Buffer): ReadSegment {
  const version = Number(/^lookout-ledger (\d+)\n/.exec(bytes.toString('latin1', 0, 32))?.[1]);
  if (version > FORMAT_VERSION) return { kind: 'newer', version };

  let [rowBytes, soundBytes, nameFrames] = [0, HEADER.length, 0];
  let names: NamesFrame | undefined;
  let rest: FilesFrame | undefined;
  for (const [kind, payload] of soundFrames(bytes)) {
    soundBytes += FRAME_HEAD + payload.length;
    if (kind === Kind.rows && payload.length % ROW_BYTES === 0) {
      const start = payload.byteOffset - bytes.byteOffset;
      bytes.copyWithin(rowBytes, start, start + payload.length);
      rowBytes += payload.length;
    }
    if (kind === Kind.files) rest = listsIn(payload, ['files', 'requires', 'replaces']) as FilesFrame | undefined;
    if (kind !== Kind.names) continue;
    nameFrames += 1;
    names ??= listsIn(payload, ['names', 'origins', 'sessions']) as NamesFrame | undefined;
  }

  const table = {
    cells: new Uint32Array(bytes.buffer, bytes.byteOffset, names ? rowBytes / 4 : 0),
    names: names?.names ?? [],
    origins: names?.origins ?? [],
  };
  const isWhole =
    version === FORMAT_VERSION &&
    soundBytes === bytes.length &&
    nameFrames === 2 &&
    table.cells.length === (names?.rows ?? 0) * ROW_WIDTH;
  const segment = { table, sessions: names?.sessions ?? [], files: [], requires: [], replaces: [] };
  return isWhole && rest ? { kind: 'whole', segment: { ...segment, ...rest } } : { kind: 'damaged', segment };
}

/** A checksum shows that a frame is as it was written, and not that it was written well. */
function listsIn(payload: Buffer, lists: readonly string[]): unknown {
  try {
    const fields = asObject(JSON.parse(payload.toString()));
    return lists.every((name) => Array.isArray(fields[name])) ? fields : undefined;
  } catch {
    return undefined;
  }
}

function* soundFrames(bytes: Buffer): Generator<[kind: number, payload: Buffer]> {
  for (let at = bytes.indexOf(MARK); at >= 0 && at + FRAME_HEAD <= bytes.length;) {
    const [kind, length] = [bytes.readUInt32LE(at + 4), bytes.readUInt32LE(at + 8)];
    const payload = bytes.subarray(at + FRAME_HEAD, at + FRAME_HEAD + length);
    const isSound = length > 0 && payload.length === length && crc32(payload, kind) === bytes.readUInt32LE(at + 12);
    if (isSound) yield [kind, payload];
    at = bytes.indexOf(MARK, at + (isSound ? FRAME_HEAD + length : 1));
  }
}

import { readFileSync } from 'node:fs';
import { causeOf } from './errors';
import { loadZstd } from './zstdLibrary.cjs';

const LARGEST_GIB = 2;
const LARGEST_HELD_MIB = 512;
/** A kilobyte can unpack to 32 MB. */
const STEP_BYTES = 1024;

export function isCompressed(path: string): boolean {
  return path.endsWith('.zst');
}

/** The content of a Zstandard file, piece by piece. It throws on reaching any damage. */
export function* unpack(packed: Uint8Array): Generator<Uint8Array, void> {
  const pieces: Uint8Array[] = [];
  const stream = new (loadZstd().Decompress)((piece) => pieces.push(piece));
  let size = 0;
  for (let at = 0; at < packed.length; at += STEP_BYTES) {
    let damage: string | null = null;
    try {
      stream.push(packed.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= packed.length);
    } catch (error) {
      damage = causeOf(error);
    }
    for (const piece of pieces.splice(0)) {
      size += piece.length;
      yield piece;
    }
    if (damage !== null) throw new Error(`its compressed data is damaged (${damage})`);
    if (size > LARGEST_GIB * 2 ** 30) throw new Error(`it unpacks to more than ${LARGEST_GIB} GiB`);
  }
}

/** As much of a file as is sound, for reading at any place. It throws if none is, or if it is too large to hold. */
export function unpackedFile(path: string): Buffer {
  const pieces: Uint8Array[] = [];
  let room = LARGEST_HELD_MIB * 2 ** 20;
  try {
    for (const piece of unpack(readFileSync(path))) {
      if ((room -= piece.length) < 0) break;
      pieces.push(piece);
    }
  } catch (error) {
    if (pieces.length === 0) throw error;
  }
  if (room < 0) throw new Error(`it unpacks to more than ${LARGEST_HELD_MIB} MiB, which is too much to search or show`);
  return Buffer.concat(pieces);
}

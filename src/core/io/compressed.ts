import { readFileSync } from 'node:fs';
import { causeOf } from './errors';
import { loadZstd } from './zstdLibrary.cjs';

const LARGEST_GIB = 2;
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

/** As much of a file as is sound, for reading at any place. It throws only if none is. */
export function unpackedFile(path: string): Buffer {
  const pieces: Uint8Array[] = [];
  try {
    for (const piece of unpack(readFileSync(path))) pieces.push(piece);
  } catch (error) {
    if (pieces.length === 0) throw error;
  }
  return Buffer.concat(pieces);
}

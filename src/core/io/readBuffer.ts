/**
 * A large allocation starts 16 bytes into a page. Some AMD processors copy a file's pages to just that place at under a
 * third of their usual speed.
 */
const CLEARANCE = 64;

/** A buffer to read much of a file into. It is not cleared. */
export function readBuffer(size: number): Buffer {
  return Buffer.allocUnsafeSlow(CLEARANCE + size).subarray(CLEARANCE);
}

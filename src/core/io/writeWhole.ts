import { writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { codeOf } from './errors';

/** Windows refuses a rename while anything has either file open, as a virus scanner or the agent does for a moment. */
const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];
const PAUSES = [10, 40, 150, 400];

/** Replaces a file whole or not at all. `lastCheck` runs just before the rename, and stops it by throwing. */
export function writeWhole(
  path: string,
  content: Buffer | string,
  options: { mode?: number; lastCheck?: () => void } = {},
): void {
  for (const pause of [...PAUSES, null]) {
    try {
      // write-file-atomic takes a full disk's short write for success, so the bytes go in through a call that does not.
      return writeFileAtomic.sync(path, '', {
        mode: options.mode,
        fsync: false,
        tmpfileCreated(temporary) {
          writeFileSync(temporary, content, { flush: true });
          options.lastCheck?.();
        },
      });
    } catch (error) {
      const isInUse = (error as NodeJS.ErrnoException).syscall === 'rename' && IN_USE.includes(codeOf(error) ?? '');
      if (!isInUse || pause === null) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

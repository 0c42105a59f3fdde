import { writeFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

/** Replaces a file whole or not at all. `lastCheck` runs just before the rename, and stops it by throwing. */
export function writeWhole(
  path: string,
  content: Buffer | string,
  options: { mode?: number; lastCheck?: () => void } = {},
): void {
  // write-file-atomic takes a full disk's short write for success, so the bytes go in through a call that does not.
  writeFileAtomic.sync(path, '', {
    mode: options.mode,
    fsync: false,
    tmpfileCreated(temporary) {
      writeFileSync(temporary, content, { flush: true });
      options.lastCheck?.();
    },
  });
}

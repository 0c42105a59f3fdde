import { closeSync, openSync, readSync } from 'node:fs';
import { SECOND } from '../../format';

const ZERO = 0x30;

/**
 * Keeps a file of /proc open for each process that is checked again and again. Reading it costs a tenth of looking the
 * process up, and it stays with that process even if the pid comes round again.
 */
export class ProcessHandles {
  private readonly files = new Map<number, number>();
  private readonly firstDigit = Buffer.alloc(1);
  private tidiedAt = -Infinity;

  /** False proves nothing: the process may never have been held. */
  confirms(pid: number): boolean {
    const file = this.files.get(pid);
    if (file === undefined) return false;
    if (this.hasMemory(file)) return true;
    this.files.delete(pid);
    closeSync(file);
    return false;
  }

  hold(pid: number): void {
    // Nobody asks again about a process that said goodbye, so its file is let go when another comes.
    if (performance.now() - this.tidiedAt > SECOND) {
      this.tidiedAt = performance.now();
      for (const held of this.files.keys()) this.confirms(held);
    }
    try {
      this.files.set(pid, openSync(`/proc/${pid}/statm`, 'r'));
    } catch {
      // It has just ended, or no more files can be opened. It is looked up each time, then.
    }
  }

  /** A zombie has none, and the read fails once it is gone. */
  private hasMemory(file: number): boolean {
    try {
      return readSync(file, this.firstDigit, 0, 1, 0) === 1 && this.firstDigit[0] !== ZERO;
    } catch {
      return false;
    }
  }
}

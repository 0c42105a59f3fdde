import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { causeOf } from './errors';

/** The wait outlasts the lock of a process that was killed. */
const LOCK_TIMES = { stale: 5000, retries: { retries: 80, factor: 1, minTimeout: 100 } };

/** Keeps other windows and the CLI from the same work. `home` is Lookout's own folder, and must exist. */
export async function whileLocked<Result>(
  home: string,
  name: string,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const lockfilePath = join(home, `${name}.lock`);
  // Losing the lock is no reason to stop: agents ignore it anyway, so it is the last look at a file that protects it.
  const options = { ...LOCK_TIMES, lockfilePath, realpath: false, onCompromised: () => undefined };
  const release = await lock(lockfilePath, options).catch((error: unknown) => {
    throw new Error(`could not take ${lockfilePath}: ${causeOf(error)}`);
  });
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

import { rmdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { MINUTE } from '../../format';
import { causeOf, codeOf } from './errors';
import { makeFolder } from './makeFolder';

const STALE_AFTER = 5000;
const RETRY_AFTER = 100;
/** It outlasts the lock of a process that was killed. */
const LONGEST_WAIT = 8000;
const LONGEST_TURN = MINUTE;

type Release = () => Promise<void>;

/** Keeps other windows and the CLI from the same work. `home` is Lookout's own folder. */
export async function whileLocked<Result>(
  home: string,
  name: string,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const path = join(home, `${name}.lock`);
  const release = await take(path, LONGEST_WAIT).catch((error: unknown) => {
    throw new Error(`could not take ${path}: ${causeOf(error)}`);
  });
  return holding(release, work);
}

/** For work that is only wasteful to do twice. It goes ahead without the lock if it can have none, or after a long wait. */
export async function inTurn<Result>(home: string, name: string, work: () => Promise<Result>): Promise<Result> {
  const release = await take(join(home, `${name}.lock`), LONGEST_TURN).catch(() => null);
  return release ? holding(release, work) : work();
}

/** Waits only for another holder. The library's own retries would wait as long on a read-only disk. */
async function take(lockfilePath: string, longestWait: number): Promise<Release> {
  // Losing the lock is no reason to stop: agents ignore it anyway, so it is the last look at a file that protects it.
  const options = { lockfilePath, realpath: false, stale: STALE_AFTER, onCompromised: () => undefined };
  makeFolder(dirname(lockfilePath));
  for (const giveUpAt = performance.now() + longestWait; ; await sleep(RETRY_AFTER)) {
    try {
      return await lock(lockfilePath, options);
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED' || performance.now() > giveUpAt) throw error;
    }
    // One that was left before the clock went back would not go stale until the clock had caught up.
    await stat(lockfilePath)
      .then(({ mtimeMs }) => (mtimeMs > Date.now() + MINUTE ? rmdir(lockfilePath) : undefined))
      .catch(() => undefined);
  }
}

async function holding<Result>(release: Release, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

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
async function take(path: string, longestWait: number): Promise<Release> {
  makeFolder(dirname(path));
  for (const giveUpAt = performance.now() + longestWait; ; await sleep(RETRY_AFTER)) {
    try {
      return await tryOnce(path, Infinity);
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED' || performance.now() > giveUpAt) throw error;
    }
    await clearIfAbandoned(path).catch(() => undefined);
  }
}

function tryOnce(lockfilePath: string, stale: number): Promise<Release> {
  // Losing the lock is no reason to stop: agents ignore it anyway, so it is the last look at a file that protects it.
  const onCompromised = () => undefined;
  return lock(lockfilePath, { lockfilePath, realpath: false, stale, update: STALE_AFTER / 2, onCompromised });
}

/** Under a lock of its own. Left to the library, a second waiter may clear the lock that the first has just taken. */
async function clearIfAbandoned(path: string): Promise<void> {
  if (!(await isAbandoned(path))) return;
  await holding(await tryOnce(`${path}.lock`, STALE_AFTER), async () => {
    if (await isAbandoned(path)) await rmdir(path);
  });
}

/** One that was left before the clock went back is dated in the future. */
async function isAbandoned(path: string): Promise<boolean> {
  const age = Date.now() - (await stat(path)).mtimeMs;
  return age > STALE_AFTER || age < -MINUTE;
}

async function holding<Result>(release: Release, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { MINUTE } from '../../format';
import { causeOf, codeOf } from './errors';

const STALE_AFTER = 5000;
const RETRY_AFTER = 100;
/** The wait outlasts the lock of a process that was killed. */
const RETRIES = 80;
const LONGEST_TURN = MINUTE;

type Release = () => Promise<void>;

/** Keeps other windows and the CLI from the same work. `home` is Lookout's own folder, and must exist. */
export async function whileLocked<Result>(
  home: string,
  name: string,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const path = join(home, `${name}.lock`);
  const release = await take(path, RETRIES).catch((error: unknown) => {
    throw new Error(`could not take ${path}: ${causeOf(error)}`);
  });
  return holding(release, work);
}

/** For work that is only wasteful to do twice. It goes ahead without the lock if it can have none, or after a long wait. */
export async function inTurn<Result>(home: string, name: string, work: () => Promise<Result>): Promise<Result> {
  const release = await awaitTurn(home, name);
  return release ? holding(release, work) : work();
}

async function awaitTurn(home: string, name: string): Promise<Release | null> {
  for (const giveUpAt = performance.now() + LONGEST_TURN; performance.now() < giveUpAt; await sleep(RETRY_AFTER)) {
    try {
      await mkdir(home, { recursive: true, mode: 0o700 });
      return await take(join(home, `${name}.lock`), 0);
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') break;
    }
  }
  return null;
}

function take(lockfilePath: string, retries: number): Promise<Release> {
  return lock(lockfilePath, {
    lockfilePath,
    realpath: false,
    stale: STALE_AFTER,
    retries: { retries, factor: 1, minTimeout: RETRY_AFTER },
    // Losing the lock is no reason to stop: agents ignore it anyway, so it is the last look at a file that protects it.
    onCompromised: () => undefined,
  });
}

async function holding<Result>(release: Release, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}

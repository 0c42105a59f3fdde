import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SECOND } from '../../../format';
import { causeOf, isMissing } from '../../io/errors';
import { lockHolders } from '../../io/lockHolders';
import { Processes } from '../../io/processes';
import type { Presence } from '../../model/presence';
import type { Problem } from '../../model/snapshot';

const LOCK_NAME = /^([\da-f-]{36})\.lock$/i;
/** A lock's file is made a moment before it is locked. */
const TAKEN_WITHIN = 3 * SECOND;
/** Asking who holds a lock is slow, and one that a killed process left stays for days. */
const ASK_AGAIN_AFTER = 30 * SECOND;

interface Lock {
  path: string;
  inode: number;
  madeAt: number;
  askedAt: number;
  /** Undefined where the system cannot say who holds it. */
  holder?: Presence | null;
}

/** A thread is open for as long as a process holds its lock. The file alone proves nothing: a kill leaves it behind. */
export class Locks {
  problem: Problem | null = null;
  private locks = new Map<string, Lock>();
  private readonly everHeld = new Set<string>();
  private readonly processes = new Processes();

  constructor(private readonly folder: string) {}

  refresh(): void {
    const known = this.locks;
    this.locks = new Map();
    this.problem = null;
    try {
      for (const name of readdirSync(this.folder)) {
        const [id, path] = [LOCK_NAME.exec(name)?.[1], join(this.folder, name)];
        const stats = id === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
        if (id === undefined || !stats) continue;
        const [old, inode, madeAt] = [known.get(id), stats.ino, Math.floor(stats.mtimeMs)];
        const isSame = old?.inode === inode && old.madeAt === madeAt;
        this.locks.set(id, isSame ? old : { path, inode, madeAt, askedAt: 0, holder: null });
      }
    } catch (error) {
      if (!isMissing(error)) this.problem = { path: this.folder, message: causeOf(error) };
    }
  }

  presences(): Presence[] {
    const now = Date.now();
    const pids = new Set([...this.locks.values()].flatMap(({ holder }) => holder?.pid ?? []));
    const gone = [...pids].filter((pid) => !this.processes.runsOn(pid, null));
    for (const lock of this.locks.values()) if (gone.includes(lock.holder?.pid ?? 0)) lock.holder = null;
    const unheld = [...this.locks].filter(([, { holder }]) => !holder);
    const isDue = ({ askedAt, madeAt }: Lock) =>
      Math.abs(now - askedAt) > (askedAt - madeAt < TAKEN_WITHIN ? SECOND / 10 : ASK_AGAIN_AFTER);
    if (unheld.some(([, lock]) => isDue(lock))) this.findHolders(unheld, now);
    return [...this.locks.values()].flatMap(({ holder }) => holder ?? []);
  }

  /** Whether having no holder means that the thread is closed. Older versions take no lock. */
  vouchesFor(id: string, version: string | null): boolean {
    const lock = this.locks.get(id);
    if (this.problem || (lock && lock.holder === undefined)) return false;
    const [major = 0, minor = 0] = version?.split('.').map(Number) ?? [Infinity];
    return lock !== undefined || this.everHeld.has(id) || major > 0 || minor >= 177;
  }

  private findHolders(unheld: [string, Lock][], now: number): void {
    const holders = lockHolders(unheld.map(([, { path }]) => path));
    for (const [sessionId, lock] of unheld) {
      const pid = holders?.get(lock.path);
      const ancestors = pid === undefined ? null : this.processes.ancestorsIfRunning(pid, null, now);
      // A lock that was found free has been taken since, though its file is older.
      const startedAt = lock.askedAt - lock.madeAt > TAKEN_WITHIN ? lock.askedAt : lock.madeAt;
      lock.askedAt = now;
      lock.holder = holders ? null : undefined;
      if (pid === undefined || !ancestors) continue;
      this.everHeld.add(sessionId);
      const times = { startedAt, switchedAt: startedAt, statusAt: startedAt };
      const unsaid = { detail: null, cwd: null, userTitle: null, agentTitle: null, host: null, version: null };
      lock.holder = { ...unsaid, ...times, sessionId, pid, ancestors, status: 'logged', mayBeSubagent: 'perhaps' };
    }
  }
}

import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SECOND } from '../../../format';
import { loadJson } from '../../io/loadJson';
import { Processes, workingFolderOf } from '../../io/processes';
import { asNumber, asObject, asPath, asText, type JsonObject } from '../../model/json';
import type { Presence } from '../../model/presence';
import { clientOf } from './clients';

const REST_AFTER_FAILURE = 10 * SECOND;
/** A thread takes its lock a little before the daemon can describe it. */
const KNOWN_WITHIN = 5 * SECOND;
/** A thread whose approvals are reviewed opens its reviewer's at once, which has no file until its first review. */
const REVIEWER_WITHIN = 2 * SECOND;

interface Held {
  lock: Presence;
  shown: Presence;
  isDaemons: boolean;
  /** As the daemon last described it. Null if it would not; undefined until it is asked. */
  thread?: JsonObject | null;
  /** The terminal's own process. */
  client: Pick<Presence, 'pid' | 'ancestors'> | null;
}

/**
 * A plain `codex` leaves its threads to a shared background server, which then holds their locks. That one knows which
 * of them await an answer.
 */
export class Daemon {
  private held = new Map<string, Held>();
  private readonly processes = new Processes();
  private isAsking = false;
  private restsUntil = 0;

  constructor(private readonly root: string) {}

  /** Adds what is known of each lock's holder. A presence is the same object for as long as it is unchanged. */
  presences(locks: readonly Presence[]): Presence[] {
    const known = this.held;
    this.held = new Map(
      locks.map((lock) => {
        const old = known.get(lock.sessionId);
        return [lock.sessionId, old?.lock === lock ? old : this.newHeld(lock, locks)];
      }),
    );
    return [...this.held.values()].flatMap((held) => {
      if (held.isDaemons) this.update(held);
      return sessionOf(held) === held.lock.sessionId ? held.shown : [];
    });
  }

  /** Asks about these sessions, and about each thread that is new. */
  consult(sessionIds: readonly string[]): Promise<void> | null {
    const isNew = ({ thread, lock }: Held) =>
      thread === undefined || (thread === null && Date.now() - lock.startedAt < KNOWN_WITHIN);
    const wanted = [...this.held.values()].filter(
      (held) => held.isDaemons && (isNew(held) || sessionIds.includes(sessionOf(held))),
    );
    return wanted.length === 0 || this.isAsking || performance.now() < this.restsUntil ? null : this.ask(wanted);
  }

  private async ask(wanted: readonly Held[]): Promise<void> {
    this.isAsking = true;
    const socket = join(this.root, 'app-server-control', 'app-server-control.sock');
    const ids = wanted.map(({ lock }) => lock.sessionId);
    // Without an answer, the state is shown as a guess.
    const threads = await import('./daemonClient')
      .then(({ readThreads }) => readThreads(socket, ids))
      .catch(() => null);
    for (const held of wanted) {
      const isNew = !held.thread;
      held.thread = threads ? (threads.get(held.lock.sessionId) ?? null) : undefined;
      const cwd = asPath(held.thread?.cwd);
      if (isNew && cwd) held.client = clientOf(held.lock, cwd, this.otherHolders(), this.processes);
    }
    this.restsUntil = threads ? 0 : performance.now() + REST_AFTER_FAILURE;
    this.isAsking = false;
  }

  private otherHolders(): Set<number | null> {
    return new Set([...this.held.values()].map(({ lock }) => lock.pid));
  }

  private newHeld(lock: Presence, locks: readonly Presence[]): Held {
    const record = loadJson(join(this.root, 'app-server-daemon', 'daemon.pid'));
    const isDaemons = record.kind === 'ok' && asNumber(record.value.pid) === lock.pid;
    const cwd = isDaemons || lock.pid === null ? null : workingFolderOf(lock.pid);
    const follows = ({ pid, startedAt, sessionId }: Presence) =>
      pid === lock.pid && sessionId < lock.sessionId && Math.abs(lock.startedAt - startedAt) < REVIEWER_WITHIN;
    const mayBeSubagent = locks.some(follows) ? 'probably' : lock.mayBeSubagent;
    return { lock, shown: { ...lock, cwd, mayBeSubagent }, isDaemons, client: null };
  }

  private update(held: Held): void {
    const { lock, thread } = held;
    if (held.client && !this.processes.runsOn(held.client.pid ?? 0, null)) held.client = null;
    const family = [...this.held.values()].filter((other) => sessionOf(other) === lock.sessionId);
    const shown: Presence = {
      ...lock,
      // The daemon's own ancestors lead only to the terminal that happened to start it.
      ...(held.client ?? { ancestors: [], host: 'Codex’s background server' }),
      cwd: asPath(thread?.cwd),
      // It describes no reviewer's thread.
      mayBeSubagent: thread ? undefined : 'probably',
      asks: thread ? family.some(awaitsAnswer) : undefined,
    };
    if (!isDeepStrictEqual(shown, held.shown)) held.shown = shown;
  }
}

function sessionOf({ lock, thread }: Held): string {
  return asText(thread?.sessionId) ?? lock.sessionId;
}

function awaitsAnswer({ thread }: Held): boolean {
  const { activeFlags } = asObject(thread?.status);
  return Array.isArray(activeFlags) && activeFlags.some((flag) => asText(flag)?.startsWith('waitingOn'));
}

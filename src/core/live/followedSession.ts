import type { Config } from '../config';
import type { Repositories } from '../io/repositories';
import { describeSession } from '../model/describe';
import type { ThreadId } from '../model/events';
import { mostUrgent, type Presence } from '../model/presence';
import type { Session } from '../model/session';
import { oneLine } from '../model/text';
import { EMPTY_THREAD, type ReportedTotal, type Thread } from '../model/thread';
import type { Provider, Source } from '../providers/provider';
import { accountOf } from '../usage/account';
import { entryFor, type Pricer } from '../usage/prices';
import type { RequestTable } from '../usage/requestTable';
import type { FileState, FollowedFile } from './followedFile';

/** What a session is described against. */
export interface Surroundings {
  provider: Provider;
  table: RequestTable;
  price: Pricer;
  contextWindows: Config['contextWindows'];
  hasHistory: boolean;
  repositories: Repositories;
  totalsOf(sessionId: string): readonly ReportedTotal[] | null;
}

/** One session's files and processes, and its description, which is kept until either changes. */
export class FollowedSession {
  readonly files = new Map<string, FollowedFile>();
  presence: Presence | null = null;
  /** The session that this one's reported cost went on from. */
  parentId: string | null = null;
  /** When the description runs out; 0 if it has. */
  expiresAt = 0;
  checkedAgainstHistory = false;
  private wentIdleAt = 0;
  private loaded = false;
  private described: Session | null = null;

  constructor(
    readonly id: string,
    public source: Source,
  ) {}

  get isOpen(): boolean {
    return this.presence !== null || (this.described !== null && this.described.state !== 'closed');
  }

  get hasContent(): boolean {
    return this.presence !== null || this.states().some(({ threads, rows }) => threads.size + rows.size > 0);
  }

  /** Its first requests may be copies from a session that no line names. Only the whole history can tell. */
  get needsHistory(): boolean {
    const isOwn = ({ file, state }: FollowedFile) => file.thread === null && state?.threads.has(null);
    return !this.checkedAgainstHistory && [...this.files.values()].some((file) => isOwn(file) && file.state?.mayBeCopy);
  }

  invalidate(): void {
    this.expiresAt = 0;
  }

  /** Returns whether anything changed. */
  setPresences(presences: readonly Presence[], now: number): boolean {
    const presence = mostUrgent(presences);
    if (presence === this.presence) return false;
    if (presence?.status === 'idle' && this.presence?.status === 'busy') this.wentIdleAt = now;
    this.presence = presence;
    this.invalidate();
    return true;
  }

  /** Where two files hold one thread, as a folder and its backup do, the later one speaks. */
  threads(): Map<ThreadId, Thread> {
    const threads = new Map<ThreadId, Thread>();
    for (const [id, thread] of this.states().flatMap((state) => [...state.threads])) {
      const other = threads.get(id) ?? EMPTY_THREAD;
      const latest = thread.lastAt >= other.lastAt ? thread : other;
      threads.set(
        id,
        other === EMPTY_THREAD ? thread : { ...latest, subagents: new Map([...other.subagents, ...thread.subagents]) },
      );
    }
    return threads;
  }

  /** The same object comes back for as long as nothing in it differs. */
  describe({ provider, repositories, contextWindows, hasHistory, ...books }: Surroundings, now: number): Session {
    if (this.described && now < this.expiresAt) return this.described;
    this.loaded ||= [...this.files.values()].every(({ state }) => state !== null) && !(hasHistory && this.needsHistory);

    const { id, presence, source, wentIdleAt } = this;
    const threads = this.threads();
    const main = threads.get(null) ?? EMPTY_THREAD;
    const rows = this.loaded ? this.states().flatMap((state) => [...state.rows]) : [];
    rows.sort(([a], [b]) => Number(a !== null) - Number(b !== null));
    const account = accountOf({ ...books, sessionId: id, main, rows }, now);
    const cwd = main.cwd ?? presence?.cwd ?? [...threads.values()].find((thread) => thread.cwd)?.cwd ?? null;
    const branch = main.cwd === null && cwd !== null && presence ? repositories.branchOf(cwd) : main.branch;

    const { session, expiresAt } = describeSession(
      {
        id,
        agent: provider.id,
        threads,
        presence,
        announces: source.announces(id, main.version),
        wentIdleAt,
        place: { cwd, project: cwd && repositories.projectOf(cwd), branch: oneLine(branch) },
        modelName: oneLine(main.model && provider.modelName(main.model)),
        context: source.contextOf(main, cwd, entryFor(provider.prices, contextWindows, main.model ?? '')),
        account,
        loading: !this.loaded,
      },
      now,
    );
    this.expiresAt = expiresAt;
    this.parentId = account.parentId;
    if (!this.described || JSON.stringify(session) !== JSON.stringify(this.described)) this.described = session;
    return this.described;
  }

  private states(): FileState[] {
    return [...this.files.values()].flatMap(({ state }) => state ?? []);
  }
}

import { dirname } from 'node:path';
import type { CatalogFile } from '../io/catalog';
import type { Provider } from '../providers/provider';
import type { RequestTable } from '../usage/requestTable';
import { FollowedFile } from './followedFile';
import type { FollowedSession } from './followedSession';
import type { OpenRoot } from './openRoot';
import { ReadQueue, Urgency } from './readQueue';

/** Keeps the files of one agent's followed sessions read, the most urgent first. */
export class SessionFiles {
  private readonly queue = new ReadQueue();

  constructor(
    private readonly provider: Provider,
    private readonly roots: readonly OpenRoot[],
    private readonly table: RequestTable,
    private readonly sessions: ReadonlyMap<string, FollowedSession>,
  ) {}

  get isBusy(): boolean {
    return !this.queue.isEmpty;
  }

  filesOf(id: string): CatalogFile[] {
    return this.roots.flatMap(({ catalog }) => catalog.filesOf(id));
  }

  /** Does a few milliseconds of reading, and names each session that it was for. */
  work(onRead: (sessionId: string) => void): void {
    this.queue.takeTurn(({ file }, outcome) => {
      if (outcome === 'missing') for (const { catalog } of this.roots) catalog.list(dirname(file.path));
      onRead(file.sessionId);
    });
  }

  release(session: FollowedSession): void {
    for (const file of session.files.values()) this.queue.remove(file);
  }

  /** Makes a session's files those that the catalogs list. */
  sync(session: FollowedSession): void {
    const present = new Map(this.filesOf(session.id).map((file) => [file.path, file]));
    for (const [path, file] of session.files) {
      if (present.has(path)) continue;
      session.files.delete(path);
      this.queue.remove(file);
      session.invalidate();
    }
    for (const [path, file] of present) {
      if (session.files.has(path)) continue;
      const followed = new FollowedFile(file, this.provider, this.table);
      session.files.set(path, followed);
      // A sub-agent that turns up after a clear was not cut short in the session before.
      if (file.thread !== null && session.presence?.switchedAt)
        for (const other of this.sessions.values())
          if (!other.presence && other.threads().has(file.thread)) other.invalidate();
      this.enqueue(session, followed);
    }
  }

  /** Lists its folders again, and reads what has changed. */
  recheck(session: FollowedSession): void {
    for (const { catalog } of this.roots) for (const folder of catalog.foldersOf(session.id)) catalog.list(folder);
    this.recheckFiles(session);
  }

  recheckFiles(session: FollowedSession): void {
    for (const file of session.files.values()) if (!file.state || file.hasChanged()) this.enqueue(session, file);
  }

  recheckFolder(folder: string): void {
    for (const session of this.sessions.values()) {
      for (const [path, file] of session.files) {
        if (file.state && dirname(path) === folder && file.hasChanged()) this.enqueue(session, file);
      }
    }
  }

  enqueue({ presence }: FollowedSession, file: FollowedFile): void {
    const waits = presence?.status === 'permission' || presence?.status === 'question';
    const firstRead = presence ? (waits ? Urgency.waiting : Urgency.open) : Urgency.background;
    this.queue.add(file, file.state ? Urgency.append : firstRead);
  }
}

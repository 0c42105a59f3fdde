import { dirname, join } from 'node:path';
import { DEFAULT_CONFIG, type Config } from '../config';
import type { Dossier } from '../detail/dossier';
import { Ledger, type LedgerData } from '../history/ledger';
import type { Repositories } from '../io/repositories';
import type { Presence } from '../model/presence';
import type { Session } from '../model/session';
import { NO_SIGNALS } from '../model/signals';
import type { RootReport } from '../model/snapshot';
import type { Root } from '../roots';
import type { Environment, Provider, Source } from '../providers/provider';
import { LIMITS_KEPT_FOR, type RootReadings } from '../usage/limits';
import { createPricer } from '../usage/prices';
import type { Books } from '../usage/report';
import type { CatalogFile } from '../io/catalog';
import { FollowedFile } from './followedFile';
import { FollowedSession, type Surroundings } from './followedSession';
import { OpenRoot } from './openRoot';
import { reportRoot } from './rootReport';
import type { Interest } from './scope';
import { SessionFiles } from './sessionFiles';

interface Shared {
  env: Environment;
  repositories: Repositories;
  hasHistory: boolean;
  wantsLimits: boolean;
}

/** Decides which of one agent's sessions to follow, across its roots. It has no timers: the engine says when to look. */
export class AgentTracker {
  readonly roots: OpenRoot[];
  private readonly sessions = new Map<string, FollowedSession>();
  /** Sessions that are followed for their own sake, and not only because a fork needs them. */
  private readonly wanted = new Set<string>();
  /** Sessions whose list of files has changed. */
  private readonly reshaped = new Set<string>();
  /** For each parent, the sessions whose reported cost went on from it. */
  private readonly forks = new Map<string, Set<string>>();
  /** Whether each presence that has no transcript yet is taken for a sub-agent's. */
  private readonly withheld = new Map<string, boolean>();
  /** The session that was last written to, where its limits are wanted however long ago that was. */
  private readonly latest: { id: string; at: number } | null;
  private readonly files: SessionFiles;
  /** The table's requests are the history's and the followed sessions' together. */
  readonly ledger = new Ledger();
  private readonly surroundings: Surroundings;

  constructor(
    readonly provider: Provider,
    roots: readonly Root[],
    private readonly interest: Interest,
    { env, repositories, hasHistory, wantsLimits }: Shared,
  ) {
    this.latest = wantsLimits && provider.logsLimits ? { id: '', at: Date.now() - LIMITS_KEPT_FOR } : null;
    const { table } = this.ledger;
    table.onRevised = (id) => this.sessions.get(id)?.invalidate();
    const totalsOf = (id: string) => this.sessions.get(id)?.threads().get(null)?.totals ?? null;
    const recordOf = (id: string) => this.ledger.sessions.get(id);
    this.surroundings = {
      provider,
      table,
      repositories,
      totalsOf,
      recordOf,
      signalsOf: (id) =>
        this.roots.find(({ signals }) => signals.sessions.has(id))?.signals.sessions.get(id) ?? NO_SIGNALS,
      hasHistory,
      config: DEFAULT_CONFIG,
      price: createPricer(provider.prices, DEFAULT_CONFIG),
    };
    this.roots = roots.map((root) => new OpenRoot(root, env, (id) => this.sessions.get(id)?.invalidate()));
    this.files = new SessionFiles(provider, this.roots, table, this.sessions);
    for (const { catalog, signals } of this.roots) {
      catalog.onChange = (id) => this.reshaped.add(id);
      signals.onChange = (id) => this.sessions.get(id)?.invalidate();
    }
  }

  get books(): Books {
    const { provider, table, price } = this.surroundings;
    return { agent: provider.id, table, price, projectOf: (id) => this.ledger.sessions.get(id)?.project ?? null };
  }

  get isBusy(): boolean {
    return this.files.isBusy || this.reshaped.size > 0;
  }

  get needsHistory(): boolean {
    return [...this.wanted].some((id) => this.sessions.get(id)?.needsHistory);
  }

  /** When a description next runs out. */
  get expiresAt(): number {
    let soonest = Infinity;
    for (const id of this.wanted) {
      const session = this.sessions.get(id);
      if (session && session.expiresAt < soonest && session.hasContent) soonest = session.expiresAt;
    }
    return soonest;
  }

  configure(config: Config): void {
    this.surroundings.price = createPricer(this.provider.prices, config);
    this.surroundings.config = config;
    for (const session of this.sessions.values()) session.invalidate();
  }

  /** Takes in the stored history, which knows every claim to a request, also from files that are long gone. */
  absorb(ledgers: readonly Omit<LedgerData, 'files'>[]): void {
    for (const ledger of ledgers) this.ledger.merge({ ...ledger, files: [] });
    for (const session of this.sessions.values()) {
      if (session.needsHistory) session.invalidate();
      session.checkedAgainstHistory = true;
    }
  }

  /** Lists everything again, takes up sessions that have become of interest, and lets go of the rest. */
  survey(now: number): void {
    for (const { catalog } of this.roots) catalog.listAll();
    this.sweep(now);
    for (const id of this.roots.flatMap(({ catalog }) => catalog.sessionIds())) this.reshaped.add(id);
    for (const [id, session] of this.sessions) {
      if (session.isOpen) session.checkSetting(this.surroundings);
      if (session.isOpen || this.isOfInterest(id) || id === this.latest?.id) this.files.recheck(session);
      else if (this.forks.has(id)) this.wanted.delete(id);
      else this.release(session);
    }
  }

  /** Looks again at all that is open, in case a file event was lost. */
  sweep(now: number): void {
    for (const { catalog, source } of this.roots) {
      catalog.list(catalog.root);
      source.refresh();
    }
    this.checkProcesses(now);
    const open = [...this.sessions.values()].filter((session) => session.isOpen);
    // A transcript is made by the first prompt, and only a listing can find it.
    const awaitsTranscript = open.some(
      ({ files, presence }) => files.size === 0 && presence?.status !== 'idle' && presence?.status !== 'logged',
    );
    if (awaitsTranscript) for (const { catalog } of this.roots) catalog.listAll();
    for (const session of open) if (session.hasStirred()) this.files.recheck(session);
  }

  /** Looks for what makes no file event: a kill, and on some systems a write to a file that stays open. */
  poll(now: number): void {
    this.checkProcesses(now);
    if (!this.provider.holdsFilesOpen) return;
    for (const session of this.sessions.values()) if (session.isOpen) this.files.recheckFiles(session);
  }

  private checkProcesses(now: number): void {
    const bySession = new Map<string, Presence[]>();
    for (const root of this.roots) {
      for (const presence of root.presences()) {
        if (this.isWithheld(presence)) continue;
        bySession.set(presence.sessionId, [...(bySession.get(presence.sessionId) ?? []), presence]);
        if (!this.wanted.has(presence.sessionId)) this.follow(presence.sessionId, root.source);
        this.wanted.add(presence.sessionId);
      }
    }
    for (const [id, session] of this.sessions) {
      const wasOpen = session.presence !== null;
      // A closed session's own folders were not watched, and a closing one writes its last lines.
      if (session.setPresences(bySession.get(id) ?? [], now) && wasOpen !== bySession.has(id))
        this.files.recheck(session);
    }
  }

  /** Asks the agent about the sessions whose files leave a doubt. Null when there is nothing to ask. */
  consult(): Promise<unknown> | null {
    const asked = this.roots.flatMap(({ source }) => {
      const sessions = source.consult ? [...this.sessions.values()].filter((session) => session.source === source) : [];
      const ids = sessions.filter(({ isInDoubt }) => isInDoubt).map(({ id }) => id);
      return source.consult?.(ids) ?? [];
    });
    return asked.length > 0 ? Promise.all(asked).then(() => this.checkProcesses(Date.now())) : null;
  }

  /** Something in `folder` changed: `name`, or anything if that is null. */
  hint(folder: string, name: string | null, now: number): void {
    for (const { catalog, source } of this.roots) {
      const kind = catalog.kindOf(folder);
      if (kind === undefined) continue;
      const file = name === null ? undefined : catalog.fileAt(join(folder, name));
      if (file) {
        this.touch(file);
      } else if (kind === 'registry' || folder === catalog.root) {
        catalog.list(folder);
        source.refresh(kind === 'registry' ? (name ?? undefined) : undefined);
        this.checkProcesses(now);
      } else {
        catalog.list(folder);
        if (name === null) this.files.recheckFolder(folder);
      }
    }
  }

  /** Does a few milliseconds of reading. */
  work(): void {
    for (const id of this.reshaped) {
      const session = this.sessions.get(id);
      if (session) this.files.sync(session);
      if (!this.wanted.has(id) && this.isOfInterest(id)) {
        this.follow(id);
        this.wanted.add(id);
      }
      this.reshaped.delete(id);
    }
    if (this.latest?.id && !this.wanted.has(this.latest.id)) {
      this.follow(this.latest.id);
      this.wanted.add(this.latest.id);
    }
    this.files.work((id) => {
      this.sessions.get(id)?.invalidate();
      for (const fork of this.forks.get(id) ?? []) this.sessions.get(fork)?.invalidate();
    });
  }

  describe(now: number): Session[] {
    return [...this.wanted].flatMap((id) => {
      const session = this.sessions.get(id);
      if (!session?.hasContent) return [];
      const description = this.dossierOf(session, now).session;
      // The history learns of a new session only at its next update.
      if (description.project && !description.loading && !this.ledger.sessions.has(id))
        this.ledger.describe({ id, project: description.project });
      if (!description.loading) this.followParent(session);
      return description;
    });
  }

  dossierOf(session: FollowedSession, now: number): Dossier {
    return session.describe(this.surroundings, now);
  }

  followed(id: string): FollowedSession | undefined {
    return this.wanted.has(id) ? this.sessions.get(id) : undefined;
  }

  /** A session that is not kept current, with its files still to be read. The history must be in. */
  unfollowed(id: string): FollowedSession {
    const { source } = this.roots.find(({ catalog }) => catalog.filesOf(id).length > 0) ?? this.roots[0] ?? {};
    if (!source) throw new Error(`${this.provider.name} has no folder`);
    const session = Object.assign(new FollowedSession(id, source), { checkedAgainstHistory: true });
    for (const file of this.filesOf(id))
      session.files.set(file.path, new FollowedFile(file, this.provider, this.ledger.table));
    return session;
  }

  /** The folders whose file events matter. Polling can stand in for the `urgent` ones, which are few. */
  folders(): { urgent: string[]; other: string[] } {
    const open = [...this.sessions.values()].filter((session) => session.isOpen);
    const urgent = this.roots.flatMap(({ catalog }) => [
      catalog.root,
      ...catalog.foldersOfKind('registry'),
      ...open.flatMap(({ files }) => [...files.keys()].map((path) => dirname(path))),
      ...open.flatMap(({ id }) => catalog.foldersOf(id)),
    ]);
    // There may be more shelves than watchers. The outer ones matter most, and then the last, as of one for each day.
    const shelves = this.roots.flatMap(({ catalog }) => catalog.shelvesByDepth());
    return { urgent: [...new Set(urgent)], other: shelves };
  }

  reports(): RootReport[] {
    const files = [...this.sessions.values()].flatMap((session) => [...session.files.values()]);
    return this.roots.map(({ root, catalog, source }) => reportRoot(root, catalog, source, files));
  }

  limitReadings(): RootReadings[] {
    return this.roots.map((root) => root.limitReadings(this.sessions));
  }

  projectAt(cwd: string): string {
    return this.surroundings.repositories.projectOf(cwd);
  }

  filesOf(id: string): CatalogFile[] {
    return this.files.filesOf(id);
  }

  private isOfInterest(id: string): boolean {
    return this.interest(id, () => {
      const at = Math.max(...this.roots.map(({ catalog }) => catalog.modifiedAt(id)));
      if (this.latest && at > this.latest.at) Object.assign(this.latest, { id, at });
      return at;
    });
  }

  /** What a process opens in the middle of a turn is no new session of the user's, unless a transcript says so. */
  private isWithheld(presence: Presence): boolean {
    if (!presence.mayBeSubagent || this.filesOf(presence.sessionId).length > 0) return false;
    if (presence.mayBeSubagent === 'probably') return true;
    const withheld =
      this.withheld.get(presence.sessionId) ??
      [...this.sessions.values()].some((other) => other.presence?.pid === presence.pid && other.isInMidTurn);
    this.withheld.set(presence.sessionId, withheld);
    return withheld;
  }

  private follow(id: string, announcedBy?: Source): void {
    const source = announcedBy ?? this.roots.find(({ catalog }) => catalog.filesOf(id).length > 0)?.source;
    if (!source) return;
    const session = this.sessions.get(id) ?? new FollowedSession(id, source);
    session.source = source;
    session.invalidate();
    this.sessions.set(id, session);
    this.files.sync(session);
  }

  private release(session: FollowedSession): void {
    this.files.release(session);
    this.sessions.delete(session.id);
    this.wanted.delete(session.id);
  }

  /** A fork's reported cost depends on its parent, which may be long closed. */
  private followParent({ id, parentId }: FollowedSession): void {
    if (parentId === null) return;
    this.forks.set(parentId, (this.forks.get(parentId) ?? new Set<string>()).add(id));
    if (!this.sessions.has(parentId)) this.follow(parentId);
  }

  private touch({ sessionId, path }: CatalogFile): void {
    const session = this.sessions.get(sessionId);
    const file = session?.files.get(path);
    if (session && file) this.files.enqueue(session, file);
    if (!this.wanted.has(sessionId)) this.reshaped.add(sessionId);
  }
}

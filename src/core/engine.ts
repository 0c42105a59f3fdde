import { existsSync } from 'node:fs';
import { SECOND } from '../format';
import { DEFAULT_CONFIG, loadConfig } from './config';
import type { Dossier } from './detail/dossier';
import { GuestSessions } from './guests/guestSessions';
import type { GuestNews } from './guests/report';
import type { HistorySource, HistoryUpdate } from './history/thread';
import { causeOf } from './io/errors';
import { FolderWatchers } from './io/folderWatchers';
import { Repositories } from './io/repositories';
import { AgentTracker } from './live/agentTracker';
import { HistoryKeeper } from './live/historyKeeper';
import { Inbox } from './live/inbox';
import { interestIn, type Scope } from './live/scope';
import { Snapshots } from './live/snapshots';
import type { Session } from './model/session';
import type { Snapshot } from './model/snapshot';
import type { Environment } from './providers/provider';
import type { Root } from './roots';

/** A kill makes no file event, so processes are checked this often. */
const TICK = SECOND;
const TICKS_PER_SWEEP = 10;
const TICKS_PER_SURVEY = 60;
/** One step of an agent is a few writes, and each is shown at once. A longer burst is shown at most this often. */
const PUBLISH_GAP = 20;
const PUBLISHED_AT_ONCE = 4;
/** While files are read, describing every session at each step would slow the reading. */
const PUBLISH_GAP_READING = 50;
/** At the start a session is in every few milliseconds, and an editor that is itself starting would draw each. */
const PUBLISH_GAP_LOADING = 200;

export interface EngineOptions {
  roots: readonly Root[];
  env: Environment;
  scope: Scope;
  /** Lookout's own folder. */
  home: string;
  /** Kept current while watching today. Otherwise it is asked only when a session may be an unmarked fork. */
  history?: HistorySource;
}

/** Turns the agents' folders into sessions, and decides when to look and to publish. It never writes to them. */
export class Engine {
  readonly trackers: readonly AgentTracker[];
  config = DEFAULT_CONFIG;
  configProblem: string | null = null;
  /** Called whenever anything may have changed, also where no snapshot shows it. */
  onPublish: () => void = () => undefined;
  private readonly repositories = new Repositories();
  private readonly guests = new GuestSessions(this.repositories);
  private watchers: FolderWatchers | null = null;
  /** Folders that matter and have no watcher: a root that does not exist yet, or the system ran out. */
  private polled: string[] = [];
  private listener: (snapshot: Snapshot) => void = () => undefined;
  private readonly history: HistoryKeeper | null;
  private readonly inbox: Inbox;
  private readonly snapshots: Snapshots;
  private publishedAt = -Infinity;
  /** Each publication moves this on by a gap. A quiet spell leaves it a few gaps behind, as room for a burst. */
  private pacedUntil = -Infinity;
  private ticker?: NodeJS.Timeout;
  private publishTimer?: NodeJS.Timeout;
  private workTimer?: NodeJS.Immediate;

  constructor(private readonly options: EngineOptions) {
    const { roots, env, scope, history } = options;
    const shared = {
      env,
      repositories: this.repositories,
      hasHistory: history !== undefined,
      wantsLimits: scope === 'today',
    };
    this.trackers = [...new Set(roots.map(({ provider }) => provider))].map((provider) => {
      const own = roots.filter((root) => root.provider === provider);
      return new AgentTracker(provider, own, interestIn(scope), shared);
    });
    this.snapshots = new Snapshots(this.trackers, this.guests, scope === 'today');
    this.inbox = new Inbox(
      options.home,
      this.trackers.flatMap((tracker) => tracker.roots),
    );
    this.history = history
      ? new HistoryKeeper(
          history,
          (ledgers) => this.absorb(ledgers),
          () => this.wake(),
          () =>
            [
              this.trackers.map(({ books }) => books.table.revision),
              this.snapshot.roots.map(({ sessions }) => sessions),
            ].join(),
        )
      : null;
    this.readConfig();
  }

  /** The last one made. */
  get snapshot(): Snapshot {
    return this.snapshots.last;
  }

  /** Lists the folders and reads the registry, but no transcript. */
  peek(): Snapshot {
    this.survey();
    return this.takeSnapshot();
  }

  /** Reads everything in scope once, without watching. */
  read(): Snapshot {
    return this.finishReading(this.peek());
  }

  /** The same, and then settles any doubt: about a fork against the history, and about a state with the agent. */
  async readWithHistory(): Promise<Snapshot> {
    const snapshot = this.read();
    const answers = this.trackers.flatMap((tracker) => tracker.consult() ?? []);
    if (this.needsHistory) answers.push(this.updateHistory());
    if (answers.length === 0) return snapshot;
    await Promise.all(answers);
    return this.finishReading(this.takeSnapshot());
  }

  async updateHistory(): Promise<void> {
    await this.history?.update();
  }

  /** Whether the stored history has been taken in. If it has not, that starts now. */
  requireHistory(): boolean {
    if (this.history?.isIn === false) void this.updateHistory();
    return this.history?.isIn ?? !this.snapshot.loading;
  }

  /** Those in the history, once it is in. */
  knownProjects(): string[] {
    const records = this.trackers.flatMap(({ ledger }) => [...ledger.sessions.values()]);
    return [...new Set(records.flatMap(({ project }) => project ?? []))];
  }

  /** For a session of the last snapshot. */
  dossierOf(session: Session): Dossier | undefined {
    const tracker = this.trackers.find(({ provider }) => provider.id === session.agent);
    const followed = tracker?.followed(session.id);
    return followed && tracker?.dossierOf(followed, Date.now());
  }

  /**
   * Calls `listener` with the first cards as soon as the registry is read, and then on every change.
   * Transcripts are left unread for `headStart` milliseconds, unless a file changes first.
   */
  watch(listener: (snapshot: Snapshot) => void, headStart = 0): void {
    this.listener = listener;
    this.watchers = new FolderWatchers((folder, name) => {
      this.hint(folder, name);
      this.wake();
    });
    let ticks = 0;
    this.ticker = setInterval(() => this.tick(++ticks), TICK);
    this.survey();
    this.publish(headStart);
  }

  hear(news: GuestNews): void {
    this.guests.take(news, Date.now());
    this.wake();
  }

  /** Looks at everything again now. */
  refresh(): void {
    this.tick(0);
    void this.history?.update();
  }

  dispose(): void {
    clearInterval(this.ticker);
    clearTimeout(this.publishTimer);
    clearImmediate(this.workTimer);
    this.watchers?.dispose();
    this.watchers = null;
  }

  private get isBusy(): boolean {
    return this.trackers.some((tracker) => tracker.isBusy);
  }

  private get needsHistory(): boolean {
    return this.history !== null && this.trackers.some((tracker) => tracker.needsHistory);
  }

  private survey(): void {
    this.inbox.sweep();
    for (const tracker of this.trackers) tracker.survey(Date.now());
  }

  private finishReading(first: Snapshot): Snapshot {
    let snapshot = first;
    // Describing a fork can turn up a parent to read.
    while (this.isBusy) {
      for (const tracker of this.trackers) while (tracker.isBusy) tracker.work();
      snapshot = this.takeSnapshot();
    }
    return snapshot;
  }

  private absorb(ledgers: HistoryUpdate['ledgers']): void {
    for (const tracker of this.trackers) tracker.absorb(ledgers.filter(({ agent }) => agent === tracker.provider.id));
  }

  /** A broken file leaves the last good settings in force. */
  private readConfig(): void {
    let { config } = this;
    try {
      config = loadConfig(this.options.home);
      this.configProblem = null;
    } catch (error) {
      this.configProblem = causeOf(error);
    }
    if (JSON.stringify(config) === JSON.stringify(this.config)) return;
    this.config = config;
    for (const tracker of this.trackers) tracker.configure(config);
  }

  private hint(folder: string, name: string | null): void {
    this.inbox.hint(folder, name);
    for (const tracker of this.trackers) tracker.hint(folder, name, Date.now());
  }

  private tick(count: number): void {
    const now = Date.now();
    const surveys = count % TICKS_PER_SURVEY === 0;
    const sweeps = count % TICKS_PER_SWEEP === 0;
    if (surveys) this.repositories.forget();
    if (surveys) this.watchers?.dropStrays();
    if (sweeps) this.readConfig();
    if (sweeps) this.inbox.sweep();
    for (const tracker of this.trackers) {
      if (surveys) tracker.survey(now);
      else if (sweeps) tracker.sweep(now);
      else tracker.poll(now);
      void tracker.consult()?.then(() => this.wake());
    }
    // Most people lack one agent's folder for good, and should not pay for it every second.
    const polled = this.polled.filter((folder) => existsSync(folder));
    for (const folder of polled) this.hint(folder, null);
    const expired = this.guests.hasLostOne || this.trackers.some((tracker) => tracker.expiresAt <= now);
    if (sweeps || expired || this.isBusy || polled.length > 0) this.wake();
  }

  private wake(): void {
    if (!this.watchers) return;
    this.workTimer ??= setImmediate(() => {
      this.workTimer = undefined;
      for (const tracker of this.trackers) if (tracker.isBusy) tracker.work();
      const busy = this.isBusy;
      const readingGap = this.snapshot.loading ? PUBLISH_GAP_LOADING : PUBLISH_GAP_READING;
      const wait = (busy ? this.publishedAt + readingGap : this.pacedUntil) - performance.now();
      if (wait <= 0) this.publish();
      else if (busy) this.wake();
      else this.publishIn(wait);
    });
  }

  private publishIn(delay: number): void {
    clearTimeout(this.publishTimer);
    this.publishTimer = setTimeout(() => this.publish(), delay);
  }

  private publish(pause = 0): void {
    const previous = this.snapshot;
    const snapshot = this.takeSnapshot();
    this.publishedAt = performance.now();
    this.pacedUntil = Math.max(this.pacedUntil, this.publishedAt - (PUBLISHED_AT_ONCE - 1) * PUBLISH_GAP) + PUBLISH_GAP;
    if (snapshot !== previous) this.listener(snapshot);
    this.updateWatchers();
    // The tick catches any expiry further off.
    const expiresIn = Math.min(...this.trackers.map((tracker) => tracker.expiresAt)) - Date.now();
    if (this.isBusy && pause > 0) this.publishIn(pause);
    else if (this.isBusy) this.wake();
    else if (expiresIn < TICK) this.publishIn(Math.max(expiresIn, 1));
    this.onPublish();
    // Live sessions come first.
    const keepsHistory = this.options.scope === 'today' && this.history?.isDue === true;
    if (!this.isBusy && (keepsHistory || this.needsHistory)) void this.history?.update();
  }

  private updateWatchers(): void {
    const { watchers } = this;
    if (!watchers) return;
    const folders = this.trackers.map((tracker) => tracker.folders());
    const urgent = folders.flatMap((group) => group.urgent);
    // Whatever happened between a folder's listing and its watcher's start made no event.
    for (const folder of watchers.keep([...urgent, ...this.inbox.folders, ...folders.flatMap((group) => group.other)]))
      this.hint(folder, null);
    this.polled = urgent.filter((folder) => !watchers.has(folder));
  }

  private takeSnapshot(): Snapshot {
    const standing = {
      config: this.config,
      isReading: () => this.isBusy || this.needsHistory,
      scanProgress: this.history?.progress ?? null,
      warnings: [this.configProblem ?? [], this.history?.warnings ?? [], this.inbox.warnings].flat(),
    };
    return this.snapshots.take(standing, Date.now());
  }
}

import { advise, NO_ADVICE, withAdvice } from '../advisor/advise';
import { maxBy } from '../advisor/rule';
import type { Config } from '../config';
import { editedFilesIn } from '../detail/activity';
import type { Dossier } from '../detail/dossier';
import type { SessionRecord } from '../history/ledger';
import { isArchived } from '../io/catalog';
import type { Repositories } from '../io/repositories';
import { describeSession } from '../model/describe';
import type { ThreadId } from '../model/events';
import { mostUrgent, type Presence } from '../model/presence';
import type { Signals } from '../model/signals';
import { oneLine } from '../model/text';
import { EMPTY_THREAD, reduce, type ReportedTotal, type Thread } from '../model/thread';
import type { Provider, Source } from '../providers/provider';
import { accountOf, NO_ACCOUNT } from '../usage/account';
import { burnOf } from '../usage/burnRate';
import type { LimitReading } from '../usage/limits';
import { entryFor, type Pricer } from '../usage/prices';
import type { RequestTable } from '../usage/requestTable';
import { storyInHistory, storyOf, type Story } from '../usage/story';
import type { FileState, FollowedFile } from './followedFile';

/** What a session is described against. */
export interface Surroundings {
  provider: Provider;
  table: RequestTable;
  price: Pricer;
  config: Config;
  hasHistory: boolean;
  repositories: Repositories;
  totalsOf: (sessionId: string) => readonly ReportedTotal[] | null;
  recordOf(sessionId: string): SessionRecord | undefined;
  signalsOf(sessionId: string): Signals;
}

/** One session's files and processes, and its description, which is kept until either changes. */
export class FollowedSession {
  readonly files = new Map<string, FollowedFile>();
  presence: Presence | null = null;
  /** The session that this one's reported cost went on from. */
  parentId: string | null = null;
  checkedAgainstHistory = false;
  /** As of the last description. Empty once it is closed. */
  editedFiles: ReadonlySet<string> = new Set();
  /** What its transcripts say of the plan's limits, as of the last description. */
  limitReadings: LimitReading[] = [];
  /** The last reply, a sub-agent's too, that its status line can have known of; 0 if none is known. */
  repliedBeforeReportAt = 0;
  private wentIdleAt = 0;
  private sweptPresence: Presence | null = null;
  private loaded = false;
  private setting = '';
  /** Once the clock is set back past this, the description is of the future. */
  private describedAt = 0;
  /** When the description runs out, but for its burn rate; 0 if it has. */
  private validUntil = 0;
  private burn = NO_ACCOUNT.burn;
  private described: Dossier | null = null;

  constructor(
    readonly id: string,
    public source: Source,
  ) {}

  /** When time alone will change its description. */
  get expiresAt(): number {
    return Math.min(this.validUntil, this.burn.fallsAt);
  }

  get isOpen(): boolean {
    return this.presence !== null || (this.described !== null && this.described.session.state !== 'closed');
  }

  get isInMidTurn(): boolean {
    const state = this.described?.session.unflaggedState;
    return state === 'working' || state === 'needs-input';
  }

  /** Its transcript cannot say whether it awaits an approval. */
  get isInDoubt(): boolean {
    return this.presence?.status === 'logged' && (this.isInMidTurn || this.presence.asks === true);
  }

  get hasContent(): boolean {
    return this.presence !== null || this.states().some(({ journals }) => journals.size > 0);
  }

  get isRead(): boolean {
    return [...this.files.values()].every(({ state }) => state !== null);
  }

  /** Its first requests may be copies from a session that no line names. Only the whole history can tell. */
  get needsHistory(): boolean {
    const isOwn = ({ file, state }: FollowedFile) => file.thread === null && state?.threads.has(null);
    return !this.checkedAgainstHistory && [...this.files.values()].some((file) => isOwn(file) && file.state?.mayBeCopy);
  }

  invalidate(): void {
    this.validUntil = 0;
  }

  /** False if it was idle when last asked and has announced nothing since, so that it can have written little. */
  hasStirred(): boolean {
    const rests = this.presence?.status === 'idle' && this.presence === this.sweptPresence;
    this.sweptPresence = this.presence;
    return !rests;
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

  /** Where two files hold one thread, as after a rewind or in a backup, the later one speaks. */
  threads(): Map<ThreadId, Thread> {
    const threads = new Map<ThreadId, Thread>();
    for (const [id, thread] of this.states().flatMap((state) => [...state.threads])) {
      const other = threads.get(id) ?? EMPTY_THREAD;
      const latest = thread.lastAt >= other.lastAt ? thread : other;
      const earliest = (thread.firstAt || Infinity) < (other.firstAt || Infinity) ? thread : other;
      threads.set(
        id,
        other === EMPTY_THREAD
          ? thread
          : {
              ...latest,
              firstAt: earliest.firstAt,
              promptedAt: earliest.promptedAt || latest.promptedAt,
              firstPrompt: earliest.firstPrompt ?? latest.firstPrompt,
              limits: [...other.limits, ...thread.limits],
              carriedTitle: thread.carriedTitle ?? other.carriedTitle,
              subagents: new Map([...other.subagents, ...thread.subagents]),
            },
      );
    }
    return threads;
  }

  /** Its `session` is the same object for as long as nothing in that differs. */
  describe(surroundings: Surroundings, now: number): Dossier {
    if (this.described && now < this.validUntil && now >= this.describedAt) {
      if (now < this.burn.fallsAt) return this.described;
      this.burn = burnOf(this.burn.recent, now);
      this.describedAt = now;
      const session = { ...this.described.session, burnRate: this.burn.rate };
      return (this.described = { ...this.described, session });
    }
    const { provider, config, table, price } = surroundings;
    const { id, presence, source, wentIdleAt } = this;
    const { habits } = provider;
    this.loaded ||= this.isRead && !(surroundings.hasHistory && this.needsHistory);

    const threads = this.threads();
    const isGone = this.files.size === 0 && !presence;
    const journals = this.loaded ? this.states().flatMap((state) => [...state.journals]) : [];
    const tell = () => (isGone ? storyInHistory(id, table, price) : storyOf({ sessionId: id, journals, table, price }));
    const story = tell();
    let told: Story | undefined;
    if (isGone) threads.set(null, threadInHistory(story, surroundings.recordOf(id)));
    const main = withTitle(threads.get(null) ?? EMPTY_THREAD, id, source);
    if (main !== EMPTY_THREAD) threads.set(null, main);
    const signals = surroundings.signalsOf(id);
    const { report } = signals;
    const isListed = (model: string) => provider.prices.models.has(provider.prices.canonical(model));
    const account = accountOf({ story, main, report, isListed, totalsOf: surroundings.totalsOf }, now);
    const setting = this.settingIn(surroundings, threads);

    const { session, expiresAt } = describeSession(
      {
        id,
        agent: provider.id,
        threads,
        handedOn: main.left ? this.handedOn(provider, threads) : undefined,
        presence,
        ...setting,
        wentIdleAt,
        signals,
        modelName: oneLine(main.model && habits.modelName(main.model)),
        account,
        loading: !this.loaded,
      },
      now,
    );
    const advice = isGone
      ? NO_ADVICE
      : advise({ session, story, habits, thresholds: config.advisor.thresholds }, price);
    const judged = withAdvice(session, advice, config.advisor.plan);
    const last = this.described?.session;
    [this.describedAt, this.validUntil, this.burn] = [now, expiresAt, account.burn];
    this.setting = JSON.stringify(setting);
    this.parentId = account.parentId;
    this.limitReadings = [...threads.values()].flatMap(({ limits }) =>
      limits.map((reading) => ({ ...reading, source: 'transcript' as const })),
    );
    this.repliedBeforeReportAt = report?.limits.length ? lastReplyIn(story, report.at) : 0;
    this.editedFiles = editedFilesIn(session.state === 'closed' ? [] : story.chapters);
    return (this.described = {
      session: last && JSON.stringify(judged) === JSON.stringify(last) ? last : judged,
      source: isGone ? 'history' : 'transcript',
      threads,
      story: () => (told ??= tell()),
      largestPrompt: maxBy(story.chapters[0].steps, (step) => step.contextTokens)?.contextTokens ?? 0,
      advice,
      price,
      habits,
    });
  }

  /** The agent's settings or the repository may have changed, and neither is watched. */
  checkSetting(surroundings: Surroundings): void {
    if (JSON.stringify(this.settingIn(surroundings, this.threads())) !== this.setting) this.invalidate();
  }

  /** All in its description that rests on other files than its own. */
  private settingIn(surroundings: Surroundings, threads: ReadonlyMap<ThreadId, Thread>) {
    const { provider, repositories, config } = surroundings;
    const { id, presence, source } = this;
    const main = threads.get(null) ?? EMPTY_THREAD;
    const cwd = main.cwd ?? presence?.cwd ?? [...threads.values()].find((thread) => thread.cwd)?.cwd ?? null;
    const branch =
      (main.cwd === null || provider.logsBranchOnce) && cwd !== null && presence
        ? repositories.branchOf(cwd)
        : main.branch;
    const window = entryFor(provider.prices, config.contextWindows, main.model ?? '');
    const archived = !presence && isArchived([...this.files.values()].map(({ file }) => file));
    return {
      archived,
      announces: archived || source.announces(id, main.version),
      place: { cwd, project: cwd && repositories.projectOf(cwd), branch: oneLine(branch) },
      context: source.contextOf(main, cwd, window, surroundings.signalsOf(id).report),
    };
  }

  private handedOn(provider: Provider, threads: ReadonlyMap<ThreadId, Thread>): Set<ThreadId> {
    const wentOn = ({ file }: FollowedFile) => {
      const thread = file.thread === null ? undefined : threads.get(file.thread);
      return thread?.turn === 'open' && provider.wasHandedOn?.(file.path, thread.lastAt);
    };
    return new Set([...this.files.values()].filter(wentOn).map(({ file }) => file.thread));
  }

  private states(): FileState[] {
    return [...this.files.values()].flatMap(({ state }) => state ?? []);
  }
}

function withTitle(main: Thread, id: string, source: Source): Thread {
  const title = source.titleOf?.(id, main.promptedAt);
  return title ? reduce(main, [{ type: 'titled', ...title }], null) : main;
}

function lastReplyIn({ chapters }: Story, until: number): number {
  return Math.max(
    ...chapters.map(({ requests }) => requests.findLast(({ request }) => request.at <= until)?.request.at ?? 0),
  );
}

/** As much of a session's own thread as the history can tell. */
function threadInHistory({ chapters }: Story, record: SessionRecord | undefined): Thread {
  const { steps } = chapters.find((chapter) => chapter.steps.length > 0) ?? chapters[0];
  const last = steps.at(-1)?.request;
  return {
    ...EMPTY_THREAD,
    left: true,
    summary: 'Only its usage is known',
    firstAt: steps[0]?.request.at ?? 0,
    lastAt: last?.at ?? 0,
    model: last?.model ?? null,
    branch: last?.branch ?? null,
    cwd: record?.project ?? null,
    userTitle: record?.userTitle ?? null,
    agentTitle: record?.agentTitle ?? null,
  };
}

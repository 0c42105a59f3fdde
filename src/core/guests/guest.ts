// A provider from another extension, as its host sees it. This is a bundle of its own, loaded with the first one.
import type { Agent, AgentProvider, Launcher, ReportedSession } from '../../api';
import { SECOND } from '../../format';
import type { Answer } from '../../protocol';
import type { ConversationHead } from '../../protocol/reader';
import type { ConversationQuestion } from '../conversation/conversations';
import { FolderWatchers } from '../io/folderWatchers';
import type { Change } from '../keeping/errand';
import { asObject, asText } from '../model/json';
import type { Session } from '../model/session';
import { oneLine } from '../model/text';
import { doingOf } from '../view/wording';
import { answerFromMessages } from './conversation';
import { complaintOf, guardedLauncher, inTime } from './guard';
import type { GuestReport } from './report';
import { checked, limitsSchema, messagesSchema, providerSchema, sessionSchema, sessionsSchema } from './schemas';

/** A lost event costs only this much delay. */
const ASK_EVERY = 10 * SECOND;
/** However often a provider tells of changes, it is asked no more often than this. */
const LEAST_GAP = 100;

/** Keeps asking one provider. Whatever goes wrong shows in its own rows. */
export class Guest {
  readonly agent: Agent;
  readonly isReadable: boolean;
  report: GuestReport;
  private readonly watched: readonly string[];
  private readonly watchers = new FolderWatchers(() => this.refresh());
  private readonly readers = new Set<() => void>();
  private subscription: { dispose(): unknown } | undefined;
  /** From the last answer that could be used. */
  private sessions: ReportedSession[] = [];
  private phase: 'resting' | 'asking' | 'disposed' = 'resting';
  private isStale = false;
  private timer?: NodeJS.Timeout;

  /** Throws if the provider is malformed. */
  constructor(
    private readonly provider: AgentProvider,
    private readonly onReport: (report: GuestReport) => void,
  ) {
    const { id, name, panel, keeper, launcher, watch = [], conversation } = checked(providerSchema, provider);
    const guarded = provider.launcher && guardedLauncher(provider.launcher, launcher as Omit<Launcher, 'argsFor'>);
    this.agent = { id, name, panel, keeper: keeper as Agent['keeper'], launcher: guarded };
    this.isReadable = conversation !== undefined;
    this.watched = watch;
    this.report = { id, name, sessions: [], limits: [] };
  }

  start(): void {
    this.subscription = this.provider.onDidChange?.(() => this.refresh());
    this.timer = setTimeout(() => this.refresh());
  }

  /** News that comes during an answer causes one more question. */
  refresh(): void {
    this.isStale = true;
    if (this.phase === 'resting') void this.keepAsking();
  }

  /** Throws the cause. With `preview`, it is only checked. */
  async change(id: string, change: Change, preview: boolean): Promise<void> {
    const session = (await this.askSessions()).find((one) => one.id === id);
    if (!session) throw new Error(`${this.agent.name} no longer lists it`);
    if (session.state !== 'closed') throw new Error('it is open');
    if (preview) return;
    const { keeper } = this.provider;
    await inTime(() =>
      change.type === 'rename' ? keeper?.rename?.({ id }, change.title) : keeper?.[change.type]?.({ id }),
    ).finally(() => this.refresh());
  }

  /** Answers now, and again on each change. Returns the way to stop. */
  ask(question: ConversationQuestion, cardOf: () => Session | undefined, reply: (answer: Answer) => void): () => void {
    const id = question.id.slice(this.agent.id.length + 1);
    let [round, last] = [0, ''];
    const answer = async () => {
      const own = ++round;
      const answered = await inTime(() => this.provider.conversation?.(id))
        .then((messages) => answerFromMessages(checked(messagesSchema, messages), question, this.headOf(id, cardOf())))
        .catch((error: unknown): Answer => ({ type: 'unreadable', why: this.failureOf('conversation', error) }));
      if (own !== round || !this.readers.has(reader) || JSON.stringify(answered) === last) return;
      last = JSON.stringify(answered);
      reply(answered);
    };
    const reader = () => void answer();
    this.readers.add(reader);
    reader();
    return () => this.readers.delete(reader);
  }

  dispose(): void {
    this.phase = 'disposed';
    clearTimeout(this.timer);
    this.watchers.dispose();
    inTime(() => this.subscription?.dispose()).catch(() => undefined);
  }

  private headOf(id: string, card: Session | undefined): ConversationHead {
    return { title: card?.title ?? id, about: this.agent.name, state: doingOf(card), subagents: [] };
  }

  private async keepAsking(): Promise<void> {
    clearTimeout(this.timer);
    [this.phase, this.isStale] = ['asking', false];
    this.watchers.keep(this.watched);
    const report = await this.askAll();
    if ((this.phase as string) === 'disposed') return;
    if (JSON.stringify(report) !== JSON.stringify(this.report)) this.onReport((this.report = report));
    this.timer = setTimeout(() => {
      // By now the card has the news too.
      for (const reader of this.readers) reader();
      this.phase = 'resting';
      this.timer = setTimeout(() => this.refresh(), this.isStale ? 0 : ASK_EVERY);
    }, LEAST_GAP);
  }

  private async askAll(): Promise<GuestReport> {
    const [sessions, limits] = await Promise.allSettled([
      this.askSessions(),
      inTime(() => (this.provider.limits ? this.provider.limits() : [])).then((given) => checked(limitsSchema, given)),
    ]);
    if (sessions.status === 'fulfilled') this.sessions = sessions.value;
    const rows = sessions.status === 'fulfilled' ? this.sessions : this.failedSessions(sessions.reason);
    const readAt = Date.now();
    return {
      ...this.report,
      sessions: limits.status === 'fulfilled' ? rows : [...rows, this.failureRow('limits', limits.reason)],
      limits: limits.status === 'fulfilled' ? limits.value.map((limit) => ({ readAt, ...limit })) : this.report.limits,
    };
  }

  /** One that is malformed becomes a row that says so, and spoils no other. */
  private async askSessions(): Promise<ReportedSession[]> {
    const given = await inTime(() => (this.provider.sessions ? this.provider.sessions() : []));
    const sessions = new Map<string, ReportedSession>();
    for (const [index, one] of checked(sessionsSchema, given).entries()) {
      try {
        const session = checked(sessionSchema, one);
        if (sessions.has(session.id)) throw new Error(`the id "${session.id}" is given twice`);
        sessions.set(session.id, session);
      } catch (error) {
        const [id, title] = [`#${index}`, oneLine(asText(asObject(one).title)) ?? this.agent.name];
        sessions.set(id, {
          id,
          title,
          state: 'error',
          detail: `Bad data from ${this.agent.name}: ${complaintOf(error)}`,
        });
      }
    }
    return [...sessions.values()];
  }

  /** What was open may have blocked since, and must not go on looking healthy. */
  private failedSessions(error: unknown): ReportedSession[] {
    const row = this.failureRow('sessions', error);
    const isOpen = ({ state }: ReportedSession) => state !== 'closed';
    const rows = this.sessions.map((one) => (isOpen(one) ? { ...one, state: row.state, detail: row.detail } : one));
    return rows.some(isOpen) ? rows : [...rows, row];
  }

  private failureRow(method: string, error: unknown): ReportedSession {
    return { id: `#${method}`, title: this.agent.name, state: 'error', detail: this.failureOf(method, error) };
  }

  private failureOf(method: string, error: unknown): string {
    return `${this.agent.name}’s ${method}() failed: ${complaintOf(error)}`;
  }
}

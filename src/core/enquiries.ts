import { SECOND } from '../format';
import type { Answer, DashboardFilter, Question } from '../protocol';
import { answerOnConversation } from './conversation/conversations';
import type { Engine } from './engine';
import { Library } from './live/library';
import { calendarFor } from './model/days';
import { keyOf } from './model/session';
import { streamSearch } from './search/streamed';
import { foldersFor } from './projects/folders';
import { PastSessions } from './projects/pastSessions';
import { tallyOf } from './usage/tally';
import { dashboardOf, type Period } from './view/dashboard';
import { detailViewOf, totalsViewOf } from './view/detail';
import { exportOf } from './view/export';
import { limitRowsOf } from './view/limits';

/** The least time between two answers to one question. */
const GAPS = {
  folders: 200,
  past: 200,
  detail: 150,
  limits: 0,
  dashboard: SECOND,
  export: 0,
  conversation: 100,
  item: 0,
  markdown: 0,
};
/** On a machine with few cores, reading old sessions would slow the page while it draws its first answer. */
const HEAD_START = 300;
/** Folders come and go with no event to say so. */
const FOLDERS_LAST = 9 * SECOND;
/** In requests. */
const WORTH_PREPARING = 10_000;

interface Enquiry {
  question: Exclude<Question, { type: 'search' }>;
  reply(answer: Answer): void;
  /** What the last answer was drawn from. */
  inputs: unknown[];
  answer: string;
  askedAt: number;
  answeredAt: number;
  unreviewed: { agent: string; id: string }[];
}

/** Answers the questions of open pages, and again whenever an answer changes. */
export class Enquiries {
  private readonly open = new Set<Enquiry>();
  private readonly libraries: Library[];
  private readonly past: PastSessions;
  private config: unknown;
  private isPrepared = false;
  private answerTimer?: NodeJS.Timeout;
  private workTimer?: NodeJS.Immediate;

  constructor(private readonly engine: Engine) {
    this.libraries = engine.trackers.map((tracker) => new Library(tracker));
    this.past = new PastSessions(engine, this.libraries);
    engine.onPublish = () => this.answerAll();
  }

  /** Returns the way to stop asking. */
  ask(question: Question, reply: (answer: Answer) => void): () => void {
    if (question.type === 'search') return streamSearch(this.engine, question, reply);
    const enquiry: Enquiry = {
      question,
      reply,
      inputs: [],
      answer: '',
      // A tree has no page to draw, and so needs no head start.
      askedAt: question.type === 'past' ? -Infinity : performance.now(),
      answeredAt: -Infinity,
      unreviewed: [],
    };
    this.open.add(enquiry);
    this.answerAll();
    return () => {
      this.open.delete(enquiry);
      this.steerLibraries();
    };
  }

  private answerAll(): void {
    clearTimeout(this.answerTimer);
    if (this.config !== this.engine.config) for (const library of this.libraries) library.forget();
    this.config = this.engine.config;
    for (const library of this.libraries) library.forgetFollowed();
    if (this.open.size === 0) return this.prepare();
    let soonest = Infinity;
    for (const enquiry of this.open) {
      const wait = enquiry.answeredAt + GAPS[enquiry.question.type] - performance.now();
      if (wait > 0) soonest = Math.min(soonest, wait);
      else this.answer(enquiry);
      const headStart = enquiry.askedAt + HEAD_START - performance.now();
      if (headStart > 0 && enquiry.unreviewed.length > 0) soonest = Math.min(soonest, headStart + 1);
    }
    if (soonest < Infinity) this.answerTimer = setTimeout(() => this.answerAll(), soonest);
    this.steerLibraries();
  }

  /** The first sum and list of a large history are the slow ones, so they are made before anyone is waiting. */
  private prepare(): void {
    if (this.isPrepared || this.engine.trackers.every(({ ledger }) => ledger.table.size < WORTH_PREPARING)) return;
    this.isPrepared = true;
    this.past.closed();
  }

  private answer(enquiry: Enquiry): void {
    const answer = this.answerTo(enquiry, Date.now());
    if (!answer) return;
    if (answer.type === 'waiting') enquiry.inputs = [];
    else enquiry.answeredAt = performance.now();
    const text = JSON.stringify(answer);
    if (text === enquiry.answer) return;
    enquiry.answer = text;
    if (answer.type === 'export') this.open.delete(enquiry);
    enquiry.reply(answer);
  }

  /** Null if nothing that it rests on has changed. */
  private answerTo(enquiry: Enquiry, now: number): Answer | null {
    const { engine, libraries } = this;
    const { question } = enquiry;
    const { snapshot } = engine;
    const waiting = { type: 'waiting', progress: snapshot.scanProgress } as const;
    const isNew = (...inputs: unknown[]) => {
      const same = inputs.every((input, index) => input === enquiry.inputs[index]);
      enquiry.inputs = inputs;
      return !same;
    };

    if (question.type === 'limits') return { type: 'limits', limits: limitRowsOf(snapshot, now) };
    if (question.type === 'conversation' || question.type === 'item' || question.type === 'markdown')
      return answerOnConversation(engine, question);
    if (question.type === 'detail') {
      const [library, id] = this.locate(question.id);
      if (!library) {
        const session = snapshot.sessions.find((one) => keyOf(one) === question.id);
        return session ? { type: 'detail', detail: totalsViewOf(session) } : { type: 'missing' };
      }
      if (!library.tracker.followed(id) && !engine.requireHistory()) return waiting;
      const dossier = library.dossierOf(id, now);
      if (!dossier) return waiting;
      if (dossier.source === 'history' && dossier.session.usage.requests === 0) return { type: 'missing' };
      if (!isNew(dossier, JSON.stringify(snapshot.sharedFiles[question.id]))) return null;
      return { type: 'detail', detail: detailViewOf(dossier, snapshot, question) };
    }

    if (question.type === 'folders') {
      const isComplete = engine.requireHistory();
      const open = this.past.openProjects();
      if (!isNew(isComplete && this.past.index, open.join('\0'), Math.floor(now / FOLDERS_LAST))) return null;
      return { ...foldersFor(question, [...open, ...(isComplete ? this.past.projects() : [])]), isComplete };
    }

    if (!engine.requireHistory()) return waiting;
    if (question.type === 'past') {
      if (!isNew(this.past.closed(), ...libraries.map(({ revision }) => revision))) return null;
      const { past, unreviewed } = this.past.answer(question, now);
      enquiry.unreviewed = unreviewed;
      return past;
    }
    const revisions = libraries.flatMap(({ revision, tracker }) => [revision, tracker.books.table.revision]);
    if (!isNew(snapshot, engine.config, calendarFor()(now), ...revisions)) return null;
    const period = this.periodOf(question.filter, now);
    enquiry.unreviewed = period.sessions
      .filter(({ review }) => !review)
      .sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0));
    if (question.type === 'dashboard') return { type: 'dashboard', dashboard: dashboardOf(period, question.table) };
    return { type: 'export', ...exportOf(period, question.format) };
  }

  private periodOf({ days, project, agent }: DashboardFilter, now: number): Period {
    const { snapshot, trackers, config } = this.engine;
    const until = calendarFor()(now);
    const since = days === null ? -Infinity : until - days + 1;
    const books = this.libraries
      .map((library) => library.spending())
      .filter((one) => agent === null || one.agent === agent);
    const selection = { projects: project === null ? undefined : new Set([project || null]) };
    const tally = tallyOf(books, { ...selection, since, until: days === null ? Infinity : until });
    const isComparable = days !== null && tally.firstDay <= since - days;
    const open = new Set(snapshot.sessions.filter(({ state }) => state !== 'closed').map(keyOf));
    return {
      ...tally,
      since: Math.max(since, Math.min(tally.firstDay, until)),
      until,
      days,
      before: isComparable ? tallyOf(books, { ...selection, since: since - days, until: since - 1 }).total : null,
      sessions: tally.sessions.map((session) => {
        const [library] = this.locate(keyOf(session));
        const review = library?.reviewOf(session.id, now);
        const record = library?.tracker.ledger.sessions.get(session.id);
        const title = review?.title ?? record?.userTitle ?? record?.agentTitle ?? null;
        return { ...session, review, title, isOpen: open.has(keyOf(session)) };
      }),
      allProjects: this.engine.knownProjects(),
      agents: trackers.map(({ provider: { id, name } }) => ({ id, name })),
      plan: config.advisor.plan,
      warnings: snapshot.warnings,
    };
  }

  private locate(key: string): [Library | undefined, string] {
    const [agent, id] = [key.slice(0, key.indexOf(':')), key.slice(key.indexOf(':') + 1)];
    return [this.libraries.find(({ tracker }) => tracker.provider.id === agent), id];
  }

  private steerLibraries(): void {
    // The few rows of a tree come before the thousands of a dashboard.
    const enquiries = [...this.open].sort((a, b) => a.unreviewed.length - b.unreviewed.length);
    const lookedAt = enquiries.flatMap(({ question }) =>
      question.type === 'detail' ? [this.locate(question.id)] : [],
    );
    const unreviewed = enquiries.flatMap((enquiry) =>
      performance.now() >= enquiry.askedAt + HEAD_START ? enquiry.unreviewed : [],
    );
    for (const library of this.libraries) {
      library.want(
        lookedAt.filter(([holder]) => holder === library).map(([, id]) => id),
        unreviewed.filter(({ agent }) => agent === library.tracker.provider.id).map(({ id }) => id),
      );
    }
    this.work();
  }

  /** A few milliseconds at a time, so that live cards never wait behind old sessions. */
  private work(): void {
    if (!this.libraries.some((library) => library.isBusy)) return;
    this.workTimer ??= setImmediate(() => {
      this.workTimer = undefined;
      const hasNews = this.libraries.map((library) => library.isBusy && library.work(Date.now())).includes(true);
      const isDue = [...this.open].some(
        ({ answeredAt, unreviewed }) => unreviewed.length > 0 && performance.now() > answeredAt + GAPS.dashboard,
      );
      if (hasNews || isDue || !this.libraries.some((library) => library.isBusy)) this.answerAll();
      else this.work();
    });
  }
}

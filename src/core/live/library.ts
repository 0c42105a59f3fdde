import type { Dossier } from '../detail/dossier';
import { NO_REVIEW, reviewOf, type Review } from '../detail/review';
import { calendarFor } from '../model/days';
import { cellsOf, type AgentCells, type Cell } from '../usage/tally';
import type { AgentTracker } from './agentTracker';
import type { FollowedSession } from './followedSession';
import { ReadQueue, Urgency } from './readQueue';

/**
 * One agent's sessions, followed or not. Those that are not are read on demand: whole for someone who is looking at
 * one, and otherwise one at a time, of which only a review is kept. Use it only once the history is in.
 */
export class Library {
  /** Goes up with each session that has been read. */
  revision = 0;
  private readonly queue = new ReadQueue();
  private readonly lookedAt = new Map<string, FollowedSession>();
  private readonly reviews = new Map<string, Review>();
  private readonly liveReviews = new WeakMap<Dossier, Review>();
  private reviewing: FollowedSession | null = null;
  private toReview: string[] = [];
  private readonly calendar = calendarFor();
  private summed: { revision: number; cells: Cell[] } | null = null;

  constructor(readonly tracker: AgentTracker) {}

  get isBusy(): boolean {
    return !this.queue.isEmpty || this.toReview.length > 0 || this.reviewing !== null;
  }

  /** All of the agent's spend. It is added up again only when a request has changed. */
  spending(): AgentCells {
    const { books, provider } = this.tracker;
    const { revision } = books.table;
    if (this.summed?.revision !== revision) this.summed = { revision, cells: cellsOf(books, this.calendar) };
    return { ...books, cells: this.summed.cells, modelName: provider.habits.modelName };
  }

  /** Null while it is being read. */
  dossierOf(id: string, now: number): Dossier | null {
    const followed = this.tracker.followed(id);
    if (followed) this.lookedAt.delete(id);
    const session = followed ?? this.lookedAt.get(id) ?? this.open(id, Urgency.open);
    if (!followed) this.lookedAt.set(id, session);
    const dossier = this.tracker.dossierOf(session, now);
    return dossier.session.loading ? null : dossier;
  }

  /** Undefined until `wantReviews` has come to it. */
  reviewOf(id: string, now: number): Review | undefined {
    const followed = this.tracker.followed(id);
    if (!followed) return this.reviews.get(id);
    const dossier = this.tracker.dossierOf(followed, now);
    if (dossier.session.loading) return undefined;
    const review = this.liveReviews.get(dossier) ?? reviewOf(dossier, this.calendar);
    this.liveReviews.set(dossier, review);
    return review;
  }

  /** Keeps only these sessions open, and reviews these, in this order. */
  want(lookedAt: readonly string[], reviews: readonly string[]): void {
    for (const [id, session] of this.lookedAt) {
      if (lookedAt.includes(id)) continue;
      for (const file of session.files.values()) this.queue.remove(file);
      this.lookedAt.delete(id);
    }
    this.toReview = reviews
      .filter((id) => !this.reviews.has(id) && !this.tracker.followed(id) && id !== this.reviewing?.id)
      .reverse();
  }

  /** A session is followed whenever it is written to, so what was kept of it is then out of date. */
  forgetFollowed(): void {
    for (const id of this.reviews.keys()) if (this.tracker.followed(id)) this.reviews.delete(id);
  }

  forgetReview(id: string): void {
    this.reviews.delete(id);
  }

  /** For when prices or thresholds have changed. */
  forget(): void {
    this.summed = null;
    this.reviews.clear();
    for (const session of this.lookedAt.values()) session.invalidate();
  }

  /** Does a few milliseconds of reading. Returns whether a session that someone is looking at has news. */
  work(now: number): boolean {
    const next = this.reviewing ? undefined : this.toReview.pop();
    if (next !== undefined) this.reviewing = this.open(next, Urgency.background);
    let hasNews = false;
    this.queue.takeTurn(({ file }) => {
      const session = this.lookedAt.get(file.sessionId);
      session?.invalidate();
      hasNews ||= session?.isRead === true;
    });
    if (this.reviewing?.isRead) {
      const { id, files } = this.reviewing;
      this.reviews.set(
        id,
        files.size > 0 ? reviewOf(this.tracker.dossierOf(this.reviewing, now), this.calendar) : NO_REVIEW,
      );
      this.reviewing = null;
      this.revision += 1;
    }
    return hasNews;
  }

  private open(id: string, urgency: Urgency): FollowedSession {
    const session = this.tracker.unfollowed(id);
    for (const file of session.files.values()) this.queue.add(file, urgency);
    return session;
  }
}

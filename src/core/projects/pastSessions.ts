import type { Past, PastQuestion } from '../../protocol/projects';
import type { Engine } from '../engine';
import { realPath } from '../io/paths';
import type { Library } from '../live/library';
import { blankSession } from '../model/describe';
import { isoTime, keyOf, type Session } from '../model/session';
import { tallyOf, type SessionTally } from '../usage/tally';
import { matches, rowOf } from '../view/row';
import { holds } from './bounds';

/** What is known of a session without reading it. */
interface Entry {
  key: string;
  agent: string;
  id: string;
  title: string | null;
  cwd: string | null;
  project: string | null;
  root: string | null;
  archived: boolean;
  lastAt: number;
}

/** Every closed session, from the catalog and the history. A row is made exact by a review, once someone sees it. */
export class PastSessions {
  private stored = new Map<string, Entry>();
  private spends = new Map<string, SessionTally>();
  private realPaths = new Map<string, string>();
  private summedAt: unknown[] = [];
  private listedAt = '';
  private merged = { inputs: [] as unknown[], entries: [] as Entry[] };

  constructor(
    private readonly engine: Engine,
    private readonly libraries: readonly Library[],
  ) {}

  /** The same object for as long as no transcript has come or gone, and the history has not been updated. */
  get index(): ReadonlyMap<string, Entry> {
    const { trackers, config } = this.engine;
    // Not the table's revision: that moves with every live reply, and summing a large history is slow.
    const history = [config, ...trackers.map(({ ledger }) => ledger.merges)];
    const listing = trackers.flatMap(({ roots }) => roots.map(({ catalog }) => catalog.revision)).join();
    const isSummed = areSame(history, this.summedAt);
    if (!isSummed) this.sum();
    if (!isSummed || listing !== this.listedAt) this.list();
    [this.summedAt, this.listedAt] = [history, listing];
    return this.stored;
  }

  /** By name, so that they do not trade places with each reply. */
  openProjects(): string[] {
    return this.engine.snapshot.sessions.flatMap(({ state, project }) => (state !== 'closed' && project) || []).sort();
  }

  /** The latest first. */
  projects(): string[] {
    return [...new Set(this.closed().flatMap(({ project }) => project ?? []))];
  }

  answer({ folder, archived, search, most }: PastQuestion, now: number): { past: Past; unreviewed: Entry[] } {
    const verdicts = new Map<string | null, boolean>();
    const isHeld = (entry: Entry) => {
      if (folder && !verdicts.has(entry.cwd)) verdicts.set(entry.cwd, holds(folder, entry));
      return verdicts.get(entry.cwd) ?? true;
    };
    const libraries = new Map(this.libraries.map((library) => [library.tracker.provider.id, library]));
    const reviewOf = ({ agent, id }: Entry) => libraries.get(agent)?.reviewOf(id, now);
    const held = this.closed().filter(isHeld);
    const wanted = held.filter(
      (entry) =>
        (archived === null || entry.archived === archived) &&
        (search === '' || matches(search, { ...entry, title: reviewOf(entry)?.title ?? entry.title ?? '' })),
    );
    const shown = wanted.slice(0, most);
    const rows = shown.map((entry) => ({
      ...(reviewOf(entry)?.row ?? rowOf(this.sketchOf(entry))),
      archived: entry.archived,
      status: entry.archived ? 'Archived' : 'Closed',
      lastActiveAt: entry.lastAt || null,
      root: entry.root,
    }));
    const unreviewed = shown.filter((entry) => libraries.has(entry.agent) && !reviewOf(entry));
    return {
      past: {
        type: 'past',
        rows,
        more: wanted.length - rows.length,
        archived: held.filter((one) => one.archived).length,
      },
      // Their first prompts are all that can name them.
      unreviewed: unreviewed.sort((a, b) => Number(a.title !== null) - Number(b.title !== null)),
    };
  }

  /** The latest first, and the same array while only open sessions change. The snapshot is newer than the history. */
  closed(): readonly Entry[] {
    const { sessions } = this.engine.snapshot;
    const inputs = [this.index, ...sessions.map((one) => (one.state === 'closed' ? one : keyOf(one)))];
    if (areSame(inputs, this.merged.inputs)) return this.merged.entries;
    const entries = new Map(this.index);
    for (const session of sessions) {
      const [key, lastAt] = [keyOf(session), Date.parse(session.lastActiveAt ?? '') || 0];
      const { agent, id, title, cwd, project, archived } = session;
      const root = entries.get(key)?.root ?? null;
      if (session.state !== 'closed') entries.delete(key);
      else if (!session.loading) entries.set(key, { key, agent, id, title, cwd, project, root, archived, lastAt });
    }
    // A file that names no folder has no conversation in it.
    const placed = [...entries.values()].filter(({ cwd, root }) => cwd !== null || root === null);
    this.merged = { inputs, entries: placed.sort((a, b) => b.lastAt - a.lastAt) };
    return this.merged.entries;
  }

  private sketchOf({ key, agent, id, title, cwd, project, lastAt }: Entry): Session {
    const reported = this.engine.snapshot.sessions.find((session) => session.reportedBy && keyOf(session) === key);
    if (reported) return reported;
    const { usage, costUsd } = this.spends.get(key) ?? blankSession(agent, id);
    const known = { title: title ?? 'Reading…', cwd, project, usage, costUsd, lastActiveAt: isoTime(lastAt) };
    return { ...blankSession(agent, id), ...known };
  }

  private sum(): void {
    const books = this.libraries.map((library) => library.spending());
    this.spends = new Map(tallyOf(books, {}).sessions.map((session) => [keyOf(session), session]));
    this.realPaths = new Map();
  }

  private list(): void {
    const entries = new Map<string, Entry>();
    for (const library of this.libraries) {
      const { provider, ledger, roots } = library.tracker;
      for (const { catalog } of roots) {
        for (const { sessionId: id, archived = false } of catalog.transcripts()) {
          const key = keyOf({ agent: provider.id, id });
          const [record, known] = [ledger.sessions.get(id), entries.get(key)];
          if (known && (archived || !known.archived)) continue;
          const title = record?.userTitle ?? record?.agentTitle ?? null;
          // An agent may keep titles apart from transcripts, and a change to one then outdates nothing by itself.
          if (this.stored.has(key) && this.stored.get(key)?.title !== title) library.forgetReview(id);
          entries.set(key, {
            key,
            agent: provider.id,
            id,
            title,
            cwd: this.real(record?.cwd ?? record?.project),
            project: this.real(record?.project),
            root: catalog.root,
            archived,
            lastAt: this.spends.get(key)?.lastAt ?? (record ? catalog.modifiedAt(id) : 0),
          });
        }
      }
    }
    this.stored = entries;
  }

  private real(path: string | undefined): string | null {
    if (path === undefined) return null;
    const real = this.realPaths.get(path) ?? realPath(path);
    this.realPaths.set(path, real);
    return real;
  }
}

function areSame(a: readonly unknown[], b: readonly unknown[]): boolean {
  return a.length === b.length && a.every((input, index) => input === b[index]);
}

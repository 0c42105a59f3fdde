import { statSync } from 'node:fs';
import { counted, DAY } from '../../format';
import type { Match, PassageKind } from '../../protocol/reader';
import { headingOf, type Heading } from '../conversation/heading';
import { threadsOf, type StoredThread } from '../conversation/threads';
import type { Engine } from '../engine';
import { causeOf, isMissing } from '../io/errors';
import { lineAt, TranscriptPages, type PageLine } from '../io/transcriptPages';
import { calendarFor } from '../model/days';
import type { Passage } from '../model/passage';
import { keyOf } from '../model/session';
import type { Problem } from '../model/snapshot';
import type { Needle } from './needle';

const ROLES: Partial<Record<PassageKind, Match['role']>> = {
  prompt: 'user',
  reply: 'assistant',
  call: 'tool',
  result: 'tool',
};

/** Parsing this much takes about as long as compiling the fine sieve. */
const WORTH_A_FINE_SIEVE = 2e6;

export interface SearchScope {
  agent?: string | null;
  /** Needs the history. */
  projects?: ReadonlySet<string | null>;
  /** Local days, both included. */
  since?: number | null;
  until?: number | null;
  limit: number;
}

export interface Hit extends Pick<Match, 'at' | 'role' | 'offset' | 'index' | 'excerpt'> {
  thread: StoredThread;
}

interface Unread {
  thread: StoredThread;
  size: number;
  modifiedAt: number;
}

/** One search of the transcripts themselves, newest first. It does its work only as `steps` is drawn on. */
export class Search {
  readonly problems: Problem[] = [];
  progress = 0;
  /** One more than the limit is kept, to know whether there are more. */
  private readonly found: Hit[] = [];
  /** Nothing that is still unread is newer than this. */
  private unreadUntil = Infinity;
  private parsedBytes = 0;
  private readonly headings = new Map<string, Heading>();
  private readonly calendar = calendarFor();

  constructor(
    private readonly engine: Engine,
    private readonly needle: Needle,
    private readonly scope: SearchScope,
  ) {}

  get hits(): Hit[] {
    return this.found.slice(0, this.scope.limit);
  }

  get hasMore(): boolean {
    return this.found.length > this.scope.limit;
  }

  /** Whether that hit will keep its place, unless a file's time is earlier than its lines'. */
  isSettled(index: number): boolean {
    return index < this.scope.limit && (this.found[index]?.at ?? -Infinity) > this.unreadUntil;
  }

  matchOf({ thread, ...hit }: Hit): Match {
    const { tracker, sessionId, address, files } = thread;
    let heading = this.headings.get(address.id);
    if (!heading) {
      const card = this.engine.snapshot.sessions.find((session) => keyOf(session) === address.id);
      this.headings.set(address.id, (heading = headingOf(tracker, sessionId, card)));
    }
    return { ...hit, ...address, ...heading, archived: files.at(-1)?.archived ?? false };
  }

  /** Each step takes about a millisecond. */
  *steps(): Generator<void> {
    const queue = yield* this.list();
    const total = queue.reduce((sum, { size }) => sum + size, 1);
    for (const { thread, size, modifiedAt } of queue) {
      if (this.isTooOld(modifiedAt)) break;
      this.unreadUntil = modifiedAt;
      try {
        for (const share of this.read(thread)) {
          this.progress += (share * size) / total;
          yield;
        }
      } catch (error) {
        this.note(thread, error);
      }
    }
    [this.progress, this.unreadUntil] = [1, -Infinity];
  }

  /** Opens no file, since a compressed one would have to be unpacked. */
  private *list(): Generator<void, Unread[]> {
    const { agent, projects } = this.scope;
    const queue = [];
    for (const tracker of this.engine.trackers) {
      if (agent && agent !== tracker.provider.id) continue;
      for (const id of new Set(tracker.roots.flatMap(({ catalog }) => catalog.sessionIds()))) {
        if (projects?.has(tracker.books.projectOf(id)) === false) continue;
        for (const thread of threadsOf(tracker, id)) {
          try {
            const stats = thread.files.map(({ path }) => statSync(path));
            const size = stats.reduce((sum, file) => sum + file.size, 0);
            queue.push({ thread, size, modifiedAt: Math.max(...stats.map(({ mtimeMs }) => mtimeMs)) });
          } catch (error) {
            this.note(thread, error);
          }
        }
        yield;
      }
    }
    return queue.sort((a, b) => b.modifiedAt - a.modifiedAt);
  }

  /** Yields each page's share of the whole. Old lines may be written again at the end, so it never stops early. */
  private *read(thread: StoredThread): Generator<number> {
    const transcript = new TranscriptPages(thread.files.map(({ path }) => path));
    const seen = new Set<string>();
    let unreadable = 0;
    for (const page of transcript.before(transcript.size)) {
      const text = page.bytes.toString('latin1');
      const sieve = this.needle.sieves[this.parsedBytes < WORTH_A_FINE_SIEVE ? 'coarse' : 'fine'];
      sieve.lastIndex = 0;
      for (let match = sieve.exec(text); match; match = sieve.exec(text)) {
        const line = lineAt(page, match.index);
        sieve.lastIndex = line.end - page.offset;
        this.parsedBytes += line.end - line.offset;
        if (!line.value && line.isEnded) unreadable += 1;
        this.take(line, thread, transcript.modifiedAt, seen);
      }
      yield page.bytes.length / transcript.size;
    }
    const skipped = unreadable + transcript.overlong;
    if (skipped > 0) this.note(thread, `skipped ${counted(skipped, 'line')} that may match`);
  }

  private take({ value, offset }: PageLine, thread: StoredThread, undatedAt: number, seen: Set<string>): void {
    if (!value) return;
    const narration = thread.narrate(value);
    const at = narration.at ?? undatedAt;
    const { since, until, limit } = this.scope;
    const day = this.calendar(at);
    const isWanted = day >= (since ?? day) && day <= (until ?? day) && at > (this.found[limit]?.at ?? -Infinity);
    for (const [index, passage] of isWanted ? narration.passages.entries() : []) {
      const [role, id] = [ROLES[passage.kind], `${narration.id ?? offset} ${index}`];
      const excerpt = role && !seen.has(id) && this.excerptIn(passage);
      if (!excerpt) continue;
      seen.add(id);
      const place = this.found.findLastIndex((other) => other.at >= at) + 1;
      this.found.splice(place, 0, { thread, at, role, offset, index, excerpt });
      if (this.found.length > limit + 1) this.found.pop();
    }
  }

  private excerptIn({ kind, text = '', fields = [], edits = [], patch = '' }: Passage): Match['excerpt'] | null {
    const inputs = [...fields.map(([, value]) => value), ...edits.flatMap(({ before, after }) => [after, before])];
    for (const shown of [kind === 'reply' ? withoutMarkup(text) : '', text, ...inputs, patch]) {
      const excerpt = shown && this.needle.excerptIn(shown);
      if (excerpt) return excerpt;
    }
    return null;
  }

  /** A file's time may come from another clock. */
  private isTooOld(time: number): boolean {
    const { since, limit } = this.scope;
    return this.calendar(time + DAY) < (since ?? -Infinity) || time + DAY < (this.found[limit]?.at ?? -Infinity);
  }

  private note({ files }: StoredThread, error: unknown): void {
    if (!isMissing(error)) this.problems.push({ path: files[0]?.path ?? '', message: causeOf(error) });
  }
}

/** A reply as it reads once it is drawn. Code keeps its characters. */
export function withoutMarkup(markdown: string): string {
  const markup =
    /(```[^]*?```)|^#{1,6} |`([^`\n]+)`|\\([!-/:-@[-`{-~])|\[([^[\]\n]+)\]\([^()\s]*\)|(?<!\w)(\*{1,3}|_{1,3}|~~)(\S.{0,500}?)\5(?!\w)/gm;
  return markdown.replace(markup, (_, block?: string, ...[code, escaped, link, , stressed]: (string | undefined)[]) =>
    link === undefined && stressed === undefined
      ? (block ?? code ?? escaped ?? '')
      : withoutMarkup(link ?? stressed ?? ''),
  );
}

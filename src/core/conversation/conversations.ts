import type { Answer } from '../../protocol';
import type { ConversationHead, ExportCursor, ReaderQuestion } from '../../protocol/reader';
import type { Engine } from '../engine';
import { causeOf, isMissing } from '../io/errors';
import { lineAt, TranscriptPages } from '../io/transcriptPages';
import { keyOf, type Session } from '../model/session';
import { printable, relativeTo } from '../model/text';
import { doingOf, folderName } from '../view/wording';
import { headingOf, subagentsOf } from './heading';
import { itemsOf } from './items';
import { asPlainMarkdown, fileNameFor, markdownHeading, markdownOf } from './markdown';
import { sliceOf, SliceReader } from './slices';
import { threadsOf, type StoredThread } from './threads';
import { spendsByTurn } from './turns';

const EXPORT_ITEMS = 100;
const NO_TRANSCRIPT = 'It has no transcript. Either it has had no prompt yet, or the transcript was deleted.';

export type ConversationQuestion = Exclude<ReaderQuestion, { type: 'search' }>;

/** Reads only the stretch that is asked for, so a conversation of any size opens at once. */
export function answerOnConversation(engine: Engine, question: ConversationQuestion): Answer {
  const tracker = engine.trackers.find(({ provider }) => question.id.startsWith(keyOf({ agent: provider.id, id: '' })));
  const threads = tracker ? threadsOf(tracker, question.id.slice(tracker.provider.id.length + 1)) : [];
  const thread = threads.find(({ address }) => address.agentId === question.agentId);
  if (!thread) return { type: 'unreadable', why: NO_TRANSCRIPT };
  try {
    return answerFrom(engine, thread, question);
  } catch (error) {
    return { type: 'unreadable', why: isMissing(error) ? NO_TRANSCRIPT : printable(`${causeOf(error)}.`) };
  }
}

function answerFrom(engine: Engine, thread: StoredThread, question: ConversationQuestion): Answer {
  const transcript = new TranscriptPages(thread.files.map(({ path }) => path));
  const { tracker, sessionId, narrate } = thread;
  if (question.type === 'markdown') return exportFrom(engine, thread, transcript, question.cursor);
  if (question.type === 'item') {
    const [page] = transcript.after(question.offset);
    const item = page && itemsOf(lineAt(page, 0), narrate, true).find(({ index }) => index === question.index);
    return item ? { type: 'item', item } : { type: 'unreadable', why: 'The transcript has changed.' };
  }
  const { stretch, turns, agentId } = question;
  // A transcript that has shrunk is opened afresh.
  const isLost = (stretch?.offset ?? 0) > transcript.size;
  const slice = stretch && sliceOf(transcript, narrate, isLost ? { side: 'before', offset: null } : stretch);
  const isPriced = agentId === null && turns.length > 0 && engine.requireHistory();
  const spends = isPriced ? spendsByTurn(tracker.books, sessionId, turns) : {};
  const cwd = cardOf(engine, thread)?.cwd ?? tracker.ledger.sessions.get(sessionId)?.cwd ?? null;
  for (const item of slice?.items ?? []) item.target = relativeTo(cwd, item.target);
  return { type: 'conversation', head: headOf(engine, thread), slice, isAfresh: isLost, spends };
}

function cardOf({ snapshot }: Engine, { address }: StoredThread): Session | undefined {
  return snapshot.sessions.find((session) => keyOf(session) === address.id);
}

function headOf(engine: Engine, thread: StoredThread): ConversationHead {
  const { tracker, sessionId, files } = thread;
  const card = cardOf(engine, thread);
  const { title, project } = headingOf(tracker, sessionId, card);
  const about = [tracker.provider.name, project && folderName(project), files.at(-1)?.archived && 'archived'];
  return {
    title,
    about: printable(about.filter(Boolean).join(' · ')),
    state: doingOf(card),
    subagents: subagentsOf(tracker, sessionId),
  };
}

/** One piece of the file. A turn's cost follows it, and so comes with the next prompt. */
function exportFrom(engine: Engine, thread: StoredThread, transcript: TranscriptPages, cursor: ExportCursor): Answer {
  const isMain = thread.address.agentId === null;
  if (isMain && !engine.requireHistory()) return { type: 'waiting', progress: engine.snapshot.scanProgress };
  const { title, about, subagents } = headOf(engine, thread);
  const name = subagents.find(({ id }) => id === thread.address.agentId)?.name ?? title;
  const { items, end, hasLater } = new SliceReader(transcript, thread.narrate, true).after(cursor.offset, EXPORT_ITEMS);
  const shown = [...new Map(items.map((item) => [item.id, item])).values()];
  let turnAt = cursor.turnAt ?? 0;
  const times = [turnAt];
  // A prompt that is no later than the last starts no turn, or a cost would be told twice.
  const turnsEnded = shown.map(({ kind, at }) => {
    if (kind !== 'prompt' || at === null || at <= turnAt) return null;
    times.push((turnAt = at));
    return times.at(-2) ?? null;
  });
  const spends = isMain ? spendsByTurn(thread.tracker.books, thread.sessionId, times) : {};
  const costOf = (turn: number | null = null) => {
    const spend = turn !== null && spends[turn];
    return spend ? `_${asPlainMarkdown(spend)}_\n\n` : '';
  };
  const parts = shown.map((item, index) => costOf(turnsEnded[index]) + markdownOf(item));
  if (cursor.offset === 0) parts.unshift(markdownHeading(name, about));
  if (!hasLater) parts.push(costOf(turnAt));
  return {
    type: 'markdown',
    name: fileNameFor(name),
    text: parts.join(''),
    next: hasLater ? { offset: end, turnAt } : null,
  };
}

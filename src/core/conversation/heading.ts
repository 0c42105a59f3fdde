import { linesOf, TranscriptPages, type Page } from '../io/transcriptPages';
import { loadJson } from '../io/loadJson';
import type { AgentTracker } from '../live/agentTracker';
import type { ThreadEvent } from '../model/events';
import type { Session } from '../model/session';
import { oneLine } from '../model/text';
import { titleOf } from '../view/wording';
import type { ConversationHead } from '../../protocol/reader';
import { threadsOf } from './threads';

export interface Heading {
  title: string;
  project: string | null;
}

/** From its card or the history, and failing those from both ends of its transcript. */
export function headingOf(tracker: AgentTracker, sessionId: string, card: Session | undefined): Heading {
  if (card && !card.loading) return { title: titleOf(card), project: card.project };
  const record = tracker.ledger.sessions.get(sessionId);
  const title = record?.userTitle ?? record?.agentTitle;
  if (title && record?.project) return { title, project: record.project };

  const events = eventsAtEnds(tracker, sessionId);
  const titledBy = (author: string) =>
    events.flatMap((event) => (event.type === 'titled' && event.by === author ? event.title : [])).at(-1);
  const [prompt] = events.flatMap((event) => (event.type === 'prompted' ? (event.text ?? []) : []));
  const [cwd] = events.flatMap((event) => (event.type === 'located' ? (event.cwd ?? []) : []));
  return {
    title: title ?? titledBy('user') ?? titledBy('agent') ?? prompt ?? 'Untitled session',
    project: record?.project ?? (cwd === undefined ? null : tracker.projectAt(cwd)),
  };
}

function eventsAtEnds(tracker: AgentTracker, sessionId: string): ThreadEvent[] {
  const file = threadsOf(tracker, sessionId).find(({ address }) => address.agentId === null)?.files[0];
  if (!file) return [];
  const decode = tracker.provider.createDecoder(file);
  const eventsIn = ([page]: Iterable<Page>) =>
    page ? linesOf(page).flatMap(({ value }) => (value ? decode(value).events : [])) : [];
  try {
    const transcript = new TranscriptPages([file.path]);
    return [...eventsIn(transcript.after(0)), ...eventsIn(transcript.before(transcript.size))];
  } catch {
    // A title is not worth a whole search. Whoever reads the file says what is wrong with it.
    return [];
  }
}

export function subagentsOf(tracker: AgentTracker, sessionId: string): ConversationHead['subagents'] {
  const described = tracker.filesOf(sessionId).flatMap((file) => {
    const loaded = file.format === 'document' ? loadJson(file.path) : null;
    const events = loaded?.kind === 'ok' ? tracker.provider.createDecoder(file)(loaded.value).events : [];
    return events.filter((event) => event.type === 'subagent-described');
  });
  return threadsOf(tracker, sessionId).flatMap(({ address: { agentId: id } }) => {
    const facts = described.find((event) => event.id === id)?.facts;
    const name = facts?.description ?? facts?.type ?? `Sub-agent ${oneLine(id, 9) ?? ''}`;
    return id === null ? [] : { id, callId: facts?.callId ?? null, name };
  });
}

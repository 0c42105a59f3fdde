import type { ReaderPlace, ReaderQuestion, SearchFilter, Stretch, ThreadAddress } from '../../protocol/reader';
import { asNumber, asObject, asText, type JsonObject } from '../model/json';

/** Enough to scroll through, and few enough to cross threads unnoticed. */
const MOST_MATCHES = 1000;

/** Null if it is no question of search or of a conversation. */
export function readReaderQuestion(sent: JsonObject): ReaderQuestion | null {
  const { type, text, filter, limit, stretch, turns, cursor } = sent;
  switch (type) {
    case 'search':
      return {
        type,
        text: asText(text) ?? '',
        filter: readFilter(filter),
        limit: Math.min(asCount(limit) || MOST_MATCHES, MOST_MATCHES),
      };
    case 'conversation':
      return {
        type,
        ...readThread(sent),
        stretch: readStretch(stretch),
        turns: Array.isArray(turns) ? turns.flatMap((time) => asNumber(time) ?? []) : [],
      };
    case 'item':
      return { type, ...readThread(sent), offset: asCount(sent.offset), index: asCount(sent.index) };
    case 'markdown': {
      const { offset, turnAt } = asObject(cursor);
      return { type, ...readThread(sent), cursor: { offset: asCount(offset), turnAt: asNumber(turnAt) } };
    }
    default:
      return null;
  }
}

export function readPlace(sent: unknown): ReaderPlace {
  const { view, text, filter, found } = asObject(sent);
  if (view !== 'conversation') return { view: 'search', text: asText(text) ?? '', filter: readFilter(filter) };
  const { offset, index, text: words } = asObject(found);
  const place = { offset: asCount(offset), index: asCount(index), text: asText(words) ?? '' };
  return { view, ...readThread(sent), found: found ? place : null };
}

export function readThread(sent: unknown): ThreadAddress {
  const { id, agentId } = asObject(sent);
  return { id: asText(id) ?? '', agentId: asText(agentId) };
}

function readFilter(sent: unknown): SearchFilter {
  const { project, agent, since, until } = asObject(sent);
  return { project: asText(project), agent: asText(agent), since: asText(since), until: asText(until) };
}

function readStretch(sent: unknown): Stretch | null {
  const { side, offset } = asObject(sent);
  if (side === 'before') return { side, offset: asNumber(offset) === null ? null : asCount(offset) };
  return side === 'after' || side === 'around' ? { side, offset: asCount(offset) } : null;
}

function asCount(value: unknown): number {
  return Math.max(0, Math.floor(asNumber(value) ?? 0));
}

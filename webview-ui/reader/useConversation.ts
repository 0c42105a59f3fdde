import { useLayoutEffect, useState } from 'preact/hooks';
import type { Answer } from '../../src/protocol';
import type { ConversationHead, Item, Slice, Stretch, ThreadAddress } from '../../src/protocol/reader';
import type { Connection } from '../connection';

export interface Loaded {
  head: ConversationHead | null;
  /** All that has been read so far. */
  slice: Slice | null;
  spends: Record<number, string>;
  /** The end that the user has scrolled to. */
  wanted: 'before' | 'after' | null;
  problem: string | null;
  isLost: boolean;
}

const NOTHING: Loaded = { head: null, slice: null, spends: {}, wanted: null, problem: null, isLost: false };

/** One question is open at a time: for the stretch that the user scrolled to, or else for what comes next. */
export function useConversation(connection: Connection, thread: ThreadAddress, offset: number | null) {
  const [loaded, setLoaded] = useState(NOTHING);
  const stretch = stretchAfter(loaded, offset);
  const turns = loaded.slice?.items.flatMap(({ kind, at }) => (kind === 'prompt' ? (at ?? []) : [])) ?? [];
  if (loaded.slice?.start === 0) turns.unshift(0);
  const question = { type: 'conversation', ...thread, stretch, turns } as const;
  useLayoutEffect(
    () => connection.ask(question, (answer) => setLoaded((last) => withAnswer(last, answer, stretch))),
    [JSON.stringify(question)],
  );
  const want = (wanted: 'before' | 'after') => setLoaded((last) => (last.wanted ? last : { ...last, wanted }));
  return [loaded, want] as const;
}

function stretchAfter({ slice, wanted }: Loaded, offset: number | null): Stretch | null {
  if (!slice) return offset === null ? { side: 'before', offset } : { side: 'around', offset };
  if (wanted === 'before') return { side: 'before', offset: slice.start };
  return wanted === 'after' || !slice.hasLater ? { side: 'after', offset: slice.end } : null;
}

function withAnswer(last: Loaded, answer: Answer | null, stretch: Stretch | null): Loaded {
  if (answer?.type === 'unreadable') return { ...last, problem: answer.why, isLost: false };
  if (answer?.type !== 'conversation') return { ...last, isLost: answer === null };
  const { head, slice, spends, isAfresh } = answer;
  return {
    head,
    spends,
    slice: isAfresh ? slice : joined(last.slice, slice),
    wanted: stretch?.side === last.wanted ? null : last.wanted,
    problem: null,
    isLost: false,
  };
}

/** A slice that does not touch what is there answers a question that has since been replaced. */
function joined(known: Slice | null, added: Slice | null): Slice | null {
  if (!known || !added) return known ?? added;
  const [first, second] = added.start === known.end ? [known, added] : [added, known];
  if (first.end !== second.start) return known;
  return {
    ...second,
    start: first.start,
    items: added.items.length > 0 ? [...first.items, ...second.items] : known.items,
  };
}

/** The item with nothing cut, once that is wanted and has come. */
export function useWhole(connection: Connection, thread: ThreadAddress, item: Item, isWanted: boolean): Item {
  const [whole, setWhole] = useState<Item | null>(null);
  const asks = isWanted && item.isClipped && !whole;
  useLayoutEffect(() => {
    if (!asks) return undefined;
    return connection.ask({ type: 'item', ...thread, offset: item.offset, index: item.index }, (answer) => {
      if (answer?.type === 'item') setWhole(answer.item);
      // An open question holds one of a browser's six connections.
      if (answer?.type === 'unreadable') setWhole(item);
    });
  }, [asks]);
  return whole ?? item;
}

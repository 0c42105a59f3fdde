import type { Answer } from '../../protocol';
import type { ConversationHead, Item, Stretch } from '../../protocol/reader';
import type { ConversationQuestion } from '../conversation/conversations';
import { itemsOf } from '../conversation/items';
import { fileNameFor, markdownHeading, markdownOf } from '../conversation/markdown';
import { SLICE_ITEMS } from '../conversation/slices';
import { checked, messageSchema } from './schemas';

/** A message's place in the list is its offset. Only those that are asked for are looked at. */
export function answerFromMessages(
  messages: readonly unknown[],
  question: ConversationQuestion,
  head: ConversationHead,
): Answer {
  const itemsIn = (start: number, end: number, whole: boolean): Item[] =>
    messages.slice(start, end).flatMap((given, index) => {
      const { at = null, ...passage } = checked(messageSchema, given);
      const line = { offset: start + index, value: {}, isBlank: false };
      return itemsOf(line, () => ({ id: null, at, passages: [passage] }), whole);
    });

  if (question.type === 'item') {
    const [item] = itemsIn(question.offset, question.offset + 1, true);
    return item ? { type: 'item', item } : { type: 'unreadable', why: 'The conversation has changed.' };
  }
  if (question.type === 'markdown') {
    const [start, end] = boundsOf({ side: 'after', offset: question.cursor.offset }, messages.length);
    return {
      type: 'markdown',
      name: fileNameFor(head.title),
      text:
        (start === 0 ? markdownHeading(head.title, head.about) : '') +
        itemsIn(start, end, true).map(markdownOf).join(''),
      next: end < messages.length ? { offset: end, turnAt: null } : null,
    };
  }
  const { stretch } = question;
  const isAfresh = (stretch?.offset ?? 0) > messages.length;
  const [start, end] = boundsOf(stretch && !isAfresh ? stretch : { side: 'before', offset: null }, messages.length);
  const slice = stretch && { items: itemsIn(start, end, false), start, end, hasLater: end < messages.length };
  return { type: 'conversation', head, slice, isAfresh, spends: {} };
}

function boundsOf({ side, offset }: Stretch, length: number): [start: number, end: number] {
  const from = offset ?? length;
  return [
    side === 'after' ? from : Math.max(0, from - SLICE_ITEMS),
    side === 'before' ? from : Math.min(length, from + SLICE_ITEMS),
  ];
}

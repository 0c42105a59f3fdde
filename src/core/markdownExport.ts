import type { Answer, Question } from '../protocol';
import type { ExportCursor, ThreadAddress } from '../protocol/reader';

type Ask = (question: Question, reply: (answer: Answer) => void) => () => void;

/** A conversation's Markdown a piece at a time, so that no host has to hold all of it. */
export async function* markdownPieces(ask: Ask, thread: ThreadAddress): AsyncGenerator<{ name: string; text: string }> {
  for (let cursor: ExportCursor | null = { offset: 0, turnAt: null }; cursor;) {
    const question: Question = { ...thread, type: 'markdown', cursor };
    let withdraw: () => void = () => undefined;
    const answer = await new Promise<Answer>((resolve) => {
      withdraw = ask(question, (reply) => reply.type === 'waiting' || resolve(reply));
    });
    withdraw();
    if (answer.type !== 'markdown') throw new Error(answer.type === 'unreadable' ? answer.why : 'it is not there');
    yield answer;
    cursor = answer.next;
  }
}

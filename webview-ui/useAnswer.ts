import { useLayoutEffect, useState } from 'preact/hooks';
import type { Answer, Question } from '../src/protocol';
import type { Connection } from './connection';

/** The latest answer. An earlier question's stays until the new one's comes, so that nothing flickers. */
export function useAnswer(connection: Connection, question: Question): { answer: Answer | null; isLost: boolean } {
  const [state, setState] = useState<{ answer: Answer | null; isLost: boolean }>({ answer: null, isLost: false });
  useLayoutEffect(
    () =>
      connection.ask(question, (answer) =>
        setState((last) => ({ answer: answer ?? last.answer, isLost: answer === null })),
      ),
    [connection, JSON.stringify(question)],
  );
  return state;
}

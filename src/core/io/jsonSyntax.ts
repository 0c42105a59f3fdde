import { visit, type ParseError, type ParseOptions } from 'jsonc-parser';
import { refuseIfCrowded } from '../model/json';

const DEEPEST = 100;

/**
 * Throws at the first mistake, in the words of `explain`. Call it before jsonc-parser's own parsers, which recurse
 * without end and collect every mistake.
 */
export function checkSyntax(text: string, options: ParseOptions, explain: (mistake: ParseError) => string): void {
  let depth = 0;
  const enter = () => {
    if (++depth > DEEPEST) throw new Error(`it is nested more than ${DEEPEST} deep`);
  };
  const leave = () => {
    depth -= 1;
  };
  const onError = (error: ParseError['error'], offset: number, length: number) => {
    throw new Error(explain({ error, offset, length }));
  };
  visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError }, options);
  refuseIfCrowded(text);
}

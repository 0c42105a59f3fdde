import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { checkSyntax } from '../../core/io/jsonSyntax';

/**
 * The syntax tree of a JSON object, read as strictly as an agent reads its settings. Null for blank text.
 * Throws with the line and the cause.
 */
export function parseStrictly(text: string): Node | null {
  if (!text.trim()) return null;
  // A space in place of the byte order mark keeps every offset.
  const json = text.replace(/^\ufeff/, ' ');
  checkSyntax(json, { disallowComments: true }, (mistake) => explain(text, mistake));
  const tree = parseTree(json);
  if (tree?.type !== 'object') throw new Error('it is not a JSON object');
  return tree;
}

function explain(text: string, { error, offset }: ParseError): string {
  const before = text.slice(0, offset);
  const lineAtEndOf = (head: string) => `line ${head.split(/\r\n?|\n/).length}`;
  const code = printParseErrorCode(error);
  if (code === 'InvalidCommentToken') return `${lineAtEndOf(before)} has a comment, which JSON does not allow`;
  if (before.trimEnd().endsWith(',') && /[}\]]/.test(text.charAt(offset)))
    return `${lineAtEndOf(before.trimEnd())} has a trailing comma, which JSON does not allow`;
  return `${lineAtEndOf(before)} is not valid JSON (${code.replace(/\B[A-Z]/g, ' $&').toLowerCase()})`;
}

import { counted, fileSize } from '../../format';
import { oneLine } from '../model/text';
import type { Belongings } from './errand';

const LONGEST_TITLE = 100;

/** What is wrong with a new title; null if nothing is. */
export function faultInTitle(text: string): string | null {
  const title = oneLine(text, Infinity);
  if (title === null) return 'A title cannot be empty.';
  return title.length > LONGEST_TITLE ? `A title has at most ${LONGEST_TITLE} characters.` : null;
}

export function tidyTitle(text: string): string {
  return oneLine(text, Infinity) ?? '';
}

/** The lines of the question before a delete. */
export function whatGoes(all: readonly Belongings[], mostPaths: number): string[] {
  const paths = all.flatMap((one) => one.paths);
  const bytes = all.reduce((sum, one) => sum + one.bytes, 0);
  const more = paths.length - mostPaths;
  if (paths.length === 0) return ['The extension that provides the agent removes it for good.'];
  return [
    `This removes the conversation${all.length > 1 ? 's' : ''} for good, sub-agents included (${fileSize(bytes)}):`,
    ...paths.slice(0, mostPaths),
    ...(more > 0 ? [`and ${counted(more, 'other')}`] : []),
    '',
    'The spend stays in the usage history.',
  ];
}

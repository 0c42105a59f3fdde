import type { Row } from '../../protocol/projects';
import { keyOf, type Session } from '../model/session';
import { costOf, levelOf, percentOf, statusOf, titleOf } from './wording';

export function rowOf(session: Session): Row {
  const { agent, cwd, project, state, context, lastActiveAt, archived } = session;
  return {
    key: keyOf(session),
    agent,
    title: titleOf(session),
    cwd,
    project,
    state,
    status: archived ? 'Archived' : statusOf(session),
    lastActiveAt: lastActiveAt === null ? null : Date.parse(lastActiveAt),
    context: context && { label: percentOf(context), level: levelOf(context) },
    cost: costOf(session),
    archived,
  };
}

/** Every word is somewhere in the title, the folder or the id, in any letter case. */
export function matches(search: string, { title, cwd, key }: Pick<Row, 'title' | 'cwd' | 'key'>): boolean {
  const fold = (text: string) => text.normalize('NFC').toLowerCase();
  const text = fold(`${title}\n${cwd ?? ''}\n${key}`);
  return fold(search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

import type { Session } from '../core/model/session';
import { titleOf } from '../core/view/wording';
import { readSessions } from './engine';
import type { Host } from './host';

const MOST_CANDIDATES = 10;

/** The session with this id, or the only one whose id starts with it. */
export async function findSession(host: Host, idPrefix: string): Promise<Session> {
  const matches = (await readSessions(host, { idPrefix })).filter(({ id }) => id.startsWith(idPrefix));
  const session = matches.length === 1 ? matches[0] : matches.find(({ id }) => id === idPrefix);
  if (session) return session;
  if (matches.length === 0)
    throw new Error(`no session's id starts with "${idPrefix}"; "lookout sessions --all" lists them`);
  const candidates = matches.slice(0, MOST_CANDIDATES).map((match) => `  ${match.id}  ${titleOf(match)}`);
  throw new Error([`"${idPrefix}" is ambiguous: ${matches.length} sessions match`, ...candidates].join('\n'));
}

import { calendarFor } from '../model/days';
import { LONGEST_GUESS } from '../model/status';

/** Which sessions to follow besides those with a live process. */
export type Scope = 'open' | 'today' | 'all' | { idPrefix: string } | { since: number };

/** Which sessions without a live process are wanted, given when their files were last written. */
export type Interest = (sessionId: string, modifiedAt: () => number) => boolean;

export function interestIn(scope: Scope): Interest {
  if (scope === 'all') return () => true;
  if (typeof scope === 'object')
    return (id, modifiedAt) => ('since' in scope ? modifiedAt() >= scope.since : id.startsWith(scope.idPrefix));
  const calendar = calendarFor();
  return (_, modifiedAt) => {
    const now = Date.now();
    const modified = modifiedAt();
    return modified >= now - LONGEST_GUESS || (scope === 'today' && calendar(modified) >= calendar(now));
  };
}

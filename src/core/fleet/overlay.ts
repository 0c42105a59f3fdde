import { blankSession } from '../model/describe';
import { byKey, isoTime, keyOf, type Session } from '../model/session';
import { nameOf, type Arrangement } from './arrangement';
import { SHELL, type Berth } from './berth';
import { withSight, type Sight } from './sight';

/** A berth as it stands. Unless it is `running`, the engine has no open session for it. */
export interface Posting {
  berth: Berth;
  project: string;
  phase: 'running' | 'starting' | 'dialog' | 'failed' | 'dormant' | 'shell';
  since: number;
  failure: string | null;
  sight: Sight | null;
}

/** Adds what only this window knows to the engine's sessions: names, and cards for what is not running. */
export class Overlay {
  private made = new Map<string, { base: Session | undefined; changes: string; session: Session }>();

  /** A session is the same object from one call to the next for as long as it is unchanged. */
  apply(sessions: readonly Session[], postings: readonly Posting[], arrangement: Arrangement): Session[] {
    const bases = byKey(sessions);
    const posted = new Map(
      postings.map((posting) => [keyOf({ agent: posting.berth.agent, id: posting.berth.sessionId }), posting]),
    );
    const previous = this.made;
    this.made = new Map();
    return [...new Set([...bases.keys(), ...posted.keys()])].flatMap((key) => {
      const [base, posting] = [bases.get(key), posted.get(key)];
      if (!posting && !(key in arrangement.names)) return base ?? [];
      const changes = JSON.stringify([posting, arrangement.names[key]]);
      const last = previous.get(key);
      const session =
        last && last.base === base && last.changes === changes ? last.session : overlaid(base, posting, arrangement);
      if (session) this.made.set(key, { base, changes, session });
      return session ?? [];
    });
  }
}

function overlaid(
  base: Session | undefined,
  posting: Posting | undefined,
  arrangement: Arrangement,
): Session | undefined {
  const session = posting ? posted(base, posting) : base;
  const title = session && nameOf(arrangement, session);
  return title ? { ...session, title } : session;
}

function posted(base: Session | undefined, { berth, project, phase, since, failure, sight }: Posting): Session {
  // A resumed session has a new process, and its card must not jump for that.
  const startedAt = isoTime(berth.startedAt);
  const { agent, sessionId, cwd, title, pid } = berth;
  if (base && phase === 'running')
    return { ...withSight(base, sight), startedAt, process: base.process ?? { pid, ancestors: [], host: null } };
  const stateSince = new Date(since).toISOString();
  const hasProcess = pid !== null && phase !== 'failed' && phase !== 'dormant';
  const session: Session = {
    ...(base ?? {
      ...blankSession(agent, sessionId),
      cwd,
      project,
      title: title ?? (agent === SHELL ? 'Shell' : null),
    }),
    startedAt,
    stateSince,
    guessed: false,
    criticalFindings: [],
    process: hasProcess ? { pid, ancestors: [], host: null } : null,
  };
  switch (phase) {
    case 'dialog':
      return {
        ...session,
        state: 'needs-input',
        waitingFor: { kind: 'dialog', detail: 'a start-up dialog', since: stateSince, calls: [] },
      };
    case 'failed':
      return { ...session, state: 'error', error: failure, summary: failure };
    case 'dormant':
      return {
        ...session,
        state: 'closed',
        stateSince: base?.stateSince ?? null,
        summary: 'Click or press Enter to resume',
      };
    case 'shell':
      return { ...session, state: 'closed' };
    default:
      return { ...session, state: 'idle', summary: 'Starting…' };
  }
}

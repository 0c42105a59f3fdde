import type { Session } from '../model/session';

/**
 * The session that runs under a terminal's process. One agent can start another, and the nearer is the terminal's. A
 * process can also keep a session that it has turned from, which is then the less recent.
 */
export function sessionUnder(terminalPid: number, sessions: readonly Session[]): Session | null {
  const under = sessions.filter((session) => lineageOf(session).includes(terminalPid));
  const depth = (session: Session) => lineageOf(session).indexOf(terminalPid);
  const activeAt = ({ lastActiveAt }: Session) => Date.parse(lastActiveAt ?? '') || 0;
  return under.sort((a, b) => depth(a) - depth(b) || activeAt(b) - activeAt(a))[0] ?? null;
}

/** The session's process and its ancestors, nearest first. */
export function lineageOf({ process }: Session): number[] {
  return process?.pid ? [process.pid, ...process.ancestors] : [];
}

/** The open session that was last active, among those that `belongs` accepts. */
export function newestOf(sessions: readonly Session[], belongs: (session: Session) => boolean): Session | null {
  const candidates = sessions.filter((session) => session.state !== 'closed' && belongs(session));
  return candidates.reduce<Session | null>(
    (a, b) => (a && (a.lastActiveAt ?? '') >= (b.lastActiveAt ?? '') ? a : b),
    null,
  );
}

import { asObject, asText } from '../model/json';
import { keyOf, type Session } from '../model/session';
import { oneLine } from '../model/text';

const LONGEST_NAME = 60;

/** The name of the window that has each session's terminal. A window can see only its own, so each tells the others. */
export interface Whereabouts {
  version: 1;
  windows: Record<string, string>;
}

export function whereaboutsFrom(stored: unknown): Whereabouts {
  const { version, windows } = asObject(stored);
  const named = Object.entries(version === 1 ? asObject(windows) : {}).flatMap(([run, value]) => {
    const name = oneLine(asText(value), LONGEST_NAME);
    return name ? [[run, name] as const] : [];
  });
  return { version: 1, windows: Object.fromEntries(named) };
}

export function windowOf({ windows }: Whereabouts, session: Session): string | null {
  return windows[runOf(session)] ?? null;
}

/** The same object unless one of the sessions `here` is news. Then what is no longer `open` is forgotten too. */
export function withWindow(
  known: Whereabouts,
  window: string,
  here: readonly Session[],
  open: readonly Session[],
): Whereabouts {
  if (here.every((session) => windowOf(known, session) !== null)) return known;
  const entries = open.map((session) => [runOf(session), here.includes(session) ? window : windowOf(known, session)]);
  return whereaboutsFrom({ version: 1, windows: Object.fromEntries(entries) as unknown });
}

/** A session that is resumed has another process, perhaps in another place. */
function runOf(session: Session): string {
  return `${keyOf(session)}@${session.process?.pid ?? ''}`;
}

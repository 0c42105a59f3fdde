import { asObject, asText } from '../model/json';
import { keyOf, type Session } from '../model/session';

/** For each of order, pins and names. The oldest are forgotten. */
const MOST_REMEMBERED = 500;

/** How the user has ordered, pinned and named cards, by session key. This is the stored form. */
export interface Arrangement {
  version: 1;
  order: readonly string[];
  pinned: readonly string[];
  /** `replaced` is the title that the session itself had at the time. */
  names: Readonly<Record<string, { name: string; replaced: string | null }>>;
}

export function arrangementFrom(stored: unknown): Arrangement {
  const { order, pinned, names } = asObject(stored);
  const keys = (list: unknown) => (Array.isArray(list) ? list.flatMap((key) => asText(key) ?? []) : []);
  const named = Object.entries(asObject(names)).flatMap(([key, entry]) => {
    const name = asText(asObject(entry).name);
    return name ? [[key, { name, replaced: asText(asObject(entry).replaced) }] as const] : [];
  });
  return { version: 1, order: keys(order), pinned: keys(pinned), names: Object.fromEntries(named) };
}

export function reordered(arrangement: Arrangement, group: readonly string[]): Arrangement {
  return {
    ...arrangement,
    order: [...arrangement.order.filter((key) => !group.includes(key)), ...group].slice(-MOST_REMEMBERED),
  };
}

export function withPinToggled(arrangement: Arrangement, key: string): Arrangement {
  const others = arrangement.pinned.filter((other) => other !== key);
  return {
    ...arrangement,
    pinned: arrangement.pinned.includes(key) ? others : [...others, key].slice(-MOST_REMEMBERED),
  };
}

/** A null name gives the card its session's own title again. */
export function renamed(
  arrangement: Arrangement,
  key: string,
  name: string | null,
  replaced: string | null,
): Arrangement {
  const others = Object.entries(arrangement.names).filter(([other]) => other !== key);
  const names = name === null ? others : [...others, [key, { name, replaced }] as const];
  return { ...arrangement, names: Object.fromEntries(names.slice(-MOST_REMEMBERED)) };
}

/** The card's name, unless the user has since renamed the session itself. */
export function nameOf({ names }: Arrangement, session: Session): string | null {
  const given = names[keyOf(session)];
  const isOverruled = session.titleSource === 'user' && session.title !== given?.replaced;
  return given && !isOverruled ? given.name : null;
}

/** The same card goes on with another session. */
export function withSessionReplaced(arrangement: Arrangement, from: string, to: string): Arrangement {
  const names = Object.entries(arrangement.names).map(([key, name]) => [key === from ? to : key, name] as const);
  return { ...withPlacePassedOn(arrangement, from, to), names: Object.fromEntries(names) };
}

/** The same, for a card whose name stays with the session that it had. */
export function withPlacePassedOn(arrangement: Arrangement, from: string, to: string): Arrangement {
  return withPlacesOf(arrangement, new Map([[from, to]]));
}

/** When a process turns to another session, as on `/clear`, its card keeps its place and its pin, but not its name. */
export function followingProcesses(
  arrangement: Arrangement,
  before: readonly Session[],
  now: readonly Session[],
): Arrangement {
  const isArranged = (key: string) => arrangement.order.includes(key) || arrangement.pinned.includes(key);
  const successors = new Map<string, string>();
  for (const session of before) {
    const pid = session.process?.pid;
    const holders =
      pid && isArranged(keyOf(session)) ? now.filter(({ process }) => process?.pid === pid).map(keyOf) : [];
    // One process can hold many sessions, and one that it held all along succeeds none.
    const successor = holders.find((key) => !before.some((old) => keyOf(old) === key && old.process?.pid === pid));
    if (successor && !holders.includes(keyOf(session))) successors.set(keyOf(session), successor);
  }
  return successors.size === 0 ? arrangement : withPlacesOf(arrangement, successors);
}

function withPlacesOf(arrangement: Arrangement, successors: ReadonlyMap<string, string>): Arrangement {
  const follow = (keys: readonly string[]) => [...new Set(keys.map((key) => successors.get(key) ?? key))];
  return { ...arrangement, order: follow(arrangement.order), pinned: follow(arrangement.pinned) };
}

/** Pinned first, then as the user put them. Cards that were never moved stay as they come, at the end. */
export function inArrangedOrder({ order, pinned }: Arrangement, keys: readonly string[]): string[] {
  const place = (key: string) => (order.includes(key) ? order.indexOf(key) : order.length);
  return keys.toSorted((a, b) => Number(pinned.includes(b)) - Number(pinned.includes(a)) || place(a) - place(b));
}

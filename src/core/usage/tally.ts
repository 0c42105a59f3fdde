import { cacheSavingOf } from './prices';
import { forEachRequest, type Books, type Selection } from './report';
import { addRequest, emptySpend, type Spend } from './spend';

export interface SessionTally extends Spend {
  agent: string;
  id: string;
  project: string | null;
  lastAt: number;
}

/** A period's spend, cut in all the ways that the dashboard shows. */
export interface Tally {
  total: Spend;
  cacheSavedUsd: number;
  unpricedModels: string[];
  /** For each model's name, its spend on each day. */
  models: Map<string, Map<number, Spend>>;
  sessions: SessionTally[];
  /** Of all requests, whatever the selection. Infinite if there are none. */
  firstDay: number;
}

export function tallyOf(
  allBooks: readonly (Books & { modelName(model: string): string })[],
  selection: Selection,
): Tally {
  const tally: Tally = {
    total: emptySpend(),
    cacheSavedUsd: 0,
    unpricedModels: [],
    models: new Map(),
    sessions: [],
    firstDay: Infinity,
  };
  const unpriced = new Set<string>();
  for (const books of allBooks) {
    const sessions = new Map<string, SessionTally>();
    const daysOfModel = new Map<string, Map<number, Spend>>();
    const firstDay = forEachRequest(books, selection, (request, day, cost) => {
      const { sessionId: id, model } = request;
      const session = entryIn(sessions, id, () => ({
        ...emptySpend(),
        agent: books.agent,
        id,
        project: books.projectOf(id),
        lastAt: 0,
      }));
      const days = entryIn(daysOfModel, model, () =>
        entryIn(tally.models, books.modelName(model), () => new Map<number, Spend>()),
      );
      addRequest(tally.total, request, cost);
      addRequest(session, request, cost);
      addRequest(entryIn(days, day, emptySpend), request, cost);
      session.lastAt = Math.max(session.lastAt, request.at);
      if (cost === null) unpriced.add(model);
      else tally.cacheSavedUsd += cacheSavingOf(request, books.price);
    });
    tally.firstDay = Math.min(tally.firstDay, firstDay);
    tally.sessions = tally.sessions.concat([...sessions.values()]);
  }
  return { ...tally, unpricedModels: [...unpriced].sort() };
}

function entryIn<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

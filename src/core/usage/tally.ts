import type { Calendar } from '../model/days';
import { cacheSavingOf } from './prices';
import { forEachRequest, type Books, type Selection } from './report';
import { addRequest, emptySpend, type Spend } from './spend';

/** What one session spent on one model in one day. There are few of these, so any selection adds up at once. */
export interface Cell {
  sessionId: string;
  model: string;
  day: number;
  spend: Spend;
  cacheSavedUsd: number;
  lastAt: number;
}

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

export interface AgentCells extends Pick<Books, 'agent' | 'projectOf'> {
  cells: readonly Cell[];
  modelName: (model: string) => string;
}

export function cellsOf(books: Books, calendar: Calendar): Cell[] {
  const cells = new Map<string, Cell>();
  let cell: Cell | undefined;
  forEachRequest(books, { calendar }, (request, day, cost) => {
    const { sessionId, model } = request;
    // A file's requests follow one another, so the last cell is nearly always the next.
    if (cell?.day !== day || cell.sessionId !== sessionId || cell.model !== model) {
      cell = entryIn(cells, `${day} ${sessionId} ${model}`, () => ({
        sessionId,
        model,
        day,
        spend: emptySpend(),
        cacheSavedUsd: 0,
        lastAt: 0,
      }));
    }
    addRequest(cell.spend, request, cost);
    cell.cacheSavedUsd += cacheSavingOf(request, books.price);
    cell.lastAt = Math.max(cell.lastAt, request.at);
  });
  return [...cells.values()];
}

export function tallyOf(
  agents: readonly AgentCells[],
  { since = -Infinity, until = Infinity, projects }: Pick<Selection, 'since' | 'until' | 'projects'>,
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
  for (const books of agents) {
    const sessions = new Map<string, SessionTally>();
    const names = new Map<string, string>();
    for (const { sessionId: id, model, day, spend, cacheSavedUsd, lastAt } of books.cells) {
      const project = books.projectOf(id);
      tally.firstDay = Math.min(tally.firstDay, day);
      if (day < since || day > until || projects?.has(project) === false) continue;
      const session = entryIn(sessions, id, () => ({ ...emptySpend(), agent: books.agent, id, project, lastAt }));
      const days = entryIn(
        tally.models,
        entryIn(names, model, () => books.modelName(model)),
        () => new Map<number, Spend>(),
      );
      for (const sum of [tally.total, session, entryIn(days, day, emptySpend)])
        addRequest(sum, spend.usage, spend.costUsd, spend.usage.requests);
      session.lastAt = Math.max(session.lastAt, lastAt);
      tally.cacheSavedUsd += cacheSavedUsd;
      if (spend.costUsd === null) unpriced.add(model);
    }
    tally.sessions = tally.sessions.concat([...sessions.values()]);
  }
  return { ...tally, unpricedModels: [...unpriced].sort() };
}

function entryIn<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

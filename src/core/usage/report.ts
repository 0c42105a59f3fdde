import { dayKey, weekOf, type Calendar } from '../model/days';
import type { Pricer } from './prices';
import type { BookedRequest, RequestTable } from './requestTable';
import { addRequest, emptySpend, sumOf, type Spend } from './spend';

export const GROUPINGS = ['day', 'week', 'month', 'model', 'project', 'branch', 'session', 'agent'] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** One agent's requests, from all of its roots. */
export interface Books {
  agent: string;
  table: RequestTable;
  price: Pricer;
  projectOf(sessionId: string): string | null;
}

export interface Query {
  by: Grouping;
  calendar: Calendar;
  /** Days, both included. */
  since?: number;
  until?: number;
  models?: ReadonlySet<string>;
  projects?: ReadonlySet<string | null>;
}

export interface UsageRow extends Spend {
  key: string | null;
  /** For a session. */
  title?: string | null;
  project?: string | null;
}

export interface Report {
  /** Periods are in order of time, and anything else in order of cost. */
  rows: UsageRow[];
  total: Spend;
  unpricedModels: string[];
  /** The day of the oldest request, whatever the query. */
  firstDay: string | null;
}

export function isPeriod(by: Grouping): boolean {
  return by === 'day' || by === 'week' || by === 'month';
}

export function usageReport(allBooks: readonly Books[], query: Query): Report {
  const { by, calendar, since = -Infinity, until = Infinity, models, projects } = query;
  const groups = new Map<string | null, Spend>();
  const unpriced = new Set<string>();
  let firstDay = Infinity;

  for (const books of allBooks) {
    const { table, price } = books;
    const keyOf = keyFor(by, books);
    for (let row = 0; row < table.size; row++) {
      const day = calendar(table.timeOf(row));
      firstDay = Math.min(firstDay, day);
      if (day < since || day > until) continue;
      const request = table.get(row);
      if (models?.has(request.model) === false || projects?.has(books.projectOf(request.sessionId)) === false) continue;
      const key = keyOf(request, day);
      let spend = groups.get(key);
      if (!spend) groups.set(key, (spend = emptySpend()));
      const cost = price(request);
      if (cost === null) unpriced.add(request.model);
      addRequest(spend, request, cost);
    }
  }

  const rows = [...groups]
    .map(([key, spend]) => ({ key, ...spend }))
    .sort((a, b) => ((a.key ?? '') < (b.key ?? '') ? -1 : 1));
  if (!isPeriod(by)) rows.sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0));
  return {
    rows,
    total: sumOf(rows),
    unpricedModels: [...unpriced].sort(),
    firstDay: firstDay === Infinity ? null : dayKey(firstDay),
  };
}

function keyFor(by: Grouping, books: Books): (request: BookedRequest, day: number) => string | null {
  const perDay = (name: (day: number) => string) => {
    const names = new Map<number, string>();
    return (_: BookedRequest, day: number) => names.get(day) ?? names.set(day, name(day)).get(day) ?? null;
  };
  switch (by) {
    case 'day':
      return perDay(dayKey);
    case 'week':
      return perDay((day) => dayKey(weekOf(day)));
    case 'month':
      return perDay((day) => dayKey(day).slice(0, 7));
    case 'model':
      return ({ model }) => model;
    case 'project':
      return ({ sessionId }) => books.projectOf(sessionId);
    case 'branch':
      return ({ branch }) => branch;
    case 'session':
      return ({ sessionId }) => sessionId;
    case 'agent':
      return () => books.agent;
  }
}

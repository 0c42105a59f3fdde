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
  projectOf: (sessionId: string) => string | null;
}

export interface Selection {
  calendar: Calendar;
  /** Days, both included. */
  since?: number;
  until?: number;
  models?: ReadonlySet<string>;
  projects?: ReadonlySet<string | null>;
}

export interface Query extends Selection {
  by: Grouping;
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

/** Visits the selected requests. Returns the day of the oldest of all, selected or not; infinite if there is none. */
export function forEachRequest(
  books: Books,
  { calendar, since = -Infinity, until = Infinity, models, projects }: Selection,
  visit: (request: BookedRequest, day: number, costUsd: number | null) => void,
): number {
  const { table, price } = books;
  let firstDay = Infinity;
  for (let row = 0; row < table.size; row++) {
    const day = calendar(table.timeOf(row));
    firstDay = Math.min(firstDay, day);
    if (day < since || day > until) continue;
    const request = table.get(row);
    if (models?.has(request.model) === false || projects?.has(books.projectOf(request.sessionId)) === false) continue;
    visit(request, day, price(request));
  }
  return firstDay;
}

export function usageReport(allBooks: readonly Books[], query: Query): Report {
  const { by } = query;
  const groups = new Map<string | null, Spend>();
  const unpriced = new Set<string>();
  const firstDays = allBooks.map((books) => {
    const keyOf = keyFor(by, books);
    return forEachRequest(books, query, (request, day, cost) => {
      const key = keyOf(request, day);
      let spend = groups.get(key);
      if (!spend) groups.set(key, (spend = emptySpend()));
      if (cost === null) unpriced.add(request.model);
      addRequest(spend, request, cost);
    });
  });
  const firstDay = Math.min(...firstDays);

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

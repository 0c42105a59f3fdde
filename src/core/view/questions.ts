import type { DashboardFilter, Question, SessionColumn } from '../../protocol';
import { asNumber, asObject, asText } from '../model/json';
import { readReaderQuestion } from './readerQuestions';

const COLUMNS: SessionColumn[] = ['title', 'project', 'lastAt', 'peakContext', 'reuse', 'grade', 'tokens', 'costUsd'];
/** Enough to scroll through, and few enough to cross threads unnoticed. */
const MOST_ROWS = 1000;

/** What a page asked, with anything that it left out or got wrong at its default. Null if it is no question. */
export function readQuestion(sent: unknown): Question | null {
  const { type, id, agentId, charts, filter, table, format } = asObject(sent);
  if (type === 'detail')
    return {
      type,
      id: asText(id) ?? '',
      agentId: typeof agentId === 'string' ? agentId : null,
      charts: charts === true,
    };
  if (type === 'limits') return { type };
  if (type === 'export') return { type, filter: readFilter(filter), format: format === 'csv' ? 'csv' : 'json' };
  if (type !== 'dashboard') return readReaderQuestion(asObject(sent));
  const { search, sortBy, descending, rows } = asObject(table);
  return {
    type,
    filter: readFilter(filter),
    table: {
      search: asText(search) ?? '',
      sortBy: COLUMNS.find((column) => column === sortBy) ?? 'costUsd',
      descending: descending !== false,
      rows: Math.min(asNumber(rows) ?? MOST_ROWS, MOST_ROWS),
    },
  };
}

function readFilter(sent: unknown): DashboardFilter {
  const { days, project, agent } = asObject(sent);
  return {
    days: Number.isInteger(days) && Number(days) > 0 ? Number(days) : null,
    project: typeof project === 'string' ? project : null,
    agent: asText(agent),
  };
}

import { useState } from 'preact/hooks';
import type { DashboardFilter, SessionTable } from '../../src/protocol';
import type { Connection } from '../connection';

export const ROWS_AT_A_TIME = 100;

/** Where the user is in the dashboard. It comes back after a reload. */
export interface Place {
  tab: 'Overview' | 'Sessions' | 'Advisor' | 'Claude settings';
  filter: DashboardFilter;
  table: SessionTable;
  session: string | null;
}

export type Go = (change: Partial<Place>) => void;

const START: Place = {
  tab: 'Overview',
  filter: { days: 30, project: null, agent: null },
  table: { search: '', sortBy: 'costUsd', descending: true, rows: ROWS_AT_A_TIME },
  session: null,
};

export function usePlace(connection: Connection): [Place, Go] {
  const [place, setPlace] = useState<Place>(() => ({ ...START, ...(connection.loadState() as Partial<Place> | null) }));
  const go: Go = (change) =>
    setPlace((last) => {
      connection.saveState({ ...last, ...change });
      return { ...last, ...change };
    });
  return [place, go];
}

import { signal } from '@preact/signals';
import type { ReaderPlace } from '../../src/protocol/reader';
import type { Connection } from '../connection';

const NEW_SEARCH: ReaderPlace = {
  view: 'search',
  text: '',
  filter: { project: null, agent: null, since: null, until: null },
};

export type ReaderStore = ReturnType<typeof createReaderStore>;

/** In a browser the place is in the address, so that Back and bookmarks work. An editor says where to go. */
export function createReaderStore(connection: Connection) {
  const place = signal<ReaderPlace | null>(
    connection.inEditor ? ((connection.loadState() ?? null) as ReaderPlace | null) : placeInAddress(),
  );
  const steering = signal({ takesText: false, held: null as string | null, canResume: false });
  const draft = signal('');
  /** Goes up each time that the user comes to the page anew. */
  const visits = signal(0);

  /** The result that was last opened, for Back to return to. */
  const opened = signal<{ search: string; limit: number; match: string } | null>(null);

  function stay(next: ReaderPlace): void {
    place.value = next;
    if (connection.inEditor) connection.saveState(next);
    else history.replaceState(null, '', `#${encodeURIComponent(JSON.stringify(next))}`);
  }

  addEventListener('hashchange', () => (place.value = placeInAddress()));
  connection.listenAsReader?.((message) => {
    if (message.type === 'steering') steering.value = message;
    if (message.type === 'sent') draft.value = '';
    if (message.type !== 'go') return;
    const [last, next] = [place.value, message.place];
    // Asking for search again brings the last one back.
    const resumes = last?.view === 'search' && next.view === 'search';
    stay(resumes ? { ...last, filter: { ...last.filter, project: next.filter.project ?? last.filter.project } } : next);
    visits.value += 1;
  });
  const open = (next: ReaderPlace) => connection.send({ type: 'open-reader', place: next });
  return { connection, place, steering, draft, visits, opened, stay, open, newSearch: () => open(NEW_SEARCH) };
}

function placeInAddress(): ReaderPlace {
  try {
    return { ...NEW_SEARCH, ...(JSON.parse(decodeURIComponent(location.hash.slice(1))) as ReaderPlace) };
  } catch {
    return NEW_SEARCH;
  }
}

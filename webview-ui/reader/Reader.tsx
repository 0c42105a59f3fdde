import { Conversation } from './Conversation';
import { SearchView } from './SearchView';
import type { ReaderStore } from './store';

export function Reader({ store }: { store: ReaderStore }) {
  const place = store.place.value;
  if (!place) return null;
  if (place.view === 'search') return <SearchView store={store} place={place} />;
  return <Conversation key={JSON.stringify(place)} store={store} place={place} />;
}

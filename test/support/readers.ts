import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { answerOnConversation } from '../../src/core/conversation/conversations';
import { threadsOf } from '../../src/core/conversation/threads';
import { updateHistory } from '../../src/core/history/update';
import { Needle } from '../../src/core/search/needle';
import { Search } from '../../src/core/search/search';

export function transcriptsIn(sandbox) {
  return readdirSync(sandbox.home, { recursive: true })
    .filter((path) => path.endsWith('.jsonl'))
    .map((path) => join(sandbox.home, path));
}

export function searchFor(engine, text, scope = {}) {
  const search = new Search(engine, new Needle(text), { limit: 1000, ...scope });
  Array.from(search.steps());
  return search;
}

function itemsBefore(engine, address, offset) {
  const question = { ...address, type: 'conversation', stretch: { side: 'before', offset }, turns: [] };
  const { slice, why } = answerOnConversation(engine, question);
  if (!slice) throw new Error(why);
  return [...(slice.start > 0 ? itemsBefore(engine, address, slice.start) : []), ...slice.items];
}

/** The sandbox's transcripts from scratch, through each of the four readers. */
export async function readEveryWay(sandbox, text) {
  const engine = sandbox.engine();
  const home = join(sandbox.home, 'fresh');
  rmSync(home, { recursive: true, force: true });
  const cards = engine.read();
  const histories = [];
  for (const { root } of engine.trackers.flatMap(({ roots }) => roots))
    histories.push(await updateHistory(root, { home }));
  const threads = cards.sessions.flatMap(({ agent, id }) => {
    const tracker = engine.trackers.find(({ provider }) => provider.id === agent);
    return threadsOf(tracker, id);
  });
  const items = threads.flatMap(({ address }) => itemsBefore(engine, address, null));
  return { engine, cards, histories, search: searchFor(engine, text), items };
}

import type { Answer } from '../../protocol';
import type { ReaderQuestion } from '../../protocol/reader';
import type { Engine } from '../engine';
import { causeOf } from '../io/errors';
import { parseDay } from '../model/days';
import { printable } from '../model/text';
import { projectChoices } from '../view/wording';
import { Needle } from './needle';
import { Search } from './search';

/** Live cards get a turn this often. */
const TURN = 8;
const ANSWER_GAP = 120;

/** Answers with the matches so far, until the search is done. Returns the way to stop it. */
export function streamSearch(
  engine: Engine,
  question: ReaderQuestion & { type: 'search' },
  reply: (answer: Answer) => void,
): () => void {
  const steps = answersTo(engine, question);
  let isWanted = true;
  const takeTurn = (): void => {
    try {
      for (const until = performance.now() + TURN; isWanted && performance.now() < until;) {
        const step = steps.next();
        if (step.done) return;
        if (step.value) reply(step.value);
        if (step.value?.type === 'waiting') return void setTimeout(takeTurn, ANSWER_GAP);
      }
      if (isWanted) setImmediate(takeTurn);
    } catch (error) {
      reply({ type: 'unreadable', why: printable(`The search failed: ${causeOf(error)}.`) });
    }
  };
  setImmediate(takeTurn);
  return () => (isWanted = false);
}

function* answersTo(engine: Engine, question: ReaderQuestion & { type: 'search' }): Generator<Answer | null> {
  const { text, limit, filter } = question;
  const { project, agent } = filter;
  const waiting = (): Answer => ({ type: 'waiting', progress: engine.snapshot.scanProgress });
  while (project !== null && !engine.requireHistory()) yield waiting();
  const [since, until] = [filter.since, filter.until].map((day) => parseDay(day ?? ''));
  const projects = project === null ? undefined : new Set([project]);
  const search = text.trim() ? new Search(engine, new Needle(text), { projects, agent, since, until, limit }) : null;
  const results = (): Answer => ({
    type: 'search',
    results: {
      matches: search?.hits.map((hit) => search.matchOf(hit)) ?? [],
      progress: search?.progress ?? 1,
      hasMore: search?.hasMore ?? false,
      problems: search?.problems.map(({ path, message }) => printable(`Could not read ${path}: ${message}.`)) ?? [],
      projects: projectChoices(engine.knownProjects()),
      agents: engine.trackers.map(({ provider }) => ({ value: provider.id, label: provider.name })),
    },
  });

  let [answeredAt, hasShownOne] = [performance.now(), false];
  for (const steps = search?.steps(); steps?.next().done === false;) {
    const isDue = performance.now() > answeredAt + ANSWER_GAP || (!hasShownOne && search?.hits[0] !== undefined);
    yield isDue ? results() : null;
    if (isDue) [answeredAt, hasShownOne] = [performance.now(), search?.hits[0] !== undefined];
  }
  yield results();
  // The projects to choose from come with the history.
  if (engine.requireHistory()) return;
  while (!engine.requireHistory()) yield waiting();
  yield results();
}

import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted, grouped, moment, percent } from '../../src/format';
import type { Match, ReaderPlace, SearchFilter, SearchResults } from '../../src/protocol/reader';
import { DISCONNECTED } from '../connection';
import { NoticeView } from '../NoticeView';
import { Pending } from '../Pending';
import { Select } from '../Select';
import { useAnswer } from '../useAnswer';
import type { ReaderStore } from './store';

const LIMITS = { first: 100, most: 1000 };
const ROLES = { user: 'You', assistant: 'Agent', tool: 'Tool' };
const HINT = {
  title: 'Search every session',
  lines: ['Prompts, replies and tool calls, with sub-agents and archived sessions. Letter case does not matter.'],
};
const NOTHING = { title: 'No matches', lines: ['The words must stand together. Try fewer, or widen the filters.'] };

export function SearchView({ store, place }: { store: ReaderStore; place: ReaderPlace & { view: 'search' } }) {
  const { text, filter } = place;
  const opened = store.opened.peek();
  const returnTo = useRef(opened?.search === JSON.stringify(place) ? opened : null);
  const [limit, setLimit] = useState(returnTo.current?.limit ?? LIMITS.first);
  const { answer, isLost } = useAnswer(store.connection, { type: 'search', text, filter, limit });
  const last = useRef<SearchResults | null>(null);
  const results = (last.current = answer?.type === 'search' ? answer.results : last.current);
  const box = useRef<HTMLInputElement>(null);
  const outdated = useRef<SearchResults | null>(null);
  const change = (next: Partial<typeof place>) => {
    [outdated.current, returnTo.current] = [results, null];
    setLimit(LIMITS.first);
    store.stay({ ...place, ...next });
  };
  const narrow = (next: Partial<SearchFilter>) => change({ filter: { ...filter, ...next } });
  useLayoutEffect(() => {
    document.title = 'Lookout Search';
    box.current?.focus();
    box.current?.select();
  }, [store.visits.value]);
  useLayoutEffect(() => {
    const button = returnTo.current && document.getElementById(returnTo.current.match);
    if (!button) return;
    returnTo.current = null;
    button.focus();
  }, [results]);

  const open = (match: Match) => {
    const { id, agentId, offset, index, excerpt } = match;
    store.opened.value = { search: JSON.stringify(place), limit, match: keyOf(match) };
    store.open({ view: 'conversation', id, agentId, found: { offset, index, text: excerpt[1] } });
  };
  const openFirst = ({ key, isComposing }: KeyboardEvent) => {
    // The last text's results stay on the page until this one's come.
    const first = results === outdated.current ? undefined : results?.matches[0];
    if (key === 'Enter' && !isComposing && first) open(first);
  };
  const dayBox = (name: 'since' | 'until', label: string) => (
    <label class="row minor">
      {label}
      <input
        class="control"
        type="date"
        value={filter[name] ?? ''}
        onChange={(event) => narrow({ [name]: event.currentTarget.value || null })}
      />
    </label>
  );
  return (
    <main class="search" onKeyDown={moveByArrows}>
      <h1 class="unseen">Search sessions</h1>
      <div class="bar">
        <input
          ref={box}
          class="control needle"
          type="search"
          aria-label="Search sessions"
          placeholder="Search prompts, replies and tool calls"
          value={text}
          onKeyDown={openFirst}
          onInput={(event) => change({ text: event.currentTarget.value })}
        />
        <div class="filters">
          <Select
            name="Project"
            all="All projects"
            choices={results?.projects ?? []}
            value={filter.project}
            onChange={(project) => narrow({ project })}
          />
          <Select
            name="Agent"
            all="All agents"
            choices={results?.agents ?? []}
            value={filter.agent}
            onChange={(agent) => narrow({ agent })}
          />
          <div class="filters">
            {dayBox('since', 'From')}
            {dayBox('until', 'to')}
          </div>
          <p class="minor tally" role="status">
            {results && text.trim() && tallyOf(results)}
          </p>
        </div>
      </div>
      <NoticeView notice={isLost ? DISCONNECTED : null} tone="failure" />
      <NoticeView
        notice={results?.problems.length ? { title: 'Some matches may be missing', lines: results.problems } : null}
        tone="warning"
      />
      {answer?.type === 'unreadable' ? (
        <NoticeView notice={{ title: 'Could not search', lines: [answer.why] }} tone="failure" />
      ) : !text.trim() ? (
        <NoticeView notice={HINT} tone="quiet" />
      ) : !results || (answer?.type === 'waiting' && filter.project !== null) ? (
        <Pending answer={answer} />
      ) : (
        <>
          <Matches matches={results.matches} open={open} />
          <NoticeView notice={results.progress === 1 && results.matches.length === 0 ? NOTHING : null} tone="quiet" />
          {results.hasMore && limit < LIMITS.most && (
            <button class="control more" onClick={() => setLimit(LIMITS.most)}>
              Show up to {grouped(LIMITS.most)}
            </button>
          )}
        </>
      )}
    </main>
  );
}

function tallyOf({ matches, hasMore, progress }: SearchResults): string {
  const count = `${hasMore ? 'The newest ' : ''}${counted(matches.length, 'result')}`;
  return progress < 1 ? `${count} so far, ${percent(progress)} searched` : count;
}

function keyOf({ id, agentId, offset, index }: Match): string {
  return [id, agentId, offset, index].join('/');
}

function Matches({ matches, open }: { matches: Match[]; open: (match: Match) => void }) {
  return (
    <ul class="matches" aria-label="Results">
      {matches.map((match, place) => {
        const { id, agentId, at, role, title, project, archived, excerpt } = match;
        const [before, text, after] = excerpt;
        const about = [project?.split(/[\\/]/).findLast(Boolean), archived && 'archived'].filter(Boolean);
        return (
          <li key={keyOf(match)}>
            {matches[place - 1]?.id !== id && (
              <h2 class="row">
                <span class="title">{title}</span>
                <span class="minor">{about.join(' · ')}</span>
              </h2>
            )}
            <button id={keyOf(match)} class="match" onClick={() => open(match)}>
              <span class="minor who">{agentId === null ? ROLES[role] : 'Sub-agent'}</span>
              <span class="excerpt">
                {before}
                <mark>{text}</mark>
                {after}
              </span>
              <span class="minor">{moment(at)}</span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

/** Up and Down go from the box through the results. */
function moveByArrows(event: KeyboardEvent): void {
  const stops = [...document.querySelectorAll<HTMLElement>('.needle, .match')];
  const index = stops.findIndex((stop) => stop === event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (index < 0 || !step || event.isComposing) return;
  event.preventDefault();
  stops[index + step]?.focus();
}

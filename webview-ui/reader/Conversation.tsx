import { useLayoutEffect, useMemo } from 'preact/hooks';
import type { ConversationHead, Item, ReaderPlace, Slice } from '../../src/protocol/reader';
import { DISCONNECTED } from '../connection';
import { Icon } from '../Icon';
import { NoticeView } from '../NoticeView';
import { Pending } from '../Pending';
import { isFound, ItemView, type Scene } from './Items';
import { MessageBox } from './MessageBox';
import type { ReaderStore } from './store';
import { useConversation } from './useConversation';
import { useInView } from './useInView';
import { useScroller } from './useScroller';

const EMPTY = 'Nothing has been said in it.';

type Place = ReaderPlace & { view: 'conversation' };

export function Conversation({ store, place }: { store: ReaderStore; place: Place }) {
  const { connection } = store;
  const { id, agentId, found } = place;
  const thread = { id, agentId };
  const [{ head, slice, spends, problem, isLost }, want] = useConversation(connection, thread, found?.offset ?? null);
  const scroller = useScroller(slice, found === null);
  const goTo = (other: string | null) => store.open({ view: 'conversation', id, agentId: other, found: null });
  const scene: Scene = { connection, thread, found, subagents: head?.subagents ?? [], goTo };
  const title = head?.subagents.find((one) => one.id === agentId)?.name ?? head?.title ?? 'Conversation';
  useLayoutEffect(() => void (document.title = title), [title]);
  const lack = problem ?? (slice?.items.length === 0 && slice.start === 0 && !slice.hasLater ? EMPTY : null);
  const rows = useMemo(
    () => slice && <Items slice={slice} spends={spends} scene={scene} />,
    [slice?.items, slice?.hasLater, JSON.stringify([spends, head?.subagents])],
  );

  return (
    <main class="conversation">
      <div class="row top">
        {agentId !== null && (
          <button class="tool" title="Back to the session" aria-label="Back to the session" onClick={() => goTo(null)}>
            <Icon name="back" />
          </button>
        )}
        <div class="text">
          <h1 class="title">{title}</h1>
          <p class="minor text">{agentId !== null && head ? `A sub-agent of ${head.title}` : head?.about}</p>
        </div>
        {agentId === null && head && <SubagentMenu head={head} goTo={goTo} />}
        {slice && head?.state === null && store.steering.value.canResume && (
          <button class="control" onClick={() => connection.send({ type: 'resume' })}>
            Resume
          </button>
        )}
        {slice && (
          <button class="control" onClick={() => connection.send({ type: 'export-markdown', thread })}>
            Export Markdown
          </button>
        )}
        <button class="tool" title="Search Sessions" aria-label="Search Sessions" onClick={store.newSearch}>
          <Icon name="search" />
        </button>
      </div>
      <NoticeView notice={isLost ? DISCONNECTED : null} tone="failure" />
      <section ref={scroller} class="scroller" tabIndex={0} aria-label="Conversation">
        <div class="thread">
          {slice && slice.start > 0 && <More onSeen={() => want('before')} offset={slice.start} />}
          {rows}
          {slice?.hasLater && <More onSeen={() => want('after')} offset={slice.end} />}
          <NoticeView notice={lack ? { title: 'Nothing to read', lines: [lack] } : null} tone="quiet" />
          {!slice && !problem && <Pending answer={null} />}
        </div>
      </section>
      {agentId === null && <MessageBox store={store} state={head?.state ?? null} />}
    </main>
  );
}

function Items({ slice, spends, scene }: { slice: Slice; spends: Record<number, string>; scene: Scene }) {
  const unique = new Map<string, Item>();
  for (const item of slice.items) if (!unique.has(item.id) || isFound(item, scene)) unique.set(item.id, item);
  const items = [...unique.values()];
  const byCall = (kind: Item['kind']) =>
    new Map(items.filter((item) => item.kind === kind).map((item) => [item.callId, item]));
  const [calls, results] = [byCall('call'), byCall('result')];

  let turnAt: number | null = 0;
  const endTurn = (next: number | null) => {
    const spend = turnAt === next ? undefined : spends[turnAt ?? 0];
    turnAt = next;
    return spend ? <p class="minor spend">{spend}</p> : null;
  };
  const rows = items
    .filter((item) => item.kind !== 'result' || (isFound(item, scene) && !calls.has(item.callId)))
    .map((item) => (
      <li key={item.id}>
        {item.kind === 'prompt' && item.at !== null && endTurn(item.at)}
        <ItemView item={item} result={item.kind === 'call' ? results.get(item.callId) : undefined} scene={scene} />
      </li>
    ));
  return (
    <>
      <ul>{rows}</ul>
      {!slice.hasLater && endTurn(null)}
    </>
  );
}

function More({ onSeen, offset }: { onSeen: () => void; offset: number }) {
  return (
    <p ref={useInView<HTMLParagraphElement>(onSeen, offset)} class="minor loading">
      Reading…
    </p>
  );
}

function SubagentMenu({ head, goTo }: { head: ConversationHead; goTo: (agentId: string) => void }) {
  if (head.subagents.length === 0) return null;
  return (
    <select
      class="control"
      aria-label="Open a sub-agent"
      value=""
      onChange={(event) => goTo(event.currentTarget.value)}
    >
      <option value="">Sub-agents ({head.subagents.length})</option>
      {head.subagents.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

import { useLayoutEffect, useRef } from 'preact/hooks';
import { age, elapsed, UNKNOWN } from '../src/format';
import type { Card, SubagentRow } from '../src/protocol';
import { Clock } from './Clock';
import { Icon } from './Icon';
import { Meter } from './Meter';
import type { Store } from './store';

interface CardProps {
  store: Store;
  card: Card;
  selected: boolean;
  /** Its terminal is the active one. */
  active: boolean;
  explained: boolean;
  tabStop: boolean;
}

const DRAGGED = 'application/x-lookout-card';
const DOUBLE_CLICK = 250;

export function CardView({ store, card, selected, active, explained, tabStop }: CardProps) {
  const { id, look } = card;
  const { inEditor } = store.connection;
  const click = useRef<number>(undefined);
  const element = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (active) element.current?.scrollIntoView({ block: 'nearest' });
  }, [active]);
  // Reading a signal makes this component skip renders in which its props are the same.
  const armed = store.armed.value?.id === id ? store.armed.value : null;
  const only = (action: () => unknown) => (event: Event) => {
    event.stopPropagation();
    action();
  };
  const showDetail = only(() => store.showDetail(id));
  // Going to the terminal takes the keyboard away, so a click on the title waits to see whether a second follows.
  const clickTitle = (event: MouseEvent) => {
    if (!inEditor) return;
    event.stopPropagation();
    clearTimeout(click.current);
    if (event.detail > 1) store.renaming.value = id;
    else click.current = setTimeout(() => store.activate(id), DOUBLE_CLICK);
  };
  const menu = {
    isReadable: card.isReadable,
    webviewSection: 'card',
    session: id,
    look,
    control: card.control,
    offers: look === 'closed' ? card.offers.join() : '',
    preventDefaultContextMenuItems: true,
  };
  return (
    <li
      ref={element}
      class="card"
      role="option"
      aria-selected={selected}
      aria-current={active || undefined}
      data-id={id}
      data-look={look}
      data-vscode-context={JSON.stringify(menu)}
      tabIndex={tabStop ? 0 : -1}
      title={card.tooltip}
      draggable={inEditor && look !== 'closed'}
      onDragStart={(event) => event.dataTransfer?.setData(DRAGGED, id)}
      onDragOver={(event) => event.dataTransfer?.types.includes(DRAGGED) && event.preventDefault()}
      onDrop={(event) => store.move(event.dataTransfer?.getData(DRAGGED) ?? '', id)}
      onFocus={() => (store.selected.value = id)}
      onClick={() => store.activate(id)}
    >
      <Icon name={card.unread ? 'unread' : look} />
      <div class="row head">
        <span class="title" onClick={clickTitle}>
          {card.title}
        </span>
        <span class="unseen">{`, ${card.status}${card.unread ? ', unread' : ''}${card.pinned ? ', pinned' : ''}, `}</span>
        {card.pinned && <Icon name="pinned" />}
        {active && <Icon name="elsewhere" />}
        {look === 'shell' ? (
          <span class="clock">shell</span>
        ) : (
          card.since !== null && <Clock key={card.since} since={card.since} format={age} />
        )}
        {card.control && (
          <span class="tool" title="Close" aria-hidden="true" onClick={only(() => store.command('close', id))}>
            <Icon name="close" />
          </span>
        )}
        {look === 'closed' && card.offers.includes('resume') && (
          <span class="tool" title="Resume" aria-hidden="true" onClick={only(() => store.command('resume', id))}>
            <Icon name="dormant" />
          </span>
        )}
        {look !== 'shell' && (
          <span class="tool" title="Show detail (Space)" aria-hidden="true" onClick={showDetail}>
            <Icon name="folded" />
          </span>
        )}
      </div>
      {look !== 'shell' && <Doings card={card} />}
      {card.pullRequest && (
        <div
          class="row minor pull"
          data-state={card.pullRequest.isFailing ? 'failing' : card.pullRequest.state}
          title={card.pullRequest.label}
        >
          <Icon name="pull" />
          <span
            class="text"
            onClick={card.pullRequest.state ? only(() => store.command('openPullRequest', id)) : undefined}
          >
            {card.pullRequest.label}
          </span>
        </div>
      )}
      {card.held && (
        <div class="row minor held">
          <Icon name="held" />
          <span>
            {card.held}{' '}
            <span class="link" aria-hidden="true" onClick={only(() => store.command('cancelHeld', id))}>
              Cancel
            </span>
          </span>
        </div>
      )}
      {look !== 'shell' && <Facts card={card} onGrade={showDetail} />}
      {explained && card.elsewhere && (
        <div class="row minor elsewhere">
          <Icon name="elsewhere" />
          <span>{card.elsewhere}</span>
        </div>
      )}
      {armed && (
        <div class="row minor elsewhere">
          Press {armed.key} again to {armed.command === 'pin' && card.pinned ? 'unpin' : armed.command}
        </div>
      )}
    </li>
  );
}

function Doings({ card }: { card: Card }) {
  const { line, progress } = card;
  return (
    <>
      <div class="row line">
        <span class="text">
          {line.before}
          {line.code && <code>{line.code}</code>}
          {line.after}
        </span>
        {card.runningSince !== null && <Clock key={card.runningSince} since={card.runningSince} format={elapsed} />}
      </div>
      {progress && (
        <div class="row minor progress">
          <Meter fraction={progress.fraction} tone="progress" />
          <span class="text">{progress.label}</span>
        </div>
      )}
      {card.subagents.map((agent) => (
        <SubagentView key={agent.id} agent={agent} />
      ))}
      {card.hiddenSubagents > 0 && <div class="row minor">and {card.hiddenSubagents} more</div>}
      {card.sharedFiles && (
        <div class="row minor shared">
          <Icon name="warning" />
          <span class="text">{card.sharedFiles}</span>
        </div>
      )}
    </>
  );
}

function Facts({ card, onGrade }: { card: Card; onGrade: (event: Event) => void }) {
  const { context } = card;
  if (!card.facts && !context && card.cost === UNKNOWN && !card.grade) return null;
  return (
    <div class="row minor facts">
      <span class="text">{card.facts}</span>
      {context && <Meter fraction={context.fraction} tone={context.level} />}
      <span class="unseen">context</span>
      <span class="percent" data-tone={context?.level}>
        {context?.label ?? UNKNOWN}
      </span>
      <span class="cost">{card.cost}</span>
      <span class="unseen">grade</span>
      <span class="grade" onClick={onGrade}>
        {card.grade ?? '–'}
      </span>
    </div>
  );
}

function SubagentView({ agent }: { agent: SubagentRow }) {
  return (
    <div class="row minor subagent" style={{ paddingInlineStart: `${Math.min(agent.depth, 4) * 10}px` }}>
      <Icon name={agent.state} />
      <span class="text">{agent.task}</span>
      <span class="unseen">{agent.state}</span>
      <span>{agent.cost}</span>
    </div>
  );
}

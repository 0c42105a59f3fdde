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

export function CardView({ store, card, selected, active, explained, tabStop }: CardProps) {
  const { line, context, progress } = card;
  // Reading a signal makes this component skip renders in which its props are the same.
  const tooltip = store.disconnected.value ? undefined : card.tooltip;
  // A closed session has no terminal to go to.
  const activate = () => (card.look === 'closed' ? store.showDetail(card.id) : store.open(card.id));
  const showDetail = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
    store.showDetail(card.id);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'ArrowRight' || event.key === ' ') showDetail(event);
    if (event.key !== 'Enter') return;
    // Left alone, it would go on to press the detail's Back button.
    event.preventDefault();
    activate();
  };
  return (
    <li
      class="card"
      role="option"
      aria-selected={selected}
      aria-current={active || undefined}
      data-look={card.look}
      tabIndex={tabStop ? 0 : -1}
      title={tooltip}
      onFocus={() => (store.selected.value = card.id)}
      data-vscode-context={JSON.stringify({
        webviewSection: 'card',
        session: card.id,
        preventDefaultContextMenuItems: true,
      })}
      onClick={activate}
      onKeyDown={onKeyDown}
    >
      <Icon name={card.unread ? 'unread' : card.look} />
      <div class="row head">
        <span class="title">{card.title}</span>
        <span class="unseen">{`, ${card.status}${card.unread ? ', unread' : ''}, `}</span>
        {card.since !== null && <Clock key={card.since} since={card.since} format={age} />}
        <span class="tool" title="Show detail (Space)" aria-hidden="true" onClick={showDetail}>
          <Icon name="folded" />
        </span>
      </div>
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
      <div class="row minor facts">
        <span class="text">{card.facts}</span>
        {context && <Meter fraction={context.fraction} tone={context.level} />}
        <span class="unseen">context</span>
        <span class="percent" data-tone={context?.level}>
          {context?.label ?? UNKNOWN}
        </span>
        <span class="cost">{card.cost}</span>
        <span class="unseen">grade</span>
        <span class="grade" onClick={showDetail}>
          {card.grade ?? '–'}
        </span>
      </div>
      {explained && card.elsewhere && (
        <div class="row minor elsewhere">
          <Icon name="elsewhere" />
          <span>{card.elsewhere}</span>
        </div>
      )}
    </li>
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

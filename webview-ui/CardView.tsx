import { useComputed, type ReadonlySignal } from '@preact/signals';
import { age, elapsed, UNKNOWN } from '../src/format';
import type { Card, SubagentRow } from '../src/protocol';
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
      onClick={() => store.open(card.id)}
      onKeyDown={(event) => event.key === 'Enter' && store.open(card.id)}
    >
      <Icon name={card.unread ? 'unread' : card.look} />
      <div class="row">
        <span class="title">{card.title}</span>
        <span class="unseen">{`, ${card.status}${card.unread ? ', unread' : ''}, `}</span>
        {card.since !== null && <Clock key={card.since} now={store.now} since={card.since} format={age} />}
      </div>
      <div class="row line">
        <span class="text">
          {line.before}
          {line.code && <code>{line.code}</code>}
          {line.after}
        </span>
        {card.runningSince !== null && (
          <Clock key={card.runningSince} now={store.now} since={card.runningSince} format={elapsed} />
        )}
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
      <div class="row minor facts">
        <span class="text">{card.facts}</span>
        {context && <Meter fraction={context.fraction} tone={context.level} />}
        <span class="unseen">context</span>
        <span class="percent" data-tone={context?.level}>
          {context?.label ?? UNKNOWN}
        </span>
        <span class="cost">{card.cost}</span>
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

/** Only this text node changes as time passes, and only when its words do. */
function Clock({ now, since, format }: { now: ReadonlySignal<number>; since: number; format: (ms: number) => string }) {
  return <span class="clock">{useComputed(() => format(now.value - since))}</span>;
}

import { elapsed } from '../../src/format';
import type { AgentRow, DetailView } from '../../src/protocol';
import { Clock } from '../Clock';
import type { Connection } from '../connection';
import { Icon } from '../Icon';
import { Section } from './Section';
import { Calls, Files } from './Work';

const COLOURS = 5;
const DEEPEST_INDENT = 5;

interface AgentsProps {
  connection: Connection;
  detail: DetailView;
  openId: string | null;
  onOpen: (id: string | null) => void;
}

/** The first colour is the main conversation's alone. */
const colourOf = (index: number) => `var(--series-${index === 0 ? 0 : 1 + ((index - 1) % (COLOURS - 1))})`;

export function Agents({ connection, detail, openId, onOpen }: AgentsProps) {
  const { agents, opened } = detail;
  const running = agents.filter(({ state }) => state === 'running').length;
  return (
    <Section title="Agents" aside={running > 0 && `${running} running`}>
      {agents.length > 1 && (
        <div class="stack" aria-hidden="true">
          {agents.map(
            ({ id, name, share, cost }, index) =>
              share > 0 && (
                <span
                  key={id}
                  title={`${name}: ${cost}`}
                  style={{ flexGrow: share * 100, background: colourOf(index) }}
                />
              ),
          )}
        </div>
      )}
      <ul>
        {agents.map((agent, index) => (
          <li key={agent.id} style={{ paddingInlineStart: `${Math.min(agent.depth, DEEPEST_INDENT) * 10}px` }}>
            <AgentButton agent={agent} colour={colourOf(index)} isOpen={agent.id === openId} onOpen={onOpen} />
            {agent.id === openId && (
              <div class="agent-body">
                <p class="minor">{[agent.about, `${agent.tokens} tokens`].filter(Boolean).join(' · ')}</p>
                {agent.prompt && <p class="minor brief">{agent.prompt}</p>}
                {opened?.agentId === agent.id && (
                  <>
                    <Calls calls={opened.calls} />
                    <Files connection={connection} files={opened.files} />
                  </>
                )}
              </div>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

function AgentButton({
  agent,
  colour,
  isOpen,
  onOpen,
}: {
  agent: AgentRow;
  colour: string;
  isOpen: boolean;
  onOpen: AgentsProps['onOpen'];
}) {
  const { runningSince } = agent;
  return (
    <button
      class="row item agent"
      aria-expanded={isOpen}
      title={`${agent.name}\n${agent.about}`}
      onClick={() => onOpen(isOpen ? null : agent.id)}
    >
      <span class="swatch" style={{ background: colour }} />
      <span class="text">{agent.name}</span>
      <span class="unseen">{agent.state}</span>
      {(agent.state === 'running' || agent.state === 'failed') && <Icon name={agent.state} />}
      {runningSince === null ? (
        <span class="minor calls">{agent.calls}</span>
      ) : (
        <Clock key={runningSince} since={runningSince} format={elapsed} />
      )}
      <span>{agent.cost}</span>
    </button>
  );
}

import type { Session, Subagent } from '../core/model/session';
import { withDepths } from '../core/view/card';
import { spendOf, statusOf, titleOf, vitalsOf, whereOf } from '../core/view/wording';
import { totalTokens } from '../core/usage/request';
import { compact } from '../format';
import { nowOf, STATES } from './board';
import { findSession } from './findSession';
import type { Host } from './host';
import { renderTable, type Column } from './table';
import type { Terminal } from './terminal';

const SUBAGENT_COLUMNS: Column<[Subagent, number]>[] = [
  { header: 'SUB-AGENT', text: ([agent, depth]) => '  '.repeat(depth) + (agent.description ?? agent.id), minWidth: 20 },
  {
    header: 'STATE',
    text: ([agent]) => agent.state,
    style: ([agent]) => (agent.state === 'failed' ? 'red' : undefined),
  },
  { header: 'TOKENS', text: ([agent]) => compact(totalTokens(agent.usage)), align: 'right', dropOrder: 1 },
  { header: 'COST', text: ([agent]) => spendOf(agent), align: 'right' },
];

export async function showSession(host: Host, id: string, options: { json?: boolean }): Promise<void> {
  const { terminal } = host;
  const session = await findSession(host, id);
  if (options.json) terminal.printJson(session);
  else terminal.print(render(terminal, session).join('\n'));
}

function render(terminal: Terminal, session: Session): string[] {
  const fields: [string, string | null | undefined][] = [
    ['Session', session.id],
    ['Folder', session.cwd],
    ['Branch', session.branch],
    ['Process', session.process && whereOf(session)],
    ['Progress', session.progress?.label],
    ...vitalsOf(session),
  ];
  return [
    terminal.paint(titleOf(session), 'bold'),
    terminal.paint(`${statusOf(session)}: ${nowOf(session, Date.now())}`, STATES[session.state].style),
    '',
    ...fields.flatMap(([label, text]) => (text ? terminal.paint(label.padEnd(11), 'dim') + terminal.paint(text) : [])),
    ...(session.subagents.length > 0
      ? ['', ...renderTable(terminal, SUBAGENT_COLUMNS, withDepths(session.subagents))]
      : []),
  ];
}

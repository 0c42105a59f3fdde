import { inListOrder, renderBoard } from './board';
import { readEngine } from './engine';
import type { Host } from './host';

export async function listSessions(host: Host, options: { all?: boolean; json?: boolean }): Promise<void> {
  const { roots, terminal } = host;
  const found = (await readEngine(host, options.all ? 'all' : 'open')).snapshot.sessions;
  const sessions = inListOrder(found.filter(({ state }) => options.all === true || state !== 'closed'));
  if (options.json) terminal.printJson({ sessions });
  else if (sessions.length > 0) terminal.print(renderBoard(terminal, sessions, Date.now()).join('\n'));
  else
    terminal.print(
      terminal.paint(`No ${options.all ? '' : 'open '}sessions in ${roots.map(({ path }) => path).join(', ')}.`),
    );
}

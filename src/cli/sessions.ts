import { Engine } from '../core/engine';
import { inListOrder, renderBoard } from './board';
import type { Host } from './host';
import { reportProblems } from './problems';

export function listSessions({ roots, env, terminal }: Host, options: { all?: boolean; json?: boolean }): void {
  const snapshot = new Engine({ roots, env, scope: options.all ? 'all' : 'open' }).read();
  reportProblems(terminal, snapshot.roots);
  const sessions = inListOrder(snapshot.sessions.filter(({ state }) => options.all === true || state !== 'closed'));
  if (options.json) terminal.printJson({ sessions });
  else if (sessions.length > 0) terminal.print(renderBoard(terminal, sessions, Date.now()).join('\n'));
  else
    terminal.print(
      terminal.paint(`No ${options.all ? '' : 'open '}sessions in ${roots.map(({ path }) => path).join(', ')}.`),
    );
}

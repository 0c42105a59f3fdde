import type { Session } from '../core/model/session';
import { SECOND } from '../format';
import { inListOrder, renderBoard } from './board';
import { createEngine } from './engine';
import type { Host } from './host';
import { problemsOf } from './problems';
import { cut } from './table';
import type { Terminal } from './terminal';

type Show = (sessions: readonly Session[], problems: readonly string[]) => void;

export function watchSessions(host: Host, options: { json?: boolean }): void {
  const { terminal } = host;
  const show =
    options.json || !terminal.out.isTTY ? printChanges(terminal, options.json === true) : keepScreen(terminal);
  let started = false;
  createEngine(host, 'open').watch((snapshot) => {
    // A session that is still being read has no numbers yet, and a script would take its zeros for real.
    started ||= !snapshot.loading;
    const open = snapshot.sessions.filter(({ state, loading }) => state !== 'closed' && !loading);
    if (started) show(inListOrder(open), [...problemsOf(snapshot.roots), ...snapshot.warnings]);
  });
}

function printChanges(terminal: Terminal, json: boolean): Show {
  let warned = new Set<string>();
  let last: readonly Session[] | null = null;
  return (sessions, problems) => {
    for (const problem of problems) if (!warned.has(problem)) terminal.warn(problem);
    warned = new Set(problems);
    if (last?.length === sessions.length && last.every((session, index) => session === sessions[index])) return;
    last = sessions;
    if (json) terminal.printJson({ sessions }, 0);
    else terminal.print(`${renderBoard(terminal, sessions, Date.now()).join('\n')}\n`);
  };
}

/** Draws on the alternate screen, so that leaving gives the terminal back as it was. */
function keepScreen(terminal: Terminal): Show {
  const { out } = terminal;
  let lines = (): string[] => ['Reading sessions…'];
  let drawn = '';
  const draw = () => {
    const all = lines();
    const shown =
      all.length > out.rows && out.rows > 0
        ? [...all.slice(0, out.rows - 1), `… and ${all.length - out.rows + 1} more`]
        : all;
    const screen = `\x1b[H${shown.map((line) => `\x1b[2K${line}`).join('\n')}\x1b[J`;
    if (screen !== drawn) out.write((drawn = screen));
  };
  out.write('\x1b[?1049h\x1b[?25l');
  process.on('exit', () => out.write('\x1b[?25h\x1b[?1049l'));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());
  out.on('resize', draw);
  setInterval(draw, SECOND);
  draw();
  return (sessions, problems) => {
    const warnings = () => problems.map((problem) => terminal.paint(cut(problem, terminal.width), 'yellow'));
    lines = () => [...warnings(), ...renderBoard(terminal, sessions, Date.now())];
    draw();
  };
}

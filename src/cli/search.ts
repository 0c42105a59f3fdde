import { calendarFor, dayKey } from '../core/model/days';
import { Needle } from '../core/search/needle';
import { Search, type Hit } from '../core/search/search';
import { folderName } from '../core/view/wording';
import { clock, grouped } from '../format';
import type { Match } from '../protocol/reader';
import { createEngine } from './engine';
import type { Host } from './host';
import { reportProblems } from './problems';
import { cut } from './table';
import type { Terminal } from './terminal';
import { projectsNamed } from './usageFilters';

export interface SearchOptions {
  project?: string;
  agent?: string;
  since?: number;
  until?: number;
  limit: number;
  json?: boolean;
}

export async function searchSessions(host: Host, text: string, options: SearchOptions): Promise<void> {
  const { terminal } = host;
  const engine = createEngine(host, 'open');
  const { roots } = engine.peek();
  reportProblems(terminal, roots, []);
  if (options.project !== undefined) await engine.updateHistory();
  const projects = options.project === undefined ? undefined : projectsNamed(options.project, engine.trackers);
  const search = new Search(engine, new Needle(text), { ...options, projects });

  const printed = new Set<Hit>();
  let lastSession = '';
  const printSettled = () => {
    if (options.json || !search.isSettled(printed.size)) return;
    for (const hit of search.hits.filter((one, index) => search.isSettled(index) && !printed.has(one))) {
      const match = search.matchOf(hit);
      if (match.id !== lastSession) terminal.print(`${lastSession && '\n'}${headingFor(terminal, hit, match)}`);
      terminal.print(lineFor(terminal, match));
      printed.add(hit);
      lastSession = match.id;
    }
  };
  for (const steps = search.steps(); !steps.next().done;) printSettled();
  printSettled();

  const { hits, hasMore, problems } = search;
  if (options.json) terminal.printJson({ matches: hits.map(asJson), hasMore });
  else if (hits.length === 0) terminal.print('No matches.');
  for (const { path, message } of problems) terminal.warn(`could not read ${path}: ${message}`);
  if (hasMore) terminal.warn(`these are the newest ${grouped(options.limit)} matches; --limit gives more`);
}

function headingFor(terminal: Terminal, { thread }: Hit, { title, project, archived }: Match): string {
  const about = [project && folderName(project), thread.sessionId, archived && 'archived'].filter(Boolean);
  return `${terminal.paint(title, 'bold')}  ${terminal.paint(about.join('  '), 'dim')}`;
}

function lineFor(terminal: Terminal, { at, role, agentId, excerpt: [before, found, after] }: Match): string {
  const label = `${dayKey(calendarFor()(at))} ${clock(at)}  ${(agentId === null ? role : 'sub-agent').padEnd(9)}`;
  const room = Math.max(1, terminal.width - label.length - 4);
  const reversed = (text: string) => Array.from(text).reverse().join('');
  const head = reversed(cut(reversed(before), Math.ceil(room / 3)));
  const whole = cut(head + found + after, room);
  const end = head.length + found.length;
  const excerpt = head + terminal.paint(whole.slice(head.length, end), 'yellow') + whole.slice(end);
  return `  ${terminal.paint(label, 'dim')}  ${excerpt}`;
}

function asJson({ thread, at, role, excerpt }: Hit) {
  return {
    sessionId: thread.sessionId,
    at: new Date(at).toISOString(),
    role,
    excerpt: excerpt.join(''),
    agent: thread.tracker.provider.id,
    subagentId: thread.address.agentId,
    archived: thread.files.at(-1)?.archived ?? false,
  };
}

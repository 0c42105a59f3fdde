import { InvalidArgumentError, type Command } from 'commander';
import type { Change } from '../core/keeping/errand';
import { faultInTitle, tidyTitle } from '../core/keeping/words';
import type { Host } from './host';

const MOVES = {
  archive: 'move a closed session out of its agent’s list and clean-up',
  unarchive: 'bring an archived session back',
  delete: 'delete a closed session’s files; its spend stays in the history',
} as const;

/** A script's unset variable must not pass for the prefix of the only session. */
function parseId(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('An id cannot be empty.');
  return text.trim();
}

function parseTitle(text: string): string {
  const fault = faultInTitle(text);
  if (fault) throw new InvalidArgumentError(fault);
  return tidyTitle(text);
}

export function addManageCommands(program: Command, host: Host): void {
  const add = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .argument('<id>', 'the session’s id, or a unique prefix of it', parseId)
      .option('-y, --yes', 'do not ask first');
  const manage = async (id: string, change: Change, { yes }: { yes?: boolean }) =>
    (await import('./manage')).manageSession(host, id, change, yes);

  add('rename', 'rename a closed session, for its agent too')
    .argument('<title>', 'the new name', parseTitle)
    .action((id: string, title: string, options: object) => manage(id, { type: 'rename', title }, options));
  for (const type of Object.keys(MOVES) as (keyof typeof MOVES)[])
    add(type, MOVES[type]).action((id: string, options: object) => manage(id, { type }, options));
}

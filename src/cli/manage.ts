import { createInterface } from 'node:readline';
import { Custodian } from '../core/keeping/custodian';
import type { Change, Errand } from '../core/keeping/errand';
import { whatGoes } from '../core/keeping/words';
import { keyOf } from '../core/model/session';
import { titleOf } from '../core/view/wording';
import { findSession } from './findSession';
import type { Host } from './host';

const DONE = { rename: 'Renamed', archive: 'Archived', unarchive: 'Unarchived', delete: 'Deleted' };

export async function manageSession(host: Host, idPrefix: string, change: Change, yes = false): Promise<void> {
  const { terminal } = host;
  const { session } = (await findSession(host, idPrefix)).dossier;
  const subject = `${session.id} (“${titleOf(session)}”)${change.type === 'rename' ? ` to “${change.title}”` : ''}`;
  const custodian = new Custodian(host);
  const run = async (preview: boolean) => {
    const [outcome] = await custodian.run({ change, keys: [keyOf(session)], preview, searches: searchesOf(host) });
    if (outcome?.failure !== null) throw new Error(`cannot ${change.type} ${subject}: ${outcome?.failure ?? ''}`);
    return outcome;
  };

  if (!yes) {
    const belongings = await run(true);
    const lines = change.type === 'delete' ? whatGoes([belongings], Infinity) : [];
    const question = `${change.type.charAt(0).toUpperCase()}${change.type.slice(1)} ${subject}? [y/N] `;
    terminal.prompt([...lines, question].map((line) => terminal.paint(line)).join('\n'));
    await requireYes(host);
  }
  const { paths } = await run(false);
  terminal.print(terminal.paint(`${DONE[change.type]} ${subject}.`));
  for (const path of yes ? paths : []) terminal.print(terminal.paint(`  ${path}`, 'dim'));
}

async function requireYes(host: Host): Promise<void> {
  const input = createInterface({ input: host.input(), terminal: false });
  const line = await input[Symbol.asyncIterator]().next();
  input.close();
  if (line.done) {
    host.terminal.prompt('\n');
    throw new Error('no answer, so nothing was changed; --yes goes ahead without asking');
  }
  if (!/^y(es)?$/i.test(line.value.trim())) throw new Error('nothing was changed');
}

/** The editor's settings are out of reach here, so a variable names an agent's program. */
function searchesOf({ roots, env, userHome }: Host): Errand['searches'] {
  return Object.fromEntries(
    roots.map(({ provider: { id } }) => {
      const name = `LOOKOUT_${id.toUpperCase()}_COMMAND`;
      return [id, { env, platform: process.platform, home: userHome, setting: { name, value: env[name] } }];
    }),
  );
}

// What the tree, the list and the launcher do with a session.
import * as vscode from 'vscode';
import { renamed } from '../../core/fleet/arrangement';
import { causeOf } from '../../core/io/errors';
import { isFolder } from '../../core/io/paths';
import { runErrand, type Change, type Outcome } from '../../core/keeping/errand';
import { faultInTitle, tidyTitle, whatGoes } from '../../core/keeping/words';
import { oneLine, printable } from '../../core/model/text';
import { counted } from '../../format';
import { actionsOn } from '../actions';
import type { App } from '../app';
import { confirm, mayAct } from '../fleet/commands';
import { asToastText } from '../plainText';
import { mayBeOpen, type SessionRow } from './rows';

const MOST_NAMED = 8;

/** To its terminal, or resumed. One that runs elsewhere shows its details, and one that cannot run its conversation. */
export async function goTo(app: App, row: SessionRow): Promise<void> {
  const { key, agent, title, root, actions } = row;
  const isTaken = () => app.fleet.memberOf(key) !== undefined || mayBeOpen(app.sessionOf(key));
  const provider = app.agents.launchable.find(({ id }) => id === agent);
  if (row.archived) return look(row);
  if (!isTaken()) {
    if (!provider || !actions.includes('resume') || !vscode.workspace.isTrusted) return look(row);
    const folder = await folderToResumeIn(row);
    if (folder === null) return;
    if (!isTaken()) app.fleet.resume(provider, folder, { sessionId: key.slice(agent.length + 1), title, root });
  }
  if (!app.open(key)) await app.sidebar.showDetail(key);
}

/** The same, but an archived one is first brought back. */
export async function resume(app: App, row: SessionRow): Promise<void> {
  if (!row.archived) return goTo(app, row);
  const question = `Unarchive and resume “${oneLine(row.title, 60) ?? ''}”?`;
  if (!(await confirm(question, `${row.agentName} cannot resume an archived session.`, 'Resume'))) return;
  const unarchived = { ...row, archived: false };
  if (await change(app, [row], { type: 'unarchive' }))
    await goTo(app, { ...unarchived, actions: actionsOn(app.agents, unarchived) });
}

async function look({ key, actions }: SessionRow): Promise<void> {
  const command = actions.includes('read') ? 'lookout.openConversation' : 'lookout.showDetail';
  await vscode.commands.executeCommand(command, { session: key });
}

/** A worktree is often removed once its work is merged. Where nothing is left, the launch's own card says so. */
async function folderToResumeIn({ cwd, project }: SessionRow): Promise<string | null> {
  if (cwd === null || isFolder(cwd) || project === null || !isFolder(project)) return cwd;
  const question = `Resume in ${printable(project)}?`;
  return (await confirm(question, `Its own folder, ${printable(cwd)}, is gone.`, 'Resume')) ? project : null;
}

export async function rename(app: App, row: SessionRow): Promise<void> {
  if (!mayAct()) return;
  const text = await vscode.window.showInputBox({
    title: 'Rename Session',
    prompt: `${row.agentName} shows the new name too.`,
    value: row.title,
    validateInput: faultInTitle,
  });
  if (text !== undefined) await change(app, [row], { type: 'rename', title: tidyTitle(text) });
}

export async function remove(app: App, rows: readonly SessionRow[]): Promise<void> {
  if (!mayAct()) return;
  const checked = await run(app, rows, { type: 'delete' }, true);
  const going = rows.filter(({ key }) => checked.some((outcome) => outcome.key === key));
  const titles = going.map(({ title }) => `“${oneLine(title, 60) ?? ''}”`);
  if (titles.length === 0) return;
  const more = titles.length > MOST_NAMED ? [`and ${titles.length - MOST_NAMED} more`] : [];
  const named = titles.length > 1 ? [...titles.slice(0, MOST_NAMED), ...more, ''] : [];
  const detail = [...named, ...whatGoes(checked, MOST_NAMED)].map(printable).join('\n');
  if (
    await confirm(`Delete ${titles.length > 1 ? counted(titles.length, 'session') : titles.join()}?`, detail, 'Delete')
  )
    await change(app, going, { type: 'delete' });
}

/** Returns whether it was done to all of them. */
export async function change(app: App, rows: readonly SessionRow[], wanted: Change): Promise<boolean> {
  if (!mayAct()) return false;
  const done = await run(app, rows, wanted, false);
  for (const { key } of done) {
    const member = app.fleet.memberOf(key);
    if (wanted.type === 'rename') app.arrange((arrangement) => renamed(arrangement, key, null, null));
    // A dormant card would offer to resume what is no longer there.
    else if (member?.hasEnded) member.close();
  }
  app.refresh();
  return done.length === rows.length;
}

/** Tells of the failures, and returns the rest. */
async function run(app: App, rows: readonly SessionRow[], wanted: Change, preview: boolean) {
  // An agent that is still starting has not announced itself, and only this window knows of it.
  const isRunning = (key: string) => app.fleet.memberOf(key)?.hasEnded === false;
  const all = rows.map(({ key }) => key);
  const refused = all.filter(isRunning).map((key): Outcome => ({ key, failure: 'it is open in this window' }));
  const setup = app.engineSetup();
  const searches = Object.fromEntries(
    app.agents.launchable.map((provider) => [provider.id, { ...app.starter.searchFor(provider), env: setup.env }]),
  );
  const free = all.filter((key) => !isRunning(key));
  const errand = { change: wanted, keys: free.filter((key) => !app.agents.guest(key)), preview, searches };
  const carryOut = async () => {
    const done = errand.keys.length > 0 ? await runErrand(app.context.asAbsolutePath('dist'), setup, errand) : [];
    for (const key of free) {
      const changed = app.agents.guest(key)?.change(key.slice(key.indexOf(':') + 1), wanted, preview);
      const fail = (error: unknown) => ({ key, failure: causeOf(error) });
      if (changed) done.push(await changed.then(() => ({ key, failure: null, paths: [], bytes: 0 }), fail));
    }
    return done;
  };
  const outcomes = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Lookout' },
    carryOut,
  );
  const failures = [...refused, ...outcomes].filter((outcome) => outcome.failure !== null);
  for (const { key, failure } of failures)
    app.log.error(new Error(printable(`Cannot ${wanted.type} ${key}: ${failure}`)));
  const [first, ...others] = failures;
  const title = rows.find(({ key }) => key === first?.key)?.title ?? '';
  const more = others.length > 0 ? ` ${counted(others.length, 'other')} failed too.` : '';
  // With no button, a toast shows only its first line, and the reason comes last.
  if (first)
    void vscode.window
      .showErrorMessage(asToastText(`Cannot ${wanted.type} “${title}”: ${first.failure}.${more}`), 'Show Log')
      .then((wantsLog) => wantsLog && app.log.show());
  return outcomes.filter((outcome) => outcome.failure === null);
}

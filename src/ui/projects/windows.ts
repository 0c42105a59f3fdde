// Starting work in a folder: in this window, in a new one, or in the agent's own panel.
import * as vscode from 'vscode';
import { causeOf } from '../../core/io/errors';
import { isSamePath, realPath } from '../../core/io/paths';
import { faultOfFolder } from '../../core/launch/checks';
import { keyOf } from '../../core/model/session';
import { printable } from '../../core/model/text';
import { leaveHandoff, takeHandoff, type Handoff } from '../../core/projects/handoff';
import { readLaunchLink } from '../../core/projects/launchLink';
import { newestOf } from '../../core/view/focus';
import { SECOND } from '../../format';
import type { Bounds } from '../../protocol/projects';
import type { App } from '../app';
import { confirm, mayAct } from '../fleet/commands';
import { pickProvider } from '../fleet/launchPicker';
import { workspacePaths } from '../folders';
import { asToastText, withoutIcons } from '../plainText';
import { openSessionsIn } from './rows';

export function providersWithPanels(app: App) {
  return app.agents.all.flatMap(({ id, name, panel }) =>
    panel && (!panel.extension || vscode.extensions.getExtension(panel.extension))
      ? { id, label: withoutIcons(name), command: panel.command }
      : [],
  );
}

/** The key of the folder's latest session that has a terminal in this window. */
export function sessionHereIn(app: App, folder: Bounds): string | null {
  const session = newestOf(openSessionsIn(app, folder), (one) => app.isHere(one));
  return session && keyOf(session);
}

export async function openInNewWindow(app: App, folder: Bounds, withSession: boolean): Promise<void> {
  const own = ownFolder();
  const isThisWindow = own !== null && isSamePath(realPath(own), folder.path);
  const key = isThisWindow && sessionHereIn(app, folder);
  if (key) return void app.open(key);
  if (!withSession) {
    if (isThisWindow) vscode.window.setStatusBarMessage('That folder is this window', 3 * SECOND);
    else await openWindow(app, folder.path, null);
    return;
  }
  const provider = mayAct() && (await pickProvider(app));
  if (provider && isThisWindow) app.fleet.launch(provider, folder.path);
  else if (provider) await openWindow(app, folder.path, { wants: 'session', agent: provider.id });
}

/** A panel works in its window's first folder, so any other folder gets a window of its own. */
export async function openPanel(app: App, { path }: Bounds): Promise<void> {
  const panels = mayAct() ? providersWithPanels(app) : [];
  const panel = panels.length > 1 ? await vscode.window.showQuickPick(panels) : panels[0];
  const [first] = workspacePaths();
  if (panel && first && isSamePath(realPath(first), path)) await vscode.commands.executeCommand(panel.command);
  else if (panel) await openWindow(app, path, { wants: 'panel', agent: panel.id });
}

/** The editor opens no second window on a folder, but gives the first one the focus. So this runs then too. */
export async function followHandoff(app: App): Promise<void> {
  const folder = vscode.workspace.isTrusted ? ownFolder() : null;
  const handoff = folder !== null && (await takeHandoff(app.ownHome, folder));
  if (!handoff) return;
  const provider = app.agents.launchable.find(({ id }) => id === handoff.agent);
  const panel = providersWithPanels(app).find(({ id }) => id === handoff.agent);
  if (handoff.wants === 'session' && provider) app.fleet.launch(provider, folder);
  if (handoff.wants === 'panel' && panel) await vscode.commands.executeCommand(panel.command);
}

/** Anyone can send a link, so it always asks. */
export async function followLink(app: App, { path, query }: vscode.Uri): Promise<void> {
  try {
    const { folder, agent } = readLaunchLink(path, query, app.home);
    const all = app.agents.launchable;
    const named = all.find(({ id }) => id === agent);
    if (agent !== null && !named) throw new Error(`Its agent is not one of ${all.map(({ id }) => id).join(', ')}.`);
    const question = `Start ${named?.name ?? 'a session'} in ${printable(folder)}?`;
    const detail = 'A link asks for this. The agent will run with that folder’s settings and hooks.';
    if (!mayAct() || !(await confirm(question, detail, 'Start'))) return;
    const fault = faultOfFolder(folder);
    if (fault) throw new Error(fault);
    const provider = named ?? (await pickProvider(app));
    if (provider) app.fleet.launch(provider, folder);
  } catch (error) {
    void vscode.window.showErrorMessage(asToastText(`Lookout cannot follow the link. ${causeOf(error)}`));
  }
}

/** The folder that this window is, if it is only one. */
function ownFolder(): string | null {
  return vscode.workspace.workspaceFile ? null : (workspacePaths()[0] ?? null);
}

async function openWindow(app: App, path: string, handoff: Handoff | null): Promise<void> {
  await leaveHandoff(app.ownHome, path, handoff);
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(path), { forceNewWindow: true });
}

import * as vscode from 'vscode';
import type { Claims } from '../core/io/claims';

const OFFERED_KEY = 'tourOffered';

export function showTour({ extension }: vscode.ExtensionContext): Thenable<unknown> {
  return vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#tour`, false);
}

/** Once, when the user first opens the sidebar. */
export async function offerTour(context: vscode.ExtensionContext, claims: Claims): Promise<void> {
  if (context.globalState.get(OFFERED_KEY)) return;
  await context.globalState.update(OFFERED_KEY, true);
  if (!(await claims.claim('tour'))) return;
  if (await vscode.window.showInformationMessage('New to Lookout? The tour takes half a minute.', 'Show Tour'))
    await showTour(context);
}

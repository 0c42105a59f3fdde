import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Claims } from '../core/io/claims';

const OFFERED_KEY = 'tourOffered';

export async function showTour({ extension }: vscode.ExtensionContext): Promise<void> {
  const tour = `${extension.id}#tour`;
  // The editor starts reading extensions' walkthroughs only when first asked about one, and until then shows its own.
  await vscode.commands.executeCommand('welcome.markStepIncomplete', `${tour}#cards`).then(undefined, () => null);
  await sleep(300);
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', tour, false);
}

/** Once, when the user first opens the sidebar. */
export async function offerTour(context: vscode.ExtensionContext, claims: Claims): Promise<void> {
  if (context.globalState.get(OFFERED_KEY)) return;
  await context.globalState.update(OFFERED_KEY, true);
  if (!(await claims.claim('tour'))) return;
  if (await vscode.window.showInformationMessage('New to Lookout? The tour takes half a minute.', 'Show Tour'))
    await showTour(context);
}

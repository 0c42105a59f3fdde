import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Claims } from '../core/io/claims';

const OFFERED_KEY = 'tourOffered';
const MOST_ATTEMPTS = 3;

/** The editor reads extensions' walkthroughs only when first asked for one, and meanwhile shows its own. */
export async function showTour({ extension }: vscode.ExtensionContext): Promise<void> {
  for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#tour`, false);
    await sleep(300);
    if (vscode.window.tabGroups.activeTabGroup.activeTab?.label.includes('Lookout')) return;
  }
}

/** Once, when the user first opens the sidebar. */
export async function offerTour(context: vscode.ExtensionContext, claims: Claims): Promise<void> {
  if (context.globalState.get(OFFERED_KEY)) return;
  await context.globalState.update(OFFERED_KEY, true);
  if (!(await claims.claim('tour'))) return;
  if (await vscode.window.showInformationMessage('New to Lookout? The tour takes half a minute.', 'Show Tour'))
    await showTour(context);
}

import * as vscode from 'vscode';
import type { Session } from '../../core/model/session';
import { refreshScripts, setupStatus, type FeatureStatus, type Target } from '../../hooks/setup';
import { asToastText } from '../plainText';
import { contextOf, targetsOf, type SetupHost } from './host';

const WRAP = 'lookout.wrapStatusLine';

export function keepScriptsCurrent(host: SetupHost): void {
  for (const target of targetsOf(host)) refreshScripts(contextOf(host), target);
}

export async function offerWrapper(host: SetupHost, session: Session): Promise<void> {
  if (!wrappersOf(host, session).some(({ state }) => state === 'off')) return;
  if (!(await host.claims.claimForGood('offer of the wrapper'))) return;
  const message =
    'Lookout can show your plan’s limits and each session’s exact cost, by wrapping your status line. It costs no tokens, and is not offered again.';
  if ((await vscode.window.showInformationMessage(message, 'Preview…', 'No Thanks')) === 'Preview…')
    await vscode.commands.executeCommand(WRAP);
}

/** Says once that the wrapper no longer runs, and again only if it has worked in between. It never takes it back. */
export async function tellOfLostWrapper(host: SetupHost, session: Session): Promise<void> {
  for (const { root, state, shadowedBy } of wrappersOf(host, session)) {
    const replaced = `wrapper replaced in ${root}`;
    if (state === 'on' || state === 'off') await host.claims.release(replaced);
    if (state === 'replaced' && (await host.claims.claimForGood(replaced))) {
      const message = `Something replaced Lookout’s status line wrapper in ${root}, so limits and exact costs no longer update.`;
      if (await vscode.window.showWarningMessage(asToastText(message), 'Wrap Again…'))
        await vscode.commands.executeCommand(WRAP);
    }
    if (shadowedBy && (await host.claims.claimForGood(`wrapper shadowed by ${shadowedBy.key} in ${shadowedBy.file}`))) {
      const message = `“${shadowedBy.key}” in ${shadowedBy.file} keeps Lookout’s status line wrapper from running, so sessions there report no limits or exact cost.`;
      if (await vscode.window.showWarningMessage(asToastText(message), 'Open File'))
        await vscode.window.showTextDocument(vscode.Uri.file(shadowedBy.file));
    }
  }
}

function wrappersOf(host: SetupHost, { agent, cwd }: Session): (Target & FeatureStatus)[] {
  return targetsOf(host)
    .filter((target) => target.agent === agent)
    .flatMap((target) =>
      setupStatus(contextOf(host), { ...target, project: cwd ?? undefined })
        .features.filter(({ feature }) => feature === 'statusline')
        .map((status) => ({ ...target, ...status })),
    );
}

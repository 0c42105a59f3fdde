import { extname } from 'node:path';
import * as vscode from 'vscode';
import {
  applyPlan,
  changesNothing,
  planDisable,
  planEnable,
  planUndo,
  previewOf,
  type Feature,
  type Plan,
  type Target,
} from '../../hooks/setup';
import { asToastText, withoutIcons } from '../plainText';
import { showReadOnly } from '../readOnlyText';
import { contextOf, pickTarget, targetsOf, type SetupHost } from './host';

const STATES: Record<Feature, { on: string; off: string }> = {
  statusline: { on: 'The status line is wrapped', off: 'The status line is not wrapped' },
  hooks: { on: 'Lookout’s hooks are installed', off: 'Lookout’s hooks are not installed' },
};

export function planSwitch(host: SetupHost, target: Target, feature: Feature, on: boolean): Plan {
  return (on ? planEnable : planDisable)(contextOf(host), target, feature);
}

/** Shows the change, makes it if the user agrees, and offers to take it back. */
export async function switchFeature(host: SetupHost, feature: Feature, on: boolean, chosen?: Target): Promise<void> {
  const target = chosen ?? (await pickTarget(targetsOf(host, feature)));
  if (!target) return;
  const plan = planSwitch(host, target, feature, on);
  const state = `${STATES[feature][on ? 'on' : 'off']} in ${plan.path}`;
  if (changesNothing(plan))
    return void vscode.window.showInformationMessage(asToastText(`${state}, so nothing was changed.`));
  const applied = (await confirm(plan)) && (await applyPlan(plan));
  if (
    applied &&
    (await vscode.window.showInformationMessage(asToastText(`${state}. ${plan.afterwards ?? ''}`.trim()), 'Undo'))
  )
    await applyPlan(planUndo(host.home, applied.id));
}

/** The question is no dialog, so that the change and the script can be scrolled while it is open. */
async function confirm(plan: Plan): Promise<boolean> {
  const uri = await showReadOnly(`/${plan.title}.md`, previewText(plan));
  try {
    const agree = { label: `$(check) ${plan.title}`, description: withoutIcons(plan.file) };
    const placeHolder = 'Nothing is written until you agree. Press Escape to cancel.';
    return (await vscode.window.showQuickPick([agree], { placeHolder, ignoreFocusOut: true })) !== undefined;
  } finally {
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await vscode.window.tabGroups.close(
      tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()),
    );
  }
}

/** Markdown, since the editor wraps its long lines and colours its blocks. It is shown as source. */
function previewText(plan: Plan): string {
  const block = (language: string, text: string) => `~~~${language}\n${text.trimEnd()}\n~~~`;
  const diff = previewOf(plan);
  return [
    `# ${plan.title}`,
    diff ? 'This is the exact change. A backup is kept, and you can undo it.' : 'Your settings stay as they are.',
    ...(diff ? [block('diff', diff)] : []),
    ...plan.scripts.flatMap(({ path, text }) => [`## The script, ${path}`, block(extname(path).slice(1), text)]),
  ].join('\n\n');
}

import * as vscode from 'vscode';
import type { Profile } from '../../core/providers/provider';
import { windowLabel } from '../../core/view/limits';
import { moment } from '../../format';
import { attempt } from '../../hooks/edit/files';
import { savePastedLimits } from '../../hooks/setup';
import { pickTarget, type SetupHost } from './host';

/** Reads the agent's screen of limits from the clipboard, shows what it understood, and saves that if the user agrees. */
export async function pasteLimits(host: SetupHost, profile: Profile): Promise<void> {
  const [text, now] = [await vscode.env.clipboard.readText(), Date.now()];
  const windows = attempt('use the text on the clipboard', () => profile.readLimitsScreen?.(text, now) ?? []);
  const target = await pickTarget(
    host.roots().flatMap(({ agent, path }) => (agent === profile.id ? { agent, root: path } : [])),
  );
  if (!target) return;
  const lines = windows.map(
    (window) =>
      `${windowLabel(window)}: ${window.usedPercent}% used${window.resetsAt ? `, resets ${moment(window.resetsAt)}` : ''}`,
  );
  const question = `Save these ${profile.name} limits?`;
  if (!(await vscode.window.showInformationMessage(question, { modal: true, detail: lines.join('\n') }, 'Save')))
    return;
  savePastedLimits(host.home, target.agent, target.root, windows, now);
  host.refresh();
}

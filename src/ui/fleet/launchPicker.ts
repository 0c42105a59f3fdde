import * as vscode from 'vscode';
import type { Choice } from '../../core/providers/launcher';
import { browseForFolder, workspacePaths } from '../folders';
import { withoutIcons } from '../plainText';
import { launchableProviders, type LaunchChoices } from './fleet';
import type { Launchable } from './starter';

/** Asks only where there is a choice. Undefined if the user backs out. */
export async function pickFolder(): Promise<string | undefined> {
  const folders = workspacePaths();
  if (folders.length === 1) return folders[0];
  if (folders.length > 1)
    return (await vscode.window.showWorkspaceFolderPick({ placeHolder: 'Start in which folder?' }))?.uri.fsPath;
  return browseForFolder('Start Here');
}

export async function pickProvider(inUse: readonly string[], ignoresDefault = false): Promise<Launchable | undefined> {
  const chosen = vscode.workspace.getConfiguration('lookout').get('defaultAgent');
  const usual = launchableProviders().find(({ id }) => id === chosen);
  if (usual && !ignoresDefault) return usual;
  const all = launchableProviders().filter((provider) => provider === usual || inUse.includes(provider.id));
  if (all.length < 2) return all[0];
  return (await vscode.window.showQuickPick(all.map((provider) => ({ label: provider.name, provider }))))?.provider;
}

/** A form in a quick pick: each row changes one choice, and the first starts the session. */
export async function pickChoices({ name, launcher }: Launchable, folder: string): Promise<LaunchChoices | undefined> {
  const choices: LaunchChoices = {};
  const title = `New ${name} Session`;
  const choose = async (field: 'model' | 'effort', among: readonly Choice[]) => {
    const usual = { label: 'Default', description: 'As your settings say', value: undefined };
    const picked = await vscode.window.showQuickPick([usual, ...among], { title });
    if (picked) choices[field] = picked.value;
  };
  const attach = async () => {
    const uris = await vscode.window.showOpenDialog({
      defaultUri: vscode.Uri.file(folder),
      canSelectMany: true,
      openLabel: 'Attach',
    });
    choices.files = [...new Set([...(choices.files ?? []), ...(uris ?? []).map(({ fsPath }) => fsPath)])];
  };
  const write = async () => {
    choices.message =
      (await vscode.window.showInputBox({ title, prompt: 'The first message', value: choices.message })) ??
      choices.message;
  };
  const labelOf = (among: readonly Choice[], chosen?: string) =>
    among.find(({ value }) => value === chosen)?.label ?? 'Default';
  for (;;) {
    const files = choices.files?.map((path) => vscode.workspace.asRelativePath(path)).join(', ');
    const row = await vscode.window.showQuickPick(
      [
        { label: '$(play) Start', change: null },
        {
          label: '$(sparkle) Model',
          description: labelOf(launcher.models, choices.model),
          change: () => choose('model', launcher.models),
        },
        {
          label: '$(dashboard) Effort',
          description: labelOf(launcher.efforts, choices.effort),
          change: () => choose('effort', launcher.efforts),
        },
        { label: '$(files) Attach Files', description: withoutIcons(files ?? ''), change: attach },
        { label: '$(comment) First Message', description: withoutIcons(choices.message ?? ''), change: write },
      ],
      { title },
    );
    if (!row?.change) return row && choices;
    await row.change();
  }
}

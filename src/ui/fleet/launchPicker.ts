import * as vscode from 'vscode';
import type { Choice } from '../../api';
import type { Launchable } from '../agents';
import type { App } from '../app';
import { browseForFolder, workspacePaths } from '../folders';
import { withoutIcons } from '../plainText';
import type { LaunchChoices } from './fleet';

/** Asks only where there is a choice. Undefined if the user backs out. */
export async function pickFolder(): Promise<string | undefined> {
  const folders = workspacePaths();
  if (folders.length === 1) return folders[0];
  if (folders.length > 1)
    return (await vscode.window.showWorkspaceFolderPick({ placeHolder: 'Start in which folder?' }))?.uri.fsPath;
  return browseForFolder('Start Here');
}

export async function pickProvider(app: App, ignoresDefault = false): Promise<Launchable | undefined> {
  const chosen = vscode.workspace.getConfiguration('lookout').get('defaultAgent');
  const usual = app.agents.launchable.find(({ id }) => id === chosen);
  if (usual && !ignoresDefault) return usual;
  const all = [...new Set([...app.agentsInUse(), ...(usual ? [usual] : [])])];
  if (all.length < 2) return all[0];
  const choices = all.map((provider) => ({ label: withoutIcons(provider.name), provider }));
  const placeHolder = `Start which agent?${usual ? '' : ' The setting lookout.defaultAgent skips this question.'}`;
  return (await vscode.window.showQuickPick(choices, { placeHolder }))?.provider;
}

/** A form in a quick pick: each row changes one choice, and the first starts the session. */
export async function pickChoices({ name, launcher }: Launchable, folder: string): Promise<LaunchChoices | undefined> {
  const { models = [], efforts = [], takes = [] } = launcher;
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
        { label: '$(play) Start', change: null, isOffered: true },
        {
          label: '$(sparkle) Model',
          description: labelOf(models, choices.model),
          change: () => choose('model', models),
          isOffered: models.length > 0,
        },
        {
          label: '$(dashboard) Effort',
          description: labelOf(efforts, choices.effort),
          change: () => choose('effort', efforts),
          isOffered: efforts.length > 0,
        },
        {
          label: '$(files) Attach Files',
          description: withoutIcons(files ?? ''),
          change: attach,
          isOffered: takes.includes('files'),
        },
        {
          label: '$(comment) First Message',
          description: withoutIcons(choices.message ?? ''),
          change: write,
          isOffered: takes.includes('message'),
        },
      ].filter(({ isOffered }) => isOffered),
      { title },
    );
    if (!row?.change) return row && choices;
    await row.change();
  }
}

import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { FolderWatchers } from '../../core/io/folderWatchers';
import { expandHome, realPath } from '../../core/io/paths';
import { asObject, asObjects, asText } from '../../core/model/json';
import { Favourites } from '../../core/projects/favourites';
import type { FoldersQuestion } from '../../protocol/projects';
import type { App } from '../app';
import { workspacePaths } from '../folders';

const ADDED = 'lookout.projects.folders';

/** The folders that the user or the editor has named. Nothing is read until they are first wanted. */
export class Places implements vscode.Disposable {
  readonly favourites: Favourites;
  readonly changed = new vscode.EventEmitter<void>();
  private known: Omit<FoldersQuestion, 'most'> | null = null;
  private readonly watchers = new FolderWatchers(() => void this.reload());
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly app: App) {
    this.favourites = new Favourites(app.ownHome);
    const reloadIfWanted = () => this.known && this.reload();
    this.subscriptions = [
      vscode.workspace.onDidChangeWorkspaceFolders(reloadIfWanted),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(ADDED) && reloadIfWanted()),
      // Another window may have opened a folder, or starred the very first.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && reloadIfWanted()),
    ];
  }

  /** The editor's recent folders follow, with a change. */
  question(most: number): FoldersQuestion {
    if (!this.known) void this.reload();
    return { ...(this.known ??= this.read([])), most };
  }

  async star(change: (favourites: Favourites) => Promise<void>): Promise<void> {
    await change(this.favourites);
    await this.reload();
  }

  async setAdded(path: string, isAdded: boolean): Promise<void> {
    const others = addedSetting().filter((one) => realPath(expandHome(one, this.app.home)) !== realPath(path));
    await vscode.workspace.getConfiguration().update(ADDED, isAdded ? [...others, path] : others, true);
  }

  dispose(): void {
    for (const disposable of [this.watchers, this.changed, ...this.subscriptions]) disposable.dispose();
  }

  private async reload(): Promise<void> {
    const recent = await recentFolders();
    this.watchers.keep([this.favourites.folder]);
    this.known = this.read(recent);
    this.changed.fire();
  }

  private read(recent: string[]): Omit<FoldersQuestion, 'most'> {
    const added = addedSetting()
      .map((path) => expandHome(path, this.app.home))
      .filter((path) => isAbsolute(path));
    return { type: 'folders', favourites: this.favourites.list(), workspace: workspacePaths(), added, recent };
  }
}

function addedSetting(): string[] {
  return [vscode.workspace.getConfiguration().get<unknown>(ADDED)].flat().flatMap((path) => asText(path) ?? []);
}

/** The command is not public, so its absence or another shape means only that there are none. */
async function recentFolders(): Promise<string[]> {
  const recent = await vscode.commands.executeCommand('_workbench.getRecentlyOpened').then(asObject, () => asObject(0));
  return asObjects(recent.workspaces).flatMap(({ folderUri }) =>
    folderUri instanceof vscode.Uri && folderUri.scheme === 'file' ? folderUri.fsPath : [],
  );
}

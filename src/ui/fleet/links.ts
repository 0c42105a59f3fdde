import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { expandHome } from '../../core/io/paths';
import { findFileLinks, type FileLink } from '../../core/launch/fileLinks';

class Link extends vscode.TerminalLink {
  readonly position: vscode.Position;

  constructor(
    readonly path: string,
    { start, length, line, column }: FileLink,
  ) {
    super(start, length, 'Open file');
    this.position = new vscode.Position((line ?? 1) - 1, (column ?? 1) - 1);
  }
}

/** Makes links of the files that an agent names. `folderOf` is null for a terminal with no session. */
export function registerFileLinks(
  home: string,
  folderOf: (terminal: vscode.Terminal) => string | null,
): vscode.Disposable {
  return vscode.window.registerTerminalLinkProvider({
    async provideTerminalLinks({ terminal, line: text }) {
      const folder = folderOf(terminal);
      if (folder === null) return [];
      const links = findFileLinks(text).map(async (link) => {
        const path = resolve(folder, expandHome(link.path, home));
        // On Windows, merely asking after a network path sends the user's credentials to its host.
        const isFile =
          (!path.startsWith('\\\\') || folder.startsWith('\\\\')) && (await stat(path).catch(() => null))?.isFile();
        return isFile ? [new Link(path, link)] : [];
      });
      return (await Promise.all(links)).flat();
    },
    async handleTerminalLink({ path, position }: Link) {
      await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path), {
        selection: new vscode.Range(position, position),
      });
    },
  });
}

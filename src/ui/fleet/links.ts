import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { expandHome } from '../../core/io/paths';
import { findFileLinks } from '../../core/launch/fileLinks';

interface Link extends vscode.TerminalLink {
  path: string;
  position: vscode.Position;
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
      const links = findFileLinks(text).map(async ({ start, length, path: printed, line, column }) => {
        const path = resolve(folder, expandHome(printed, home));
        // On Windows, merely asking after a network path sends the user's credentials to its host.
        const isFile =
          (!path.startsWith('\\\\') || folder.startsWith('\\\\')) && (await stat(path).catch(() => null))?.isFile();
        const position = new vscode.Position((line ?? 1) - 1, (column ?? 1) - 1);
        return isFile ? [{ startIndex: start, length, tooltip: 'Open file', path, position }] : [];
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

import * as vscode from 'vscode';
import { BoardPage, type BoardHost } from './boardPage';

const VIEW_TYPE = 'lookout.floating';
/** In this order. An editor that lacks one, as before 1.100, gives an ordinary window. */
const FLOAT = [
  'workbench.action.moveEditorToNewWindow',
  'workbench.action.enableCompactAuxiliaryWindow',
  'workbench.action.enableWindowAlwaysOnTop',
];

/** A compact board in a window of its own, on top of the others. */
export class FloatingPanel implements vscode.WebviewPanelSerializer, vscode.Disposable {
  page: BoardPage | null = null;
  private panel: vscode.WebviewPanel | null = null;
  private readonly registration = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this);

  constructor(private readonly host: BoardHost) {}

  async open(): Promise<void> {
    if (this.panel) return this.panel.reveal();
    await this.deserializeWebviewPanel(
      vscode.window.createWebviewPanel(VIEW_TYPE, 'Lookout', vscode.ViewColumn.Active, {
        retainContextWhenHidden: true,
      }),
    );
    const known = await vscode.commands.getCommands(true);
    for (const command of FLOAT.filter((name) => known.includes(name))) await vscode.commands.executeCommand(command);
  }

  async deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    const page = new BoardPage(panel.webview, this.host);
    [this.panel, this.page] = [panel, page];
    panel.onDidDispose(() => {
      page.dispose();
      if (this.panel === panel) this.panel = this.page = null;
    });
    await page.load(['sidebar.css', 'floating.css']);
  }

  dispose(): void {
    this.registration.dispose();
  }
}

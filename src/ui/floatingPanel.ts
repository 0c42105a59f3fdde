import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { BoardPage, type BoardHost } from './boardPage';

const VIEW_TYPE = 'lookout.floating';
/** Both act on the window that has the focus. An editor that lacks them, as before 1.100, gives an ordinary window. */
const FLOAT = ['workbench.action.enableCompactAuxiliaryWindow', 'workbench.action.enableWindowAlwaysOnTop'];
const TAKES_FOCUS_IN = 400;

/** A compact board in a window of its own, on top of the others. */
export class FloatingPanel implements vscode.WebviewPanelSerializer, vscode.Disposable {
  page: BoardPage | null = null;
  private panel: vscode.WebviewPanel | null = null;
  private readonly registration = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this);

  constructor(private readonly host: BoardHost) {}

  async open(): Promise<void> {
    if (this.panel) return this.panel.reveal();
    const panel = vscode.window.createWebviewPanel(VIEW_TYPE, 'Lookout', vscode.ViewColumn.Active, {
      retainContextWhenHidden: true,
    });
    const column = panel.viewColumn ?? vscode.window.tabGroups.activeTabGroup.viewColumn;
    await this.deserializeWebviewPanel(panel);
    await vscode.commands.executeCommand('workbench.action.moveEditorToNewWindow');
    const [known] = await Promise.all([vscode.commands.getCommands(true), sleep(TAKES_FOCUS_IN)]);
    // It must never be the main window that ends up on top.
    if (!this.page || !panel.active || panel.viewColumn === column) return;
    for (const command of FLOAT.filter((name) => known.includes(name))) await vscode.commands.executeCommand(command);
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    const page = new BoardPage(panel.webview, this.host, ['sidebar.css', 'floating.css']);
    [this.panel, this.page] = [panel, page];
    panel.onDidDispose(() => {
      page.dispose();
      if (this.panel === panel) this.panel = this.page = null;
    });
    return Promise.resolve();
  }

  dispose(): void {
    this.registration.dispose();
  }
}

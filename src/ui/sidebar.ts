import * as vscode from 'vscode';
import type { Snapshot } from '../core/model/snapshot';
import { countStates, type Viewpoint } from '../core/view/board';
import { vitalsLine } from '../format';
import type { HostMessage } from '../protocol';
import { BoardPage, type BoardHost } from './boardPage';

const VIEW = 'lookout.sessions';

/** The Sessions view and the activity bar's badge. */
export class Sidebar implements vscode.WebviewViewProvider, vscode.Disposable {
  page: BoardPage | null = null;
  private waiting: HostMessage | null = null;
  private readonly registration = vscode.window.registerWebviewViewProvider(VIEW, this, {
    webviewOptions: { retainContextWhenHidden: true },
  });
  /** A webview has no badge until it is first opened. A tree has one from the start, even a hidden one. */
  private readonly badge = vscode.window.createTreeView('lookout.badge', {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item },
  });

  constructor(
    private readonly host: BoardHost,
    private readonly onOpen: () => void,
  ) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    const page = new BoardPage(view.webview, this.host, ['sidebar.css']);
    this.page = page;
    if (this.waiting) page.post(this.waiting);
    this.waiting = null;
    view.onDidDispose(() => {
      page.dispose();
      if (this.page === page) this.page = null;
    });
    this.onOpen();
  }

  show(snapshot: Snapshot, viewpoint: Viewpoint): void {
    const { needYou, failed } = countStates(snapshot.sessions);
    const tooltip = vitalsLine({ needYou, failed });
    if (tooltip !== (this.badge.badge?.tooltip ?? '')) {
      this.badge.badge = tooltip ? { value: needYou + failed, tooltip } : undefined;
    }
    this.page?.show(snapshot, viewpoint);
  }

  /** Reveals the view and gives it the keyboard. With an id, that card is selected and says where it runs. */
  focus(id: string | null = null): Promise<void> {
    return this.reveal({ type: 'focus', id, explain: id !== null });
  }

  showDetail(id: string): Promise<void> {
    return this.reveal({ type: 'show-detail', id });
  }

  rename(id: string): Promise<void> {
    return this.reveal({ type: 'rename', id });
  }

  dispose(): void {
    this.registration.dispose();
    this.badge.dispose();
  }

  private async reveal(message: HostMessage): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (this.page) this.page.post(message);
    else this.waiting = message;
  }
}

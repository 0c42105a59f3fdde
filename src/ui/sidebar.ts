import * as vscode from 'vscode';
import { asObject, asText } from '../core/model/json';
import type { Snapshot } from '../core/model/snapshot';
import { pageHtml } from '../core/page';
import { BoardFeed, countStates, type Viewpoint } from '../core/view/board';
import { vitalsLine } from '../format';
import type { HostMessage } from '../protocol';
import { PageLink, type Ask } from './pageLink';

const VIEW = 'lookout.sessions';

export interface SidebarListener {
  /** A page has loaded and shows nothing yet. */
  ready(): void;
  open(id: string): void;
  ask: Ask;
}

/** The Sessions view and the activity bar's badge. */
export class Sidebar implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | null = null;
  /** Null until the page says that it is ready: anything posted earlier is lost. */
  private feed: BoardFeed | null = null;
  private pendingFocus: HostMessage | null = null;
  private readonly registration = vscode.window.registerWebviewViewProvider(VIEW, this, {
    webviewOptions: { retainContextWhenHidden: true },
  });
  /** A webview has no badge until it is first opened. A tree has one from the start, even a hidden one. */
  private readonly badge = vscode.window.createTreeView('lookout.badge', {
    treeDataProvider: { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item },
  });

  constructor(
    private readonly assets: string,
    private readonly listener: SidebarListener,
  ) {}

  async resolveWebviewView(view: vscode.WebviewView): Promise<void> {
    const { webview } = view;
    this.view = view;
    this.feed = null;
    webview.options = { enableScripts: true, localResourceRoots: [] };
    const link = new PageLink(webview, this.listener.ask);
    webview.onDidReceiveMessage((intent: unknown) => {
      link.receive(asObject(intent));
      this.receive(intent);
    });
    view.onDidDispose(() => {
      link.dispose();
      if (this.view === view) this.view = this.feed = null;
    });
    webview.html = await pageHtml(this.assets, 'sidebar.js', ['sidebar.css']);
  }

  show(snapshot: Snapshot, viewpoint: Viewpoint): void {
    const { needYou, failed } = countStates(snapshot.sessions);
    const tooltip = vitalsLine({ needYou, failed });
    if (tooltip !== (this.badge.badge?.tooltip ?? '')) {
      this.badge.badge = tooltip ? { value: needYou + failed, tooltip } : undefined;
    }
    this.post(this.feed?.next(snapshot, viewpoint, Date.now()));
  }

  showFailure(error: Error): void {
    const lines = [`${error.message}.`, 'It is starting again. The Lookout output channel has the details.'];
    this.post({ type: 'disconnected', notice: { title: 'Lookout’s engine stopped', lines } });
    this.feed &&= new BoardFeed();
  }

  /** Reveals the view and gives it the keyboard. With an id, that card is selected and says where it runs. */
  focus(id: string | null = null): Promise<void> {
    return this.reveal({ type: 'focus', id, explain: id !== null });
  }

  showDetail(id: string): Promise<void> {
    return this.reveal({ type: 'show-detail', id });
  }

  dispose(): void {
    this.registration.dispose();
    this.badge.dispose();
  }

  private async reveal(message: HostMessage): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    if (this.feed) this.post(message);
    else this.pendingFocus = message;
  }

  private receive(message: unknown): void {
    const { type, id } = asObject(message);
    if (type === 'open') this.listener.open(asText(id) ?? '');
    if (type !== 'ready') return;
    this.feed = new BoardFeed();
    this.listener.ready();
    this.post(this.pendingFocus);
    this.pendingFocus = null;
  }

  private post(message: HostMessage | null | undefined): void {
    if (message) void this.view?.webview.postMessage(message);
  }
}

import type * as vscode from 'vscode';
import { asObject, type JsonObject } from '../core/model/json';
import type { Snapshot } from '../core/model/snapshot';
import { pageHtml } from '../core/page';
import { BoardFeed, type Viewpoint } from '../core/view/board';
import type { HostMessage } from '../protocol';
import { PageLink, type PageHost } from './pageLink';

export interface BoardHost extends PageHost {
  assets: string;
  /** A page has loaded and shows nothing yet. */
  ready(): void;
  /** Anything that the user does to a card. */
  act(intent: JsonObject): void;
}

/** One webview that shows the cards. */
export class BoardPage implements vscode.Disposable {
  hasFocus = false;
  /** The editor holds messages for a page that is loading, but does not promise to. So the feed restarts when it is ready. */
  private feed = new BoardFeed();
  private isReady = false;
  private waiting: HostMessage | null = null;
  private readonly link: PageLink;

  constructor(
    private readonly webview: vscode.Webview,
    private readonly host: BoardHost,
    styles: readonly string[],
  ) {
    this.link = new PageLink(webview, host);
    webview.options = { enableScripts: true, localResourceRoots: [] };
    webview.onDidReceiveMessage((intent: unknown) => this.receive(asObject(intent)));
    webview.html = pageHtml(host.assets, 'sidebar.js', styles);
  }

  show(snapshot: Snapshot, viewpoint: Viewpoint): void {
    const message = this.feed.next(snapshot, viewpoint, Date.now());
    if (message) void this.webview.postMessage(message);
  }

  showFailure(error: Error): void {
    const lines = [`${error.message}.`, 'It is starting again. The Lookout output channel has the details.'];
    this.post({ type: 'disconnected', notice: { title: 'Lookout’s engine stopped', lines } });
    this.feed = new BoardFeed();
  }

  /** If the page is not ready, the last message waits for it. */
  post(message: HostMessage): void {
    if (this.isReady) void this.webview.postMessage(message);
    else this.waiting = message;
  }

  dispose(): void {
    this.isReady = false;
    this.link.dispose();
  }

  private receive(intent: JsonObject): void {
    this.link.receive(intent);
    if (intent.type === 'focused') this.hasFocus = intent.hasFocus === true;
    if (intent.type !== 'ready') return this.host.act(intent);
    this.isReady = true;
    this.feed = new BoardFeed();
    this.host.ready();
    if (this.waiting) this.post(this.waiting);
    this.waiting = null;
  }
}

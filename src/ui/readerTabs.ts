import * as vscode from 'vscode';
import { readPlace } from '../core/view/readerQuestions';
import type { ReaderPlace } from '../protocol/reader';
import type { Fleet } from './fleet/fleet';
import type { PageHost } from './pageLink';
import { ReaderTab } from './readerTab';

const VIEW_TYPE = 'lookout.reader';
const SEARCH = 'search';

/** The editor tabs of search and of conversations: one for search, and one for each session. */
export class ReaderTabs implements vscode.WebviewPanelSerializer, vscode.Disposable {
  private readonly tabs = new Map<string, ReaderTab>();
  private readonly registration = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this);

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly host: PageHost,
    private readonly fleet: Fleet,
  ) {}

  search(project: string | null): void {
    this.open(readPlace({ filter: { project } }));
  }

  open(place: ReaderPlace): void {
    const tab = this.tabs.get(nameOf(place));
    if (tab) return tab.reveal(place);
    // A hidden page would lose its place and a half-written message.
    const options = { retainContextWhenHidden: true, enableFindWidget: true };
    const title = place.view === 'search' ? 'Search Sessions' : 'Conversation';
    this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, title, vscode.ViewColumn.Active, options), place);
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, state: unknown): Promise<void> {
    this.adopt(panel, readPlace(state));
    return Promise.resolve();
  }

  update(): void {
    for (const tab of this.tabs.values()) tab.update();
  }

  dispose(): void {
    this.registration.dispose();
  }

  private adopt(panel: vscode.WebviewPanel, place: ReaderPlace): void {
    const [name, tab] = [nameOf(place), new ReaderTab(panel, place, this.host, this.fleet)];
    this.tabs.set(name, tab);
    panel.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'media', `${place.view}.svg`);
    panel.onDidDispose(() => this.tabs.get(name) === tab && this.tabs.delete(name));
    tab.load(this.context.asAbsolutePath('dist'));
  }
}

function nameOf(place: ReaderPlace): string {
  return place.view === 'search' ? SEARCH : place.id;
}

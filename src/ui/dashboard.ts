import * as vscode from 'vscode';
import { asObject, type JsonObject } from '../core/model/json';
import { pageHtml } from '../core/page';
import type { SettingsMessage } from '../protocol';
import { PageLink, type PageHost } from './pageLink';
import type { SettingsEditor } from './setup/settingsEditor';
import type { SetupLink } from './setupLink';

const VIEW_TYPE = 'lookout.dashboard';

/** The dashboard's editor tab. While it is hidden its page is gone, and nothing is worked out for it. */
export class DashboardTab implements vscode.WebviewPanelSerializer, vscode.Disposable {
  private panel: vscode.WebviewPanel | null = null;
  private settings?: SettingsEditor;
  private readonly registration = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this);

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly host: PageHost,
    private readonly setup: SetupLink,
  ) {}

  async open(): Promise<void> {
    if (this.panel) this.panel.reveal();
    else
      await this.deserializeWebviewPanel(
        vscode.window.createWebviewPanel(VIEW_TYPE, 'Lookout Dashboard', vscode.ViewColumn.Active),
      );
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    const { webview } = panel;
    const link = new PageLink(webview, this.host);
    this.panel = panel;
    panel.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'media', 'dashboard.svg');
    webview.options = { enableScripts: true, localResourceRoots: [] };
    webview.onDidReceiveMessage((message: unknown) => {
      const intent = asObject(message);
      if (intent.type === 'settings') void this.editSettings(webview, intent);
      else link.receive(intent);
    });
    panel.onDidChangeViewState(() => panel.visible || link.dispose());
    panel.onDidDispose(() => {
      link.dispose();
      if (this.panel === panel) this.panel = null;
    });
    webview.html = pageHtml(this.context.asAbsolutePath('dist'), 'dashboard.js', ['dashboard.css']);
    return Promise.resolve();
  }

  dispose(): void {
    this.registration.dispose();
  }

  private editSettings(webview: vscode.Webview, request: JsonObject): Promise<void> {
    return this.setup.run(async ({ SettingsEditor }, host) => {
      const page = await (this.settings ??= new SettingsEditor(host)).answer(request);
      await webview.postMessage({ type: 'settings', page } satisfies SettingsMessage);
    });
  }
}

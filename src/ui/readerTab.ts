import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import * as vscode from 'vscode';
import { markdownPieces } from '../core/markdownExport';
import { asObject, asText, type JsonObject } from '../core/model/json';
import { oneLine } from '../core/model/text';
import { pageHtml } from '../core/page';
import { readThread } from '../core/view/readerQuestions';
import type { ReaderMessage, ReaderPlace, ThreadAddress } from '../protocol/reader';
import type { Fleet } from './fleet/fleet';
import { askWhereToSave, attempt, PageLink, type PageHost } from './pageLink';
import { withoutIcons } from './plainText';

const LONGEST_TITLE = 40;

/** One tab. It can type only into the session that it was opened for. */
export class ReaderTab {
  private readonly link: PageLink;
  private readonly sessionKey: string | null;
  private isReady = false;
  private steering = '';

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private place: ReaderPlace,
    private readonly host: PageHost,
    private readonly fleet: Fleet,
  ) {
    this.sessionKey = place.view === 'conversation' ? place.id : null;
    const ask: PageHost['ask'] = (question, reply) =>
      host.ask(question, (answer) => {
        if (answer.type === 'conversation') this.retitle(answer.head.title);
        reply(answer);
      });
    this.link = new PageLink(panel.webview, { ...host, ask });
    panel.webview.options = { enableScripts: true, localResourceRoots: [] };
    panel.webview.onDidReceiveMessage((intent: unknown) => this.receive(asObject(intent)));
    panel.onDidDispose(() => this.link.dispose());
  }

  load(assets: string): void {
    this.panel.webview.html = pageHtml(assets, 'reader.js', ['reader.css']);
  }

  reveal(place: ReaderPlace): void {
    this.place = place;
    this.panel.reveal();
    this.post({ type: 'go', place });
  }

  update(): void {
    const steering = this.sessionKey === null ? null : this.fleet.steeringOf(this.sessionKey);
    const takesText = vscode.workspace.isTrusted && steering?.takesText === true;
    const canResume = this.sessionKey !== null && this.host.canResume(this.sessionKey);
    const message = { type: 'steering', takesText, held: steering?.held ?? null, canResume } as const;
    if (!this.isReady || JSON.stringify(message) === this.steering) return;
    this.steering = JSON.stringify(message);
    this.post(message);
  }

  private receive(intent: JsonObject): void {
    const { sessionKey } = this;
    const outbox = sessionKey !== null && vscode.workspace.isTrusted ? this.fleet.memberOf(sessionKey)?.outbox : null;
    this.link.receive(intent);
    if (intent.type === 'ready') {
      [this.isReady, this.steering] = [true, ''];
      this.post({ type: 'go', place: this.place });
      this.update();
    }
    if (intent.type === 'resume') void vscode.commands.executeCommand('lookout.resume', { session: sessionKey });
    if (intent.type === 'cancel-held') outbox?.cancel();
    if (intent.type === 'export-markdown') attempt('save the export', () => this.export(readThread(intent.thread)));
    if (intent.type !== 'send-message') return;
    attempt('send the message', () => {
      if (!outbox) throw new Error('the session no longer runs in this window');
      outbox.send(asText(intent.text) ?? '');
      this.post({ type: 'sent' });
    });
  }

  private async export(thread: ThreadAddress): Promise<void> {
    const pieces = markdownPieces((...question) => this.host.ask(...question), thread);
    const first = await pieces.next();
    const uri = first.done ? undefined : await askWhereToSave(first.value.name);
    if (first.done || !uri) return;
    if (uri.scheme !== 'file') throw new Error('choose a folder on the machine that Lookout runs on');
    const texts = async function* () {
      yield first.value.text;
      for await (const { text } of pieces) yield text;
    };
    await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Exporting' }, () =>
      pipeline(texts, createWriteStream(uri.fsPath)),
    );
  }

  private retitle(title: string): void {
    const shown = withoutIcons(oneLine(title, LONGEST_TITLE) ?? '');
    if (shown !== this.panel.title) this.panel.title = shown;
  }

  private post(message: ReaderMessage): void {
    if (this.isReady) void this.panel.webview.postMessage(message);
  }
}

import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { causeOf } from '../core/io/errors';
import { asNumber, asObject, type JsonObject } from '../core/model/json';
import { readQuestion } from '../core/view/questions';
import { readPlace } from '../core/view/readerQuestions';
import type { Answer, AnswerMessage, DetailView, Question } from '../protocol';
import type { ReaderPlace } from '../protocol/reader';
import { asToastText } from './plainText';

export interface PageHost {
  /** Returns the way to stop asking. */
  ask(question: Question, reply: (answer: Answer) => void): () => void;
  /** Types a text into a session as soon as that is safe, and shows its terminal. */
  send(id: string, text: string): unknown;
  /** Whether its agent can, once it is closed. */
  canResume(id: string): boolean;
  openReader(place: ReaderPlace): void;
}

/** Serves one webview's questions, and the few effects that any page may ask for. */
export class PageLink implements vscode.Disposable {
  private readonly asked = new Map<number, { withdraw(): void; answer?: Answer }>();

  constructor(
    private readonly webview: vscode.Webview,
    private readonly host: PageHost,
  ) {}

  receive(intent: JsonObject): void {
    // A page that has loaded again remembers none of its questions.
    if (intent.type === 'ready') this.dispose();
    if (intent.type === 'ask') this.forward(asNumber(intent.ticket) ?? 0, readQuestion(intent.question));
    if (intent.type === 'send-prompt') this.sendPrompt(intent.rule);
    if (intent.type === 'open-reader') this.host.openReader(readPlace(intent.place));
    if (intent.type === 'open-file') this.openFile(intent.path);
    if (intent.type === 'export') this.export(readQuestion({ ...asObject(intent.question), type: 'export' }));
  }

  /** Withdraws every question. The link can be used again. */
  dispose(): void {
    for (const ticket of [...this.asked.keys()]) this.forward(ticket, null);
  }

  private forward(ticket: number, question: Question | null): void {
    this.asked.get(ticket)?.withdraw();
    this.asked.delete(ticket);
    if (!question) return;
    const entry: { withdraw(): void; answer?: Answer } = {
      withdraw: this.host.ask(question, (answer) => {
        entry.answer = answer;
        void this.webview.postMessage({ type: 'answer', ticket, answer } satisfies AnswerMessage);
      }),
    };
    this.asked.set(ticket, entry);
  }

  private get details(): DetailView[] {
    return [...this.asked.values()].flatMap(({ answer }) => (answer?.type === 'detail' ? answer.detail : []));
  }

  private sendPrompt(rule: unknown): void {
    const [detail] = this.details;
    const finding = detail?.advice.findings.find((one) => one.rule === rule);
    if (detail && finding) this.host.send(detail.id, finding.prompt);
  }

  private openFile(wanted: unknown): void {
    const listed = this.details.flatMap(({ files, opened }) => [...files, ...(opened?.files ?? [])]);
    const path = listed.find((file) => file.path === wanted)?.path;
    if (path === undefined) return;
    attempt(`open ${path}`, async () => {
      if (!isAbsolute(path)) throw new Error('its folder is not known');
      const uri = vscode.Uri.file(path);
      await vscode.workspace.fs.stat(uri).then(undefined, () => Promise.reject(new Error('it is no longer there')));
      await vscode.commands.executeCommand('vscode.open', uri);
    });
  }

  private export(question: Question | null): void {
    if (!question) return;
    this.host.ask(question, (answer) => {
      if (answer.type !== 'export') return;
      attempt('save the export', async () => {
        const uri = await askWhereToSave(answer.name);
        if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(answer.text));
      });
    });
  }
}

export function askWhereToSave(name: string): Thenable<vscode.Uri | undefined> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  return vscode.window.showSaveDialog({
    defaultUri: folder ? vscode.Uri.joinPath(folder, name) : vscode.Uri.file(name),
  });
}

export function attempt(what: string, action: () => unknown): void {
  new Promise((resolve) => resolve(action())).catch((error: unknown) =>
    vscode.window.showErrorMessage(asToastText(`Could not ${what}: ${causeOf(error)}.`)),
  );
}

import type {
  Answer,
  AnswerMessage,
  HostMessage,
  Intent,
  Question,
  SettingsMessage,
  SettingsPage,
} from '../src/protocol';
import type { ReaderMessage } from '../src/protocol/reader';

interface VsCodeApi {
  postMessage(intent: Intent): void;
  getState(): unknown;
  setState(state: unknown): void;
}

declare const acquireVsCodeApi: (() => VsCodeApi) | undefined;

/** Whichever host shows the page: VS Code, or `lookout serve`. */
export interface Connection {
  /** Only an editor can open files and terminals. */
  inEditor: boolean;
  /** Starts the board's messages, and any news of the connection itself. */
  listen(receive: (message: HostMessage) => void): void;
  /** Only an editor answers a `settings` intent. */
  listenForSettings?(receive: (page: SettingsPage) => void): void;
  /** Only an editor steers the reader. */
  listenAsReader?(receive: (message: ReaderMessage) => void): void;
  send(intent: Intent): void;
  /** Returns the way to stop asking. The answer is null while the host cannot be reached. */
  ask(question: Question, receive: (answer: Answer | null) => void): () => void;
  /** What the page wants back after a reload. */
  loadState(): unknown;
  saveState(state: unknown): void;
}

export const DISCONNECTED = {
  title: 'Disconnected',
  lines: ['This page is out of date. Run "lookout serve" again, and open the address that it prints.'],
};

export function connect(): Connection {
  return typeof acquireVsCodeApi === 'undefined' ? connectToServer() : connectToEditor(acquireVsCodeApi());
}

function connectToEditor(vscode: VsCodeApi): Connection {
  const askers = new Map<number, (answer: Answer) => void>();
  let listener: ((message: HostMessage) => void) | undefined;
  let settingsListener: ((page: SettingsPage) => void) | undefined;
  let readerListener: ((message: ReaderMessage) => void) | undefined;
  let lastTicket = 0;
  addEventListener(
    'message',
    ({ data }: MessageEvent<HostMessage | AnswerMessage | SettingsMessage | ReaderMessage>) => {
      if (data.type === 'answer') askers.get(data.ticket)?.(data.answer);
      else if (data.type === 'settings') settingsListener?.(data.page);
      else if (data.type === 'go' || data.type === 'sent' || data.type === 'steering') readerListener?.(data);
      else listener?.(data);
    },
  );
  vscode.postMessage({ type: 'ready' });
  return {
    inEditor: true,
    listen: (receive) => (listener = receive),
    listenForSettings: (receive) => (settingsListener = receive),
    listenAsReader: (receive) => (readerListener = receive),
    send: (intent) => vscode.postMessage(intent),
    ask(question, receive) {
      const ticket = ++lastTicket;
      askers.set(ticket, receive);
      vscode.postMessage({ type: 'ask', ticket, question });
      return () => {
        askers.delete(ticket);
        vscode.postMessage({ type: 'ask', ticket, question: null });
      };
    },
    loadState: () => vscode.getState(),
    saveState: (state) => vscode.setState(state),
  };
}

function connectToServer(): Connection {
  const addressOf = (question: Question) =>
    `/answers${location.search}&question=${encodeURIComponent(JSON.stringify(question))}`;
  const download = (question: Question) =>
    Object.assign(document.createElement('a'), { href: addressOf(question), download: '' }).click();
  let lost: (() => void) | undefined;
  return {
    inEditor: false,
    listen(receive) {
      const events = new EventSource(`/events${location.search}`);
      events.onmessage = (event: MessageEvent<string>) => receive(JSON.parse(event.data) as HostMessage);
      events.onerror = lost = () => receive({ type: 'disconnected', notice: DISCONNECTED });
    },
    send(intent) {
      if (intent.type === 'export') download(intent.question);
      if (intent.type === 'export-markdown')
        download({ type: 'markdown', ...intent.thread, cursor: { offset: 0, turnAt: null } });
      if (intent.type === 'open-reader')
        location.assign(`/reader${location.search}#${encodeURIComponent(JSON.stringify(intent.place))}`);
      if (intent.type === 'open')
        fetch(`/read${location.search}&id=${encodeURIComponent(intent.id)}`, { method: 'POST' }).catch(() => lost?.());
    },
    ask(question, receive) {
      let answers: EventSource | undefined;
      // A browser gives all tabs of one host six connections, so a hidden page lets go of its own.
      const follow = () => {
        answers?.close();
        if (document.hidden) return;
        answers = new EventSource(addressOf(question));
        answers.onmessage = (event: MessageEvent<string>) => receive(JSON.parse(event.data) as Answer);
        answers.onerror = () => receive(null);
      };
      follow();
      document.addEventListener('visibilitychange', follow);
      return () => {
        document.removeEventListener('visibilitychange', follow);
        answers?.close();
      };
    },
    loadState: (): unknown => history.state,
    saveState: (state) => history.replaceState(state, ''),
  };
}

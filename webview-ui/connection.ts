import type { HostMessage, Intent } from '../src/protocol';

declare const acquireVsCodeApi: (() => { postMessage(intent: Intent): void }) | undefined;

type Send = (intent: Intent) => void;

/** Connects to whichever host shows the page: VS Code, or `lookout serve`. */
export function connect(receive: (message: HostMessage) => void): Send {
  if (typeof acquireVsCodeApi === 'undefined') return connectToServer(receive);
  const vscode = acquireVsCodeApi();
  addEventListener('message', (event: MessageEvent<HostMessage>) => receive(event.data));
  vscode.postMessage({ type: 'ready' });
  return (intent) => vscode.postMessage(intent);
}

function connectToServer(receive: (message: HostMessage) => void): Send {
  const events = new EventSource(`/events${location.search}`);
  const lost = () => {
    const lines = ['These cards are out of date. Run "lookout serve" again, and open the address that it prints.'];
    receive({ type: 'disconnected', notice: { title: 'Disconnected', lines } });
  };
  events.onmessage = (event: MessageEvent<string>) => receive(JSON.parse(event.data) as HostMessage);
  events.onerror = lost;
  return (intent) => {
    if (intent.type !== 'open') return;
    fetch(`/read${location.search}&id=${encodeURIComponent(intent.id)}`, { method: 'POST' }).catch(lost);
  };
}

import { render, type ComponentChild } from 'preact';
import { useState } from 'preact/hooks';
import type { Alert } from '../src/protocol';
import { Icon } from './Icon';

declare const documentPictureInPicture:
  { requestWindow(size: { width: number; height: number }): Promise<Window> } | undefined;

const canNotify = typeof Notification !== 'undefined';

export function notify(alerts: readonly Alert[], show: (id: string) => void): void {
  const [first] = alerts;
  if (!first || !canNotify || Notification.permission !== 'granted' || document.hasFocus()) return;
  const [title, body] =
    alerts.length > 1
      ? [`${alerts.length} sessions`, alerts.map((alert) => alert.title).join('\n')]
      : [first.title, first.text];
  // With one tag, several tabs give one notification.
  new Notification(title, { body, tag: `${first.id} ${first.at}` }).onclick = () => {
    focus();
    show(first.id);
  };
}

async function float(board: ComponentChild): Promise<void> {
  const view = await documentPictureInPicture?.requestWindow({ width: 320, height: 420 });
  const [own] = document.getElementsByTagName('style');
  if (!view || !own) return;
  const { documentElement, head, body } = view.document;
  const textContent = own.textContent + (await (await fetch(`/floating.css${location.search}`)).text());
  documentElement.lang = 'en';
  view.document.title = 'Lookout';
  head.append(Object.assign(document.createElement('style'), { nonce: own.nonce, textContent }));
  render(board, body);
  view.addEventListener('pagehide', () => render(null, body));
}

/** What the web page has in place of the editor's commands. */
export function BrowserExtras({ board }: { board: ComponentChild }) {
  const [mayAsk, setMayAsk] = useState(canNotify && Notification.permission === 'default');
  return (
    <div class="extras">
      <a class="fold" href={`/dashboard${location.search}`}>
        <Icon name="dashboard" />
        Dashboard
      </a>
      <a class="fold" href={`/reader${location.search}`}>
        <Icon name="search" />
        Search
      </a>
      {typeof documentPictureInPicture !== 'undefined' && (
        <button class="fold" onClick={() => void float(board)}>
          <Icon name="dialog" />
          Float on top
        </button>
      )}
      {mayAsk && (
        <button
          class="fold"
          onClick={() => void Notification.requestPermission().then((answer) => setMayAsk(answer === 'default'))}
        >
          <Icon name="permission" />
          Notify me
        </button>
      )}
    </div>
  );
}

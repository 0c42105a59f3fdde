import { batch, signal } from '@preact/signals';
import type { Card, HostMessage, Layout, Notice } from '../src/protocol';
import { now } from './Clock';
import type { Connection } from './connection';

export type Store = ReturnType<typeof createStore>;

/** The page's state: what the host sent, and what the user has selected. */
export function createStore(connection: Connection) {
  const layout = signal<Layout | null>(null);
  const cards = signal<ReadonlyMap<string, Card>>(new Map());
  const disconnected = signal<Notice | null>(null);
  const selected = signal<string | null>(null);
  /** The card that is saying where it runs. */
  const explained = signal<string | null>(null);
  /** A new object for each request, so that asking twice moves the focus twice. */
  const focusRequest = signal<{ id: string | null } | null>(null);
  /** The session whose detail has taken the list's place. */
  const detail = signal<string | null>(null);

  const focus = (id: string | null) => {
    detail.value = null;
    selected.value = id ?? selected.value;
    focusRequest.value = { id };
  };

  const showDetail = (id: string) => (detail.value = selected.value = id);

  const receive = (message: HostMessage) =>
    batch(() => {
      switch (message.type) {
        case 'board': {
          const known = new Map([...cards.value, ...message.cards.map((card) => [card.id, card] as const)]);
          const shown = new Set([...message.layout.groups.flatMap((group) => group.cards), ...message.layout.closed]);
          cards.value = new Map([...known].filter(([id]) => shown.has(id)));
          layout.value = message.layout;
          disconnected.value = null;
          now.value = Date.now();
          break;
        }
        case 'focus':
          explained.value = message.explain ? message.id : null;
          focus(message.id);
          break;
        case 'show-detail':
          showDetail(message.id);
          break;
        case 'disconnected':
          disconnected.value = message.notice;
      }
    });

  const open = (id: string) =>
    batch(() => {
      explained.value = cards.value.get(id)?.elsewhere ? id : null;
      focus(id);
      connection.send({ type: 'open', id });
    });

  connection.listen(receive);
  return {
    connection,
    layout,
    cards,
    disconnected,
    selected,
    explained,
    detail,
    focusRequest,
    open,
    showDetail,
    focus,
  };
}

import { batch, signal } from '@preact/signals';
import type { Card, CardCommand, HostMessage, Layout, Notice } from '../src/protocol';
import { notify } from './BrowserExtras';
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

  const renaming = signal<string | null>(null);
  /** The first of two presses. */
  const armed = signal<{ key: string; id: string; command: CardCommand } | null>(null);
  const showsKeys = signal(false);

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
          const { active } = message.layout;
          if (active !== null && active !== layout.value?.active) selected.value = active;
          if (!shown.has(renaming.value ?? '')) renaming.value = null;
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
        case 'rename':
          detail.value = null;
          renaming.value = selected.value = message.id;
          break;
        case 'alerts':
          notify(message.alerts, open);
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

  // A closed session has no terminal to go to.
  const activate = (id: string) => (cards.value.get(id)?.look === 'closed' ? showDetail(id) : open(id));

  const command = (name: CardCommand, id: string | null, text?: string) =>
    connection.send({ type: 'command', command: name, id, text });

  /** Puts a card where another of its project is, or moves it up or down. */
  const move = (id: string, to: string | number) => {
    const group = layout.value?.groups.find((one) => one.cards.includes(id))?.cards ?? [];
    const place = typeof to === 'string' ? group.indexOf(to) : group.indexOf(id) + to;
    if (group[place])
      connection.send({ type: 'reorder', ids: group.filter((other) => other !== id).toSpliced(place, 0, id) });
  };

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
    renaming,
    armed,
    showsKeys,
    open,
    activate,
    command,
    move,
    showDetail,
    focus,
  };
}

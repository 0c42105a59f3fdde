import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Card } from '../src/protocol';
import type { Store } from './store';

/** It lies over the card's title, since an item of a list may hold no control of its own. */
export function RenameBox({ store, card }: { store: Store; card: Card }) {
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const input = box.current;
    const row = input?.ownerDocument.querySelector<HTMLElement>(`.card[data-id="${CSS.escape(card.id)}"]`);
    if (!input || !row) return;
    input.style.top = `${row.offsetTop + 2}px`;
    input.value = card.title;
    input.focus();
    input.select();
  }, []);
  const finish = (keeps: boolean) => {
    const text = box.current?.value ?? card.title;
    if (store.renaming.value === null) return;
    store.renaming.value = null;
    if (keeps && text !== card.title) store.command('rename', card.id, text);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.stopPropagation();
    finish(event.key === 'Enter');
    store.focus(card.id);
  };
  return (
    <input
      ref={box}
      class="rename"
      aria-label="Name"
      maxLength={100}
      onKeyDown={onKeyDown}
      onBlur={() => finish(true)}
    />
  );
}

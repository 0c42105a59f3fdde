import type { CardCommand } from '../src/protocol';
import type { Store } from './store';

/** How long the first of two presses waits for the second. */
const SECOND_PRESS = 1500;

export const KEYS = [
  ['↑ ↓', 'Move between cards'],
  ['Enter', 'Go to its terminal, or resume it'],
  ['Space', 'Show its detail'],
  ['g', 'New agent'],
  ['t', 'New shell'],
  ['r', 'Rename'],
  ['c c', 'Interrupt and clear'],
  ['p p', 'Pin or unpin'],
  ['f', 'Maximise the terminal panel'],
  ['Alt+↑ ↓', 'Move the card'],
  ['Ctrl+⌫', 'Close (Cmd on macOS)'],
  ['?', 'Show or hide these keys'],
] as const;

const ONCE = new Map<string, CardCommand>([
  ['g', 'newSession'],
  ['t', 'newShell'],
  ['f', 'maximise'],
]);
const TWICE = new Map<string, CardCommand>([
  ['c', 'clear'],
  ['p', 'pin'],
]);

/** The keys of the list. They stay the editor's while the focus is anywhere else. */
export function createKeyHandler(store: Store): (event: KeyboardEvent) => void {
  let timer: number | undefined;

  function pressTwice(key: string, command: CardCommand, id: string): void {
    const { armed } = store;
    const isSecond = armed.value?.key === key && armed.value.id === id;
    clearTimeout(timer);
    armed.value = isSecond ? null : { key, id, command };
    if (isSecond) store.command(command, id);
    else timer = setTimeout(() => (armed.value = null), SECOND_PRESS);
  }

  function actionFor({ key, altKey, ctrlKey, metaKey, repeat, target }: KeyboardEvent): (() => unknown) | undefined {
    const focused = target as HTMLElement;
    const id = focused.dataset.id;
    const stops = [...focused.ownerDocument.querySelectorAll<HTMLElement>('.card, .board .fold')];
    const way = { ArrowDown: 1, ArrowUp: -1 }[key];
    const isPlain = !altKey && !ctrlKey && !metaKey;
    const stop = way ? stops.indexOf(focused) + way : { Home: 0, End: stops.length - 1 }[key];
    if (isPlain && stop !== undefined) return () => stops[stop]?.focus();
    if (isPlain && id && key === 'Enter') return () => store.activate(id);
    if (isPlain && id && (key === ' ' || key === 'ArrowRight') && focused.dataset.look !== 'shell')
      return () => store.showDetail(id);
    if (!store.connection.inEditor) return undefined;

    if (id && altKey && way) return () => store.move(id, way);
    // A key that is held down must not start or close one session after another.
    if (repeat) return undefined;
    if (id && (ctrlKey || metaKey) && key === 'Backspace') return () => store.command('close', id);
    if (!isPlain) return undefined;
    const [once, twice] = [ONCE.get(key), TWICE.get(key)];
    if (once) return () => store.command(once, null);
    if (id && twice) return () => pressTwice(key, twice, id);
    if (id && key === 'r') return () => (store.renaming.value = id);
    if (key === '?' || (key === 'Escape' && store.showsKeys.value))
      return () => (store.showsKeys.value = !store.showsKeys.value);
    return undefined;
  }

  return (event) => {
    if (store.detail.value !== null || store.renaming.value !== null) return;
    if (event.key !== store.armed.value?.key) store.armed.value = null;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    // The editor would act on it too.
    event.stopPropagation();
    action();
  };
}

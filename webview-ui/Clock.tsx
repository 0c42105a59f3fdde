import { signal, useComputed } from '@preact/signals';
import { SECOND } from '../src/format';

export const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), SECOND);

/** Only this text node changes as time passes, and only when its words do. Give it `since` as its key. */
export function Clock({ since, format }: { since: number; format: (ms: number) => string }) {
  return <span class="clock">{useComputed(() => format(now.value - since))}</span>;
}

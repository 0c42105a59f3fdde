import type { CardLook, SubagentRow } from '../src/protocol';
import './icons.css';

type IconName = CardLook | SubagentRow['state'] | 'unread' | 'folded' | 'unfolded' | 'elsewhere';

/** Always decoration: the words beside it, or a label, say the same. */
export function Icon({ name }: { name: IconName }) {
  return <span class="icon" data-icon={name} aria-hidden="true" />;
}

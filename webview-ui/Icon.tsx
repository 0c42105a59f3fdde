import type { CardLook, FindingView, SubagentRow } from '../src/protocol';
import './icons.css';

type IconName =
  | CardLook
  | SubagentRow['state']
  | FindingView['severity']
  | 'unread'
  | 'folded'
  | 'unfolded'
  | 'elsewhere'
  | 'back'
  | 'edited'
  | 'read'
  | 'dashboard'
  | 'pinned'
  | 'close'
  | 'pull'
  | 'held'
  | 'search'
  | 'conversation';

/** Always decoration: the words beside it, or a label, say the same. */
export function Icon({ name }: { name: IconName }) {
  return <span class="icon" data-icon={name} aria-hidden="true" />;
}

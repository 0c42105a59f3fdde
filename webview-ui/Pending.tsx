import { percent } from '../src/format';
import type { Answer } from '../src/protocol';
import { NoticeView } from './NoticeView';

const MISSING = { title: 'No such session', lines: ['It has no transcript, and the usage history has nothing of it.'] };

/** What stands in for an answer that has not come. */
export function Pending({ answer }: { answer: Answer | null }) {
  if (answer?.type === 'missing') return <NoticeView notice={MISSING} tone="quiet" />;
  const progress = answer?.type === 'waiting' ? answer.progress : null;
  return (
    <p class="notice quiet pending" role="status">
      {progress === null ? 'Reading…' : `Reading usage history: ${percent(progress)}`}
    </p>
  );
}

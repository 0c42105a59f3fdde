import type { Connection } from '../connection';
import { Meter } from '../Meter';
import { useAnswer } from '../useAnswer';
import './limits.css';

/** Limits are the account's own, so the filters do not apply to them. */
export function LimitTiles({ connection }: { connection: Connection }) {
  const { answer } = useAnswer(connection, { type: 'limits' });
  if (answer?.type !== 'limits' || answer.limits.length === 0) return null;
  return (
    <ul class="limit-tiles" aria-label="Plan limits">
      {answer.limits.map(({ owner, window, fraction, used, level, stale, reset, pace, source, tooltip }) => (
        <li key={owner + window} class="panel" title={tooltip} data-stale={stale || undefined}>
          <p class="row">
            <span>
              {owner} {window} limit
            </span>
            <Meter fraction={fraction} tone={level} />
            <strong data-tone={stale ? undefined : level}>{used}</strong>
          </p>
          <p class="minor">{[reset, pace, source].filter(Boolean).join(' · ')}</p>
        </li>
      ))}
    </ul>
  );
}

import type { LimitRow } from '../src/protocol';
import { Meter } from './Meter';

export function Limits({ limits }: { limits: LimitRow[] }) {
  if (limits.length === 0) return null;
  return (
    <ul class="limits minor" aria-label="Plan limits">
      {limits.map(({ owner, window, fraction, used, level, stale, reset, pace, tooltip }) => (
        <li key={owner + window} title={`${owner} ${window}: ${tooltip}`} data-stale={stale || undefined}>
          <span class="row">
            <span class="text">{owner}</span> {window}
          </span>
          <Meter fraction={fraction} tone={level} />
          <span class="percent" data-tone={stale ? undefined : level}>
            {used}
          </span>
          <span class="reset">{reset}</span>
          {pace && level !== 'normal' && <span class="pace">{pace}</span>}
        </li>
      ))}
    </ul>
  );
}

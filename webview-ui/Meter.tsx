import type { Level } from '../src/protocol';

export function Meter({ fraction, tone }: { fraction: number; tone: Level | 'progress' }) {
  return (
    <span class="meter" data-tone={tone} aria-hidden="true">
      <span style={{ width: `${Math.min(1, fraction) * 100}%` }} />
    </span>
  );
}

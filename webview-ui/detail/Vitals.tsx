import { useComputed } from '@preact/signals';
import { age, duration, MINUTE } from '../../src/format';
import type { DetailView, Tile } from '../../src/protocol';
import { Clock, now } from '../Clock';
import { Meter } from '../Meter';
import { Section } from './Section';

export function Vitals({ detail }: { detail: DetailView }) {
  const { context, cache, reported } = detail;
  return (
    <Section title={context ? 'Context' : 'Totals'} aside={context?.size}>
      {context && (
        <>
          <div class="row gauge">
            <Meter fraction={context.fraction} tone={context.level} />
            <strong data-tone={context.level}>{context.label}</strong>
          </div>
          <p class="minor">{context.outlook}</p>
        </>
      )}
      <div class="figures">
        <Figure {...detail.cost} />
        <Figure {...detail.tokens} />
        {cache && <CacheCountdown key={cache.expiresAt} {...cache} />}
      </div>
      {cache && <p class="minor">{cache.note}</p>}
      {reported && (
        <p class="minor">
          {reported.what} · <Clock key={reported.at} since={reported.at} format={ago} />
        </p>
      )}
      <dl class="facts minor">
        {detail.facts.map(([label, text]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}

function ago(ms: number): string {
  return ms < MINUTE ? 'just now' : `${age(ms)} ago`;
}

function Figure({ label, value, note }: Tile) {
  return (
    <p title={note}>
      <strong>{value}</strong> <span class="minor">{label}</span>
    </p>
  );
}

function CacheCountdown({ expiresAt, note }: NonNullable<DetailView['cache']>) {
  const left = useComputed(() => (expiresAt > now.value ? duration(expiresAt - now.value) : null)).value;
  return <Figure value={left ?? 'Cold'} label={left ? 'cache warm' : 'cache expired'} note={note} />;
}

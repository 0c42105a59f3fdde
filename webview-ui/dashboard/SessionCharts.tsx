import { compact, dollars, percent } from '../../src/format';
import type { SessionCharts as Charts } from '../../src/protocol';
import { ChartPanel } from './ChartPanel';

const TYPES = [
  ['cacheRead', 'Cache read'],
  ['cacheWrite', 'Cache write'],
  ['output', 'Output'],
  ['input', 'Input'],
] as const;

export function SessionCharts({ charts: { context, compactions, turns, unit } }: { charts: Charts }) {
  const byTurn = { axis: unit === 'turn' ? 'Turn' : 'Request', labels: turns.map(({ label }) => label) };
  return (
    <div class="charts">
      <ChartPanel
        title="Context over time"
        kind="line"
        axis="Time"
        times={context.map(({ at }) => at)}
        series={[{ label: 'Context', values: context.map(({ tokens }) => tokens) }]}
        marks={{ label: 'Compaction', times: compactions }}
        format={compact}
      />
      <ChartPanel
        title={`Cost per ${unit}`}
        kind="bar"
        {...byTurn}
        series={[{ label: 'Cost', values: turns.map(({ costUsd }) => costUsd) }]}
        format={dollars}
      />
      <ChartPanel
        title={`Tokens per ${unit}`}
        kind="bar"
        {...byTurn}
        series={TYPES.map(([type, label]) => ({ label, values: turns.map((turn) => turn[type]) }))}
        format={compact}
      />
      <ChartPanel
        title="Cache reuse"
        kind="line"
        {...byTurn}
        series={[{ label: 'Served from cache', values: turns.map(({ reuse }) => reuse) }]}
        most={1}
        format={percent}
      />
    </div>
  );
}

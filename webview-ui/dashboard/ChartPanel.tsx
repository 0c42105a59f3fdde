import { useEffect, useRef, useState } from 'preact/hooks';
import { moment, UNKNOWN } from '../../src/format';
import type { Plot, PlotData } from './plot';

type ChartProps = PlotData & { title: string; axis: string };

/** A chart, and the same figures as a table for whoever prefers or needs one. */
export function ChartPanel(props: ChartProps) {
  const { title, series, marks } = props;
  const [asTable, setAsTable] = useState(false);
  return (
    <section class="panel chart" aria-label={`${title} chart`}>
      <header>
        <h2>{title}</h2>
        <ul class="legend minor">
          {series.length > 1 &&
            series.map(({ label }, index) => (
              <li key={label}>
                <span class="swatch" style={{ background: `var(--series-${index})` }} /> {label}
              </li>
            ))}
          {marks && marks.times.length > 0 && (
            <li>
              <span class="mark" /> {marks.label}
            </li>
          )}
        </ul>
        <button class="link" onClick={() => setAsTable(!asTable)}>
          {asTable ? 'Show as chart' : 'Show as table'}
        </button>
      </header>
      <div class="plot">{asTable ? <Figures {...props} /> : <Canvas {...props} />}</div>
    </section>
  );
}

function Canvas(props: ChartProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const plot = useRef<Plot>(null);
  useEffect(() => () => plot.current?.destroy(), []);
  // chart.js starts up only after the figures around the chart have been painted.
  useEffect(() => {
    void import('./plot').then(({ Plot }) => {
      if (plot.current) plot.current.show(props);
      else if (canvas.current) plot.current = new Plot(canvas.current, props);
    });
  }, [JSON.stringify(props)]);
  const total = (index: number) => props.series.reduce((sum, { values }) => sum + (values[index] ?? 0), 0);
  const most = Math.max(0, ...(props.labels ?? props.times ?? []).map((_, index) => total(index)));
  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label={`${props.title}, at most ${props.format(most)}. “Show as table” gives every figure.`}
    />
  );
}

function Figures({ title, axis, labels, times = [], series, marks, format }: ChartProps) {
  const rows = (labels ?? times.map(moment)).map((label, index) => ({
    at: times[index] ?? 0,
    cells: [
      label,
      ...series.map(({ values }) => (typeof values[index] === 'number' ? format(values[index]) : UNKNOWN)),
    ],
  }));
  const marked = marks?.times.map((at) => ({ at, cells: [moment(at), marks.label] })) ?? [];
  return (
    <div class="scroller" tabIndex={0} role="group" aria-label={title}>
      <table class="figures-table">
        <thead>
          <tr>
            {[axis, ...series.map(({ label }) => label)].map((header) => (
              <th key={header} scope="col">
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows, ...marked]
            .sort((a, b) => a.at - b.at)
            .map(({ cells }, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}

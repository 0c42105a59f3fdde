import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartConfiguration,
  type Plugin,
} from 'chart.js';
import { clock, DAY, MINUTE, moment } from '../../src/format';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

/** Up to this many, each point of a line gets a dot. */
const MOST_DOTS = 40;

/** Its values stand at `labels`, or else at `times`. Bars are stacked. */
export interface PlotData {
  kind: 'bar' | 'line';
  labels?: string[];
  times?: number[];
  series: { label: string; values: (number | null)[] }[];
  /** Moments to mark with an upright line. */
  marks?: { label: string; times: number[] };
  most?: number;
  format: (value: number) => string;
}

type Kind = PlotData['kind'];
type Points = ({ x: number; y: number | null } | number | null)[];

/** Draws on a canvas in the theme's colours, and again when the theme changes. */
export class Plot {
  private readonly chart: Chart<Kind, Points>;
  private readonly redraw = () => this.show(this.data);
  private readonly editorTheme = new MutationObserver(this.redraw);
  private readonly browserTheme = matchMedia('(prefers-color-scheme: dark)');

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private data: PlotData,
  ) {
    const marks: Plugin<Kind> = { id: 'marks', afterDatasetsDraw: (chart) => this.drawMarks(chart) };
    this.chart = new Chart(canvas, { ...this.configure(), plugins: [marks] });
    this.editorTheme.observe(document.documentElement, { attributeFilter: ['style'] });
    this.editorTheme.observe(document.body, { attributeFilter: ['class'] });
    this.browserTheme.addEventListener('change', this.redraw);
  }

  show(data: PlotData): void {
    this.data = data;
    const { data: datasets, options } = this.configure();
    Object.assign(this.chart, { data: datasets, options }).update();
  }

  destroy(): void {
    this.editorTheme.disconnect();
    this.browserTheme.removeEventListener('change', this.redraw);
    this.chart.destroy();
  }

  /** A canvas knows no variables, so the page works each one out. */
  private colour(name: string): string {
    this.canvas.style.color = `var(--${name})`;
    return getComputedStyle(this.canvas).color;
  }

  private configure(): ChartConfiguration<Kind, Points> {
    const { kind, labels, times, series, marks, most, format } = this.data;
    const stacked = kind === 'bar';
    const [text, rule] = [this.colour('muted'), this.colour('faint')];
    const ticks = {
      color: text,
      font: { family: getComputedStyle(this.canvas).fontFamily, size: 11 },
      maxRotation: 0,
      autoSkipPadding: 24,
    };
    const moments = [...(times ?? []), ...(marks?.times ?? [])];
    const [from, until] = [Math.min(...moments), Math.max(...moments)];
    const x = { stacked, grid: { display: false }, border: { color: rule } };
    const datasets = series.map(({ label, values }, index) => {
      const colour = this.colour(`series-${index}`);
      return {
        label,
        data: times ? values.map((y, point) => ({ x: times[point] ?? 0, y })) : values,
        backgroundColor: colour,
        hoverBackgroundColor: colour,
        borderColor: colour,
        hoverBorderColor: colour,
        borderWidth: stacked ? 0 : 2,
        pointRadius: values.length > MOST_DOTS ? 0 : 2,
        maxBarThickness: 48,
        categoryPercentage: 0.9,
        spanGaps: true,
        clip: false as const,
      };
    });
    return {
      type: kind,
      data: { labels, datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: 'index', intersect: false },
        scales: {
          x: times
            ? {
                ...x,
                type: 'linear',
                min: from,
                max: until,
                ticks: {
                  ...ticks,
                  count: until - from < 4 * MINUTE ? 2 : 5,
                  callback: (time) => (until - from > DAY ? moment : clock)(Number(time)),
                },
              }
            : { ...x, ticks },
          y: {
            stacked,
            min: 0,
            max: most,
            grid: { color: rule, drawTicks: false },
            border: { display: false },
            ticks: {
              ...ticks,
              padding: 6,
              maxTicksLimit: 5,
              callback: (value) => format(Number(value)).replace(/\.00$/, ''),
            },
          },
        },
        plugins: {
          tooltip: {
            filter: ({ parsed }) => series.length === 1 || Boolean(parsed.y),
            callbacks: {
              title: ([item]) => (times && item ? moment(item.parsed.x ?? 0) : item?.label),
              label: ({ dataset, parsed }) => ` ${dataset.label ?? ''}: ${format(parsed.y ?? 0)}`,
            },
          },
        },
      },
    };
  }

  private drawMarks({ ctx, chartArea, scales }: Pick<Chart, 'ctx' | 'chartArea' | 'scales'>): void {
    ctx.save();
    ctx.strokeStyle = this.colour('amber');
    ctx.setLineDash([4, 3]);
    ctx.beginPath();
    for (const time of this.data.marks?.times ?? []) {
      const x = scales.x?.getPixelForValue(time) ?? 0;
      ctx.moveTo(x, chartArea.top);
      ctx.lineTo(x, chartArea.bottom);
    }
    ctx.stroke();
    ctx.restore();
  }
}

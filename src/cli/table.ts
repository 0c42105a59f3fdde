import stringWidth from 'string-width';
import { printable } from '../core/model/text';
import type { Style, Terminal } from './terminal';

const GAP = '  ';

export interface Column<Row> {
  header: string;
  text(row: Row): string;
  style?(row: Row): Style | undefined;
  align?: 'right';
  /** Text may be cut to this width. A column without one is whole or absent. */
  minWidth?: number;
  /** When cutting is not enough, the column with the highest number goes first. One without stays. */
  dropOrder?: number;
}

/** A borderless table, a line a row, that fits the terminal. */
export function renderTable<Row>(terminal: Terminal, columns: readonly Column<Row>[], rows: readonly Row[]): string[] {
  let laid = columns.map((column) => {
    const cells = [column.header, ...rows.map((row) => printable(column.text(row)))];
    const width = cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), 0);
    return { column, cells, width, least: Math.min(width, column.minWidth ?? width) };
  });
  const total = (key: 'width' | 'least') => laid.reduce((sum, one) => sum + one[key] + GAP.length, -GAP.length);

  for (const victim of laid.toSorted((a, b) => (b.column.dropOrder ?? 0) - (a.column.dropOrder ?? 0))) {
    if (victim.column.dropOrder && total('least') > terminal.width) laid = laid.filter((one) => one !== victim);
  }
  while (total('width') > terminal.width) {
    const cuttable = laid.filter(({ width, least }) => width > least);
    const widest = (cuttable.length > 0 ? cuttable : laid).reduce((a, b) => (b.width > a.width ? b : a));
    if (widest.width <= 1) break;
    widest.width -= 1;
  }

  return [null, ...rows].map((row, index) =>
    laid
      .map(({ column, cells, width }) => {
        const text = cut(cells[index] ?? '', width);
        const painted = terminal.paint(text, row === null ? 'dim' : column.style?.(row));
        const padding = ' '.repeat(Math.max(0, width - widthOf(text)));
        return column.align === 'right' ? padding + painted : painted + padding;
      })
      .join(GAP)
      .trimEnd(),
  );
}

/** Measuring by Unicode's rules is slow to start, and nearly all text can do without. */
function widthOf(text: string): number {
  return /^[ -~·—…]*$/.test(text) ? text.length : stringWidth(text);
}

export function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const kept = Array.from(text).slice(0, width - 1);
  while (widthOf(kept.join('')) >= width) kept.pop();
  return `${kept.join('')}…`;
}

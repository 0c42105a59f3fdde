import type { IBuffer, IBufferCell, IBufferLine } from '@xterm/headless';
import type { PromptRules } from '../../api';
import type { PromptState } from './protocol';

const HINT_ROWS = 2;

export interface Box {
  isEmpty: boolean;
  isBusy: boolean;
  /** False in a mode such as a shell's, where Enter would run the text. */
  takesMessage: boolean;
  beforeCursor: string;
  /** Changes whenever the box's content does. */
  shape: string;
}

/** The agent's input box, if the cursor is in it. */
export function readBox(buffer: IBuffer, rules: PromptRules): Box | null {
  const edge = new RegExp(rules.edge, 'u');
  const textAt = (y: number, end?: number) => buffer.getLine(y)?.translateToString(false, 0, end) ?? '';
  const cursor = buffer.baseY + buffer.cursorY;
  let [first, last] = [cursor, cursor];
  while (!edge.test(textAt(first - 1))) if (--first <= 0) return null;
  while (!edge.test(textAt(last + 1))) if (++last >= buffer.length) return null;

  const isScrolled = new RegExp(rules.scrolledEdge, 'u').test(textAt(first - 1));
  const markers = isScrolled ? [' '.repeat(rules.marker.length)] : [rules.marker, ...rules.otherMarkers];
  const marker = markers.find((candidate) => textAt(first).startsWith(candidate));
  const firstRow = buffer.getLine(first);
  if (marker === undefined || !firstRow || buffer.cursorX < marker.length) return null;

  const takesMessage = marker === markers[0];
  const isAtStart = !isScrolled && cursor === first && buffer.cursorX === marker.length;
  const cells = range(first, last).flatMap((y) => inkOf(buffer.getLine(y), marker.length));
  const nearby = [...range(first - 1 - HINT_ROWS, first - 2), ...range(last + 2, last + 1 + HINT_ROWS)];
  const busyHint = new RegExp(rules.busyHint, 'u');
  const isTinted = marker === rules.marker && rules.busyWhenTinted && !firstRow.getCell(0)?.isFgDefault();
  return {
    isEmpty:
      takesMessage && isAtStart && (cells.length === 0 ? first === last && !rules.alwaysHints : isPlaceholder(cells)),
    isBusy: isTinted || nearby.some((y) => y >= buffer.baseY && busyHint.test(textAt(y))),
    takesMessage,
    beforeCursor: range(first, cursor)
      .map((y) => textAt(y, y === cursor ? buffer.cursorX : undefined).slice(marker.length))
      .join(''),
    shape: [buffer.cursorX, ...range(first, last).map((y) => textAt(y))].join('\n'),
  };
}

export function stateOf(box: Box | null): PromptState {
  if (!box) return 'hidden';
  if (!box.isEmpty) return 'draft';
  return box.isBusy ? 'busy' : 'empty';
}

/** A placeholder is dim, but for a first letter that is drawn as the cursor. */
function isPlaceholder(cells: IBufferCell[]): boolean {
  const rest = cells[0]?.isInverse() ? cells.slice(1) : cells;
  return rest.length > 0 && rest.every((cell) => cell.isDim());
}

function inkOf(row: IBufferLine | undefined, from: number): IBufferCell[] {
  return range(from, (row?.length ?? 0) - 1)
    .flatMap((x) => row?.getCell(x) ?? [])
    .filter((cell) => cell.getChars().trim());
}

function range(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

import { Terminal } from '@xterm/headless';
import { oneLine, printable } from '../../core/model/text';
import type { PromptRules } from '../../api';
import { readBox, type Box } from './inputBox';

/** Output is parsed this long after it was passed on, so that parsing never delays an echo. */
const PARSE_DELAY = 25;
const LARGEST_BACKLOG = 4 * 2 ** 20;
const SCROLLBACK = 50;

/** A copy of what the user sees. It never answers the program's queries: the real terminal does. */
export class Screen {
  title: string | null = null;
  private readonly terminal: Terminal;
  private waiting: Uint8Array[] = [];
  private backlog = 0;
  private timer: NodeJS.Timeout | undefined;
  private hasDrawn = false;
  private firstBoxAt = Infinity;

  constructor(
    size: { cols: number; rows: number },
    private readonly rules: PromptRules | null,
    private readonly onParsed: () => void,
  ) {
    this.terminal = new Terminal({ ...size, scrollback: SCROLLBACK, allowProposedApi: true, logLevel: 'off' });
    this.terminal.onTitleChange((title) => (this.title = oneLine(title)));
  }

  get isBehind(): boolean {
    return this.backlog > LARGEST_BACKLOG;
  }

  /** True while the program says that its frame is not complete. */
  get isMidFrame(): boolean {
    return this.terminal.modes.synchronizedOutputMode;
  }

  get drawn(): boolean {
    return (this.hasDrawn ||= this.lastLines(1).length > 0);
  }

  get isWarmingUp(): boolean {
    return performance.now() - this.firstBoxAt < (this.rules?.warmUp ?? 0);
  }

  /** Without bracketed paste, text would arrive as keys, and a key can answer a dialog. */
  get box(): Box | null {
    const { buffer, modes } = this.terminal;
    return this.rules && modes.bracketedPasteMode ? readBox(buffer.active, this.rules) : null;
  }

  feed(bytes: Uint8Array): void {
    this.waiting.push(bytes);
    this.backlog += bytes.length;
    this.timer ??= setTimeout(() => void this.catchUp(), PARSE_DELAY);
  }

  async catchUp(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const bytes = Buffer.concat(this.waiting);
    this.waiting = [];
    await new Promise<void>((resolve) => this.terminal.write(bytes, resolve));
    this.backlog -= bytes.length;
    if (this.firstBoxAt === Infinity && this.box) this.firstBoxAt = performance.now();
    this.onParsed();
  }

  async resize({ cols, rows }: { cols: number; rows: number }): Promise<void> {
    await this.catchUp();
    this.terminal.resize(cols, rows);
  }

  lastLines(count: number): string[] {
    const buffer = this.terminal.buffer.active;
    const lines: string[] = [];
    for (let y = 0; y < buffer.length; y++) {
      const row = buffer.getLine(y);
      lines.push((row?.isWrapped ? (lines.pop() ?? '') : '') + (row?.translateToString(true) ?? ''));
    }
    return lines
      .map((line) => printable(line).trimEnd())
      .filter(Boolean)
      .slice(-count);
  }
}

import { printable } from '../core/model/text';
import type { Environment } from '../core/providers/provider';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34 };
export type Style = keyof typeof STYLES;

/** Results go to stdout and warnings to stderr. */
export class Terminal {
  private readonly colours: boolean;

  constructor(
    readonly out: NodeJS.WriteStream,
    private readonly errors: NodeJS.WriteStream,
    private readonly env: Environment,
  ) {
    this.colours = out.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
  }

  /** Infinite for a pipe, where nothing needs cutting. */
  get width(): number {
    return (this.out.isTTY && this.out.columns) || Number(this.env.COLUMNS) || Infinity;
  }

  /** Makes text safe to print, and styles it where that is wanted. */
  paint(text: string, style?: Style): string {
    return style && this.colours && text ? `\x1b[${STYLES[style]}m${printable(text)}\x1b[0m` : printable(text);
  }

  print(text: string): void {
    this.out.write(`${text}\n`);
  }

  /** JSON leaves the 8-bit control characters as they are, and a terminal would obey them. */
  printJson(value: unknown, indent = 2): void {
    const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    this.print(JSON.stringify(value, null, indent).replace(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escape));
  }

  /** On a terminal, a line that the next one replaces; null clears it. */
  progress(text: string | null): void {
    if (this.errors.isTTY) this.errors.write(`\r\x1b[K${text ?? ''}`);
    else if (text !== null) this.warn(text);
  }

  /** A question, with the cursor left after it. */
  prompt(text: string): void {
    this.errors.write(text);
  }

  warn(text: string): void {
    this.errors.write(`lookout: ${printable(text)}\n`);
  }
}

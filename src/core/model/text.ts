// eslint-disable-next-line no-control-regex -- colour codes start with the escape character
const COLOUR_CODES = /\x1b\[[0-9;]*m/g;
/** Control characters act on a terminal, and direction overrides can disguise a command. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Text that can only ever be shown, with its spacing kept. */
export function printable(text: string): string {
  return text.replace(COLOUR_CODES, '').replace(UNPRINTABLE, ' ');
}

/** Printable text on one line of at most `limit` characters; null when nothing is left. */
export function oneLine(text: string | null | undefined, limit = 200): string | null {
  if (!text) return null;
  const whole = text.trim();
  const head = whole.slice(0, limit * 4);
  const line = printable(head).replace(/\s+/g, ' ').trim();
  if (line.length <= limit && head.length === whole.length) return copyOf(line) || null;
  return copyOf(`${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`);
}

/** V8 keeps a whole text in memory for as long as any slice of it, and joining makes a new one. */
export function copyOf(slice: string): string {
  return ` ${slice}`.slice(1);
}

/** The first line of a Markdown reply that says something, without its markup. */
export function gist(markdown: string): string | null {
  const lines = markdown
    .slice(0, 2000)
    .replace(/```[^]*?(```|$)/g, '')
    .split('\n')
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
  const line = lines.find((candidate) => !/^\s*(#|\|)/.test(candidate)) ?? lines[0];
  return oneLine(
    line
      ?.replace(/^\s*(#+|[-*>]|\d+\.)\s+/, '')
      .replace(/\[([^\]]+)\]\([^)]*\)/g, '$1')
      .replace(/\*\*|`/g, ''),
  );
}

/** A file inside `folder` goes by its relative path. */
export function relativeTo(folder: string | null, path: string): string {
  const isInside = folder !== null && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return isInside ? path.slice(folder.length + 1) : path;
}

/** The same as `printable`, but it keeps its lines and tabs. */
export function printableLines(text: string): string {
  return text
    .replace(COLOUR_CODES, '')
    .replace(/\r\n/g, '\n')
    .replace(UNPRINTABLE, (character) => (character === '\n' || character === '\t' ? character : ' '));
}

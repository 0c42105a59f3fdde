export interface FileLink {
  /** The stretch of the line to underline. */
  start: number;
  length: number;
  /** As printed: it may be relative, start with "~", or name no file at all. */
  path: string;
  line: number | null;
  column: number | null;
}

const LONGEST_LINE = 2000;

/** Where the agent itself says that this is a file. */
const NAMED = [
  /\b(?:Read|Write|Update|Create|Edit|MultiEdit|NotebookEdit)\(((?:[^()]|\([^()]*\))+?)(?: · [^()]*)?\)/dgu,
  /(?:Wrote \d+ lines? to|⎿\s+Read) (\S.*?)(?: \(\d+ lines?\))?\s*$/dgu,
];
/** Elsewhere, a path with spaces can be told from prose only by what stands around it. */
const ENCLOSED = [
  /`([^`]+)`|"([^"]+)"|(?<![\p{L}\p{N}])'([^']+)'/dgu,
  /[([]((?:[A-Za-z]:|~|\.{1,2})?[\\/][^()[\]]+)[)\]]/dgu,
];
/** Brackets belong to a path when they close within one folder's name, as in "app/(shop)/[id]/page.tsx". */
const BARE =
  /(?<![\p{L}\p{N}])((?:[A-Za-z]:(?=[\\/]))?(?:[\p{L}\p{M}\p{N}_.~@+$\\/-]|\([\w.-]+\)(?=[\\/])|\[{1,2}[\w.-]+\]{1,2}(?=[\\/]|\.\w))+)/dgu;
const URL = /\b[a-z][a-z\d+.-]{1,20}:\/\/\S+/giu;

const COLONS = String.raw`:(\d+)(?::(\d+)|[-–]\d+)?`;
const POSITION_INSIDE = new RegExp(`${COLONS}$`, 'u');
const POSITIONS_AFTER = [COLONS, String.raw`\((\d+)(?:, ?(\d+))?\)`, String.raw`#L(\d+)(?:C(\d+))?(?:-L?\d+)?`]
  .concat(String.raw`["'\x60]?,? \(?(?:on |at )?lines? (\d+)(?:, col(?:umn)? (\d+))?`)
  .map((source) => new RegExp(`^${source}`, 'u'));

/** Whatever looks like a file in one line of an agent's output, in order. The caller checks which exist. */
export function findFileLinks(whole: string): FileLink[] {
  const text = whole.slice(0, LONGEST_LINE).replace(URL, (url) => ' '.repeat(url.length));
  const links: FileLink[] = [];
  for (const pattern of [...NAMED, ...ENCLOSED, BARE]) {
    for (const match of text.matchAll(pattern)) {
      const [start, end] = match.indices?.slice(1).find(Boolean) ?? [0, 0];
      const link = linkAt(text, start, end, NAMED.includes(pattern));
      if (link && !links.some((other) => overlap(link, other))) links.push(link);
    }
  }
  return links.sort((a, b) => a.start - b.start);
}

function linkAt(text: string, from: number, to: number, isNamed: boolean): FileLink | null {
  const start = !isNamed && text[from] === '@' ? from + 1 : from;
  const words = text.slice(start, to).replace(/(?<!\.)\.+$/, '');
  const inside = POSITION_INSIDE.exec(words);
  const path = inside ? words.slice(0, inside.index) : words;
  const rest = text.slice(start + path.length);
  const position = POSITIONS_AFTER.map((pattern) => pattern.exec(rest)).find(Boolean);
  if (isNamed ? !path : !looksLikeFile(path)) return null;
  const [suffix = '', line, column] = position ?? [];
  const numberOf = (digits?: string) => Number(digits) || null;
  return { start, length: path.length + suffix.length, path, line: numberOf(line), column: numberOf(column) };
}

function looksLikeFile(path: string): boolean {
  const hasExtension = /\.\p{L}[\p{L}\p{N}]*$/u.test(path) && !/^(e\.g|i\.e)$/i.test(path);
  // With no folder in its first word, it is more likely a command such as "node src/app.js".
  if (/\s/.test(path)) return hasExtension && /^\S*[\\/]/.test(path);
  return hasExtension || /.[\\/][^\\/]*\p{L}[^\\/]*$/u.test(path);
}

function overlap(a: FileLink, b: FileLink): boolean {
  return a.start < b.start + b.length && b.start < a.start + a.length;
}

import { printable } from '../model/text';

const LONGEST_NEEDLE = 1000;
/** Enough to pass over nearly every line that does not match. */
const SIEVE_UNITS = 48;
const CONTEXT = { before: 60, after: 120 };

/** Spellings that people take for one another, besides letter case. */
const ALIKE = [
  ['ss', 'ß'],
  ['i', 'İ', 'ı'],
  ["'", '‘', '’'],
  ['"', '“', '”'],
];
const UNIT = /\s+|ss|[^]/giu;
const MARKUP = /^[*_`~[\]\\]/;
/** An agent may keep a command's name apart from what follows it. */
const COMMAND = /^(\/\S+|!)\s+/;
// No gap may match what a unit does, or a failure takes exponential time. JSON within JSON has its backslashes doubled.
const UNSEEN = /[*_`~[\]]|\\\\|\]\([^)\n]{1,500}\)|\\\\?u001b\[[\d;]{0,20}m/;
const SPACE = [
  /[ \x7f]|\\\\?[nrtbf]/,
  /\xc2[\x80-\xa0]|\xe2\x80[\x80-\x8a\xa8-\xaf]|\xe2\x81[\x9f\xa6-\xa9]|\xe1\x9a\x80|\xe3\x80\x80|\xef\xbb\xbf/,
  /\\\\?u(?:00[0189].|007f|00a0|1680|200[\da]|202[89a-f]|205f|206[6-9]|3000|feff)/,
];
/** In a line's bytes, what may stand between two things that people see side by side: colour, Markdown and space. */
const GAP = { joined: `(?:${UNSEEN.source})*`, spaced: `${anyOf([UNSEEN, ...SPACE].map(({ source }) => source))}*` };
/** Only a key is followed by a bare quote and a colon. */
const NOT_A_KEY = String.raw`(?![\w-]{0,40}" ?:)`;

/** A text to find, in any letter case and spacing. None of it is a pattern. */
export class Needle {
  /** Matches a superset of the JSON lines that show the text, read as Latin-1. It spares parsing the rest. */
  readonly sieve: RegExp;
  private readonly pattern: RegExp;

  constructor(text: string) {
    if (text.length > LONGEST_NEEDLE) throw new Error(`a search is at most ${LONGEST_NEEDLE} characters long`);
    const phrase = printable(text).normalize().trim();
    const units = phrase.match(UNIT);
    if (!units) throw new Error('there is no text to search for');
    const shown = units.map((unit) => (/^\s/.test(unit) ? String.raw`\s+` : anyOf(alikeOf(unit).map(literal))));
    this.pattern = new RegExp(shown.join(''), 'iu');
    this.sieve = new RegExp(sieveOf(phrase.replace(COMMAND, '')) + NOT_A_KEY, 'gi');
  }

  /** The first place where it stands, with a little on each side and all on one line. */
  excerptIn(whole: string): [before: string, found: string, after: string] | null {
    const text = printable(whole).normalize();
    const match = this.pattern.exec(text);
    if (!match) return null;
    const [start, end] = [match.index, match.index + match[0].length];
    const before = (start > CONTEXT.before ? '…' : '') + text.slice(Math.max(0, start - CONTEXT.before), start);
    const after = text.slice(end, end + CONTEXT.after) + (end + CONTEXT.after < text.length ? '…' : '');
    const tidy = (part: string) => part.replace(/\s+/g, ' ').replace(/\p{Cs}/gu, '');
    return [tidy(before).trimStart(), tidy(match[0]), tidy(after).trimEnd()];
  }
}

function sieveOf(phrase: string): string {
  const units = (phrase.match(UNIT) ?? []).slice(0, SIEVE_UNITS);
  let [sieve, gap] = ['', GAP.joined];
  for (const unit of units) {
    if (/^\s/.test(unit)) gap = GAP.spaced;
    else if (!MARKUP.test(unit)) [sieve, gap] = [(sieve && sieve + gap) + bytesOf(unit), GAP.joined];
  }
  return sieve || bytesOf(units[0] ?? '');
}

/** Each way that a JSON writer may have put the unit. The sieve's own flag sees to the case of ASCII. */
function bytesOf(unit: string): string {
  const spellings = alikeOf(unit).flatMap((alike) => (isAscii(alike) ? alike.toLowerCase() : casesOf(alike)));
  const forms = spellings.flatMap((spelling) => {
    if (/^[a-z\d]+$/.test(spelling)) return spelling;
    return [spelling, spelling.normalize('NFD')].flatMap((form) => [
      Buffer.from(JSON.stringify(form).slice(1, -1)).toString('latin1'),
      form.replace(/[^a-z]/gi, (half) => `\\u${half.charCodeAt(0).toString(16).padStart(4, '0')}`),
      ...(form === '/' ? ['\\/'] : []),
    ]);
  });
  // Two alternatives that match the same bytes would make a failure take exponential time.
  const distinct = [...new Set(forms.map((form) => form.toLowerCase()))];
  return anyOf(distinct.map((form) => literal(form).replaceAll(String.raw`\\u`, String.raw`\\\\?u`)));
}

function casesOf(character: string): string[] {
  const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
  if (lower === upper) return [character];
  // Some letters have a third form, such as the final sigma, that neither call gives. All of those lie in this range.
  const others = String.fromCharCode(...Array.from({ length: 0x2200 }, (_, code) => code));
  return [character, lower, upper, ...(others.match(new RegExp(literal(character), 'giu')) ?? [])];
}

function alikeOf(unit: string): string[] {
  return ALIKE.find((group) => group.includes(unit) || group.includes(unit.toLowerCase())) ?? [unit];
}

function isAscii(text: string): boolean {
  return Buffer.byteLength(text) === text.length;
}

function anyOf(patterns: readonly string[]): string {
  return patterns.length === 1 ? patterns.join('') : `(?:${patterns.join('|')})`;
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

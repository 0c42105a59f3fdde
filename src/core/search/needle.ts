import { literal } from '../../format';
import { copyOf, printable } from '../model/text';
import { sieveOf, type Unit } from './sieve';

const LONGEST_NEEDLE = 1000;
/** The fine sieve passes over nearly every line that does not match, but takes some 20 ms to compile. */
const SIEVE_UNITS = { coarse: 10, fine: 32 };
const CONTEXT = { before: 60, after: 120 };

/** Spellings that people take for one another, besides letter case. */
const ALIKE = [
  ['ss', 'sS', 'Ss', 'SS', 'ß', 'ẞ'],
  ['i', 'I', 'İ', 'ı'],
  ["'", '‘', '’'],
  ['"', '“', '”'],
];
/** Space, "ss", or a character with its accents. The vowels and last consonants of Hangul compose as accents do. */
const LETTER = /\s+|[sS]{2}(?!\p{M})|[^][\p{M}\u1160-\u11ff]*/gu;
/** An agent may keep a command's name apart from what follows it. */
const COMMAND = /^(\/\S+|!)\s+/;

/** A text to find, in any letter case and spacing. None of it is a pattern. */
export class Needle {
  /** Each matches a superset of the JSON lines that show the text, read as Latin-1. */
  readonly sieves: { coarse: RegExp; fine: RegExp };
  private readonly pattern: RegExp;

  constructor(text: string) {
    if (text.length > LONGEST_NEEDLE) throw new Error(`a search is at most ${LONGEST_NEEDLE} characters long`);
    const phrase = printable(text).trim();
    if (!phrase) throw new Error('there is no text to search for');
    // Both are made of the same spellings, so neither knows a likeness that the other does not.
    const shown = unitsOf(phrase).map((unit) => (unit ? `(?:${unit.map(literal).join('|')})` : String.raw`\s+`));
    this.pattern = new RegExp(shown.join(''), 'u');
    const units = unitsOf(phrase.replace(COMMAND, ''));
    this.sieves = { coarse: sieveOf(units, SIEVE_UNITS.coarse), fine: sieveOf(units, SIEVE_UNITS.fine) };
  }

  /** The first place where it stands, with a little on each side and all on one line. */
  excerptIn(whole: string): [before: string, found: string, after: string] | null {
    const text = printable(whole);
    const match = this.pattern.exec(text);
    if (!match) return null;
    const [start, end] = [match.index, match.index + match[0].length];
    const before = (start > CONTEXT.before ? '…' : '') + text.slice(Math.max(0, start - CONTEXT.before), start);
    const after = text.slice(end, end + CONTEXT.after) + (end + CONTEXT.after < text.length ? '…' : '');
    const tidy = (part: string) => copyOf(part.replace(/\s+/g, ' ').replace(/\p{Cs}/gu, ''));
    return [tidy(before).trimStart(), tidy(match[0]), tidy(after).trimEnd()];
  }
}

function unitsOf(phrase: string): Unit[] {
  return (phrase.match(LETTER) ?? [])
    .flatMap((letter) => (formsOf(letter).length > 1 || /^(\s|ss)/i.test(letter) ? letter : Array.from(letter)))
    .map((letter) => (/^\s/.test(letter) ? null : spellingsOf(letter)));
}

function spellingsOf(letter: string): string[] {
  const alike = ALIKE.find((group) => group.includes(letter.normalize())) ?? [];
  return [...new Set([...formsOf(letter).flatMap(casesOf), ...alike])];
}

/** As it was typed, composed and decomposed. */
function formsOf(letter: string): string[] {
  return [...new Set([letter, letter.normalize('NFC'), letter.normalize('NFD')])];
}

function casesOf(letter: string): string[] {
  const cases = [letter, letter.toLowerCase(), letter.toUpperCase()];
  if (cases[1] === cases[2] || /^[a-z]/i.test(letter)) return cases;
  // Some letters have a third form, such as the final sigma, that neither call gives. All of those lie in this range.
  const others = String.fromCharCode(...Array.from({ length: 0x2200 }, (_, code) => code));
  return [...cases, ...(others.match(new RegExp(literal(letter), 'giu')) ?? [])];
}

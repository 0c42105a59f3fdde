// Finds, in a transcript's bytes read as Latin-1, every JSON line that may show a text. It spares parsing the rest.
//
// Where it would have to try two readings of the same bytes, or cross a long gap, it lets the line through instead.
// That keeps its time linear, and costs only the parsing of a line that may not match.

import { literal } from '../../format';

/** Each way to write one letter or sign of the text; null for space. */
export type Unit = readonly string[] | null;

const LONGEST_GAP = 32;
/** V8 tests four bytes at a time, and is several times as fast, if it can see that no match is shorter. */
const QUICK_BYTES = 3;
const MARKUP = /^[*_`~[\]\\]$/;
/** What may stand between two things that people see side by side. JSON within JSON has its backslashes doubled. */
const UNSEEN = /[*_`~[\]]|\\\\|\\\\?u001b\[[\d;]{0,20}m/.source;
const SPACE = [
  /[ \x7f]|\\\\?[nrtbf]/,
  /\xc2[\x80-\xa0]|\xe2\x80[\x80-\x8a\xa8-\xaf]|\xe2\x81[\x9f\xa6-\xa9]|\xe1\x9a\x80|\xe3\x80\x80|\xef\xbb\xbf/,
  /\\\\?u(?:00[0189].|007f|00a0|1680|200[\da]|202[89a-f]|205f|206[6-9]|3000|feff)/,
].map(({ source }) => source);
/** The start of a link's address, a heading's mark, a terminal's code other than a colour, and markup that is spelt as an escape. */
const DOUBT = /\]\(..|#{1,6} ..|\\\\?u00(?:1b(?!\[[\d;]{0,20}m)|2[3a]|5[b-f]|60|7e)/.source;
/** Only a key is followed by a bare quote and a colon. */
const NOT_A_KEY = String.raw`(?![\w-]{0,40}" ?:)`;

/** It looks for the first `mostUnits` of the text. */
export function sieveOf(all: readonly Unit[], mostUnits: number): RegExp {
  const units = all.filter((unit) => !MARKUP.test(unit?.[0] ?? ''));
  const first = units.findIndex(Boolean);
  const wanted = first < 0 ? all.slice(0, 1) : units.slice(first, first + mostUnits);
  const source = wanted.reduceRight((rest, unit, index) => {
    if (!unit) return rest;
    const next = wanted.slice(index + 1).find(Boolean);
    const after = !next ? NOT_A_KEY : wanted[index + 1] ? joinedTo(rest) : spacedFrom(rest, next);
    return anyOf([anyOf(unit.map(bytesOf)) + after, ...unit.flatMap(splitsOf)]);
  }, '');
  return new RegExp(source, 'gi');
}

function joinedTo(rest: string): string {
  return across(UNSEEN, [DOUBT, rest]);
}

function spacedFrom(rest: string, next: readonly string[]): string {
  // This may be a line break within JSON within JSON, or a backslash and then the next letter.
  const escapes = next.flatMap((spelling) =>
    /^[nrtbfu]/i.test(spelling) ? String.raw`\\\\` + spelling.charAt(0) : [],
  );
  return across([UNSEEN, ...SPACE].join('|'), [DOUBT, ...escapes, rest]);
}

/** Lazy, so that a doubt is met before any second reading of it. */
function across(piece: string, ends: readonly string[]): string {
  const longGap = `(?:${piece})`.repeat(QUICK_BYTES) + `(?:${piece}){${LONGEST_GAP - QUICK_BYTES}}`;
  return `(?:${piece})*?${anyOf([...ends, longGap])}`;
}

/** Markup may also come in the middle of "ss", or between a letter and its accent. */
function splitsOf(spelling: string): string[] {
  const characters = Array.from(spelling);
  return characters.slice(1).map((next, index) => {
    const head = bytesOf(characters.slice(0, index + 1).join(''));
    return head + anyOf([DOUBT, `(?:${UNSEEN})${joinedTo(`${bytesOf(next)}..`)}`]);
  });
}

/** Each way that a JSON writer may have put it. The sieve's own flag sees to the case of ASCII. */
function bytesOf(spelling: string): string {
  return spelling.replace(/[^a-zA-Z\d]/gu, (character) => {
    const plain = literal(Buffer.from(JSON.stringify(character).slice(1, -1)).toString('latin1'));
    const escaped = character.replace(/[^]/g, (half) => String.raw`\\\\?u` + hexOf(half));
    return anyOf([...(/\p{Cs}/u.test(character) ? [] : [plain]), escaped, ...(character === '/' ? ['\\\\/'] : [])]);
  });
}

function hexOf(half: string): string {
  return half.charCodeAt(0).toString(16).padStart(4, '0');
}

/** Two alternatives that match the same bytes would make a failure take exponential time. */
function anyOf(patterns: readonly string[]): string {
  return `(?:${[...new Set(patterns.map((pattern) => pattern.toLowerCase()))].join('|')})`;
}

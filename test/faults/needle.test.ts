import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';
import * as fc from 'fast-check';
import { printable } from '../../src/core/model/text';
import { Needle } from '../../src/core/search/needle';
import { withoutMarkup } from '../../src/core/search/search';
import { runs, scaled } from '../support/fuzz';
import { asciiOnly } from '../support/lines';

const LETTERS = [
  ...'asSßẞſkK\u212aiIİımnrtuσςΣéÉ\u1f71\u2126한日😀',
  'ss',
  'e\u0301',
  'ệ',
  'ê\u0323',
  '\u1112\u1161\u11ab',
];
const SIGNS = [...'"\'’“\\/*_`~[]()#<.:;\u037e!-0', '**', '\\*', '\\n', '\n## ', '```'];
const SPACES = [...' \n\t\r\v\0\x1b\x7f\x85\xa0\u2003\u2028\u202e\u3000\ufeff', ' '.repeat(100)];
const UNSEEN = ['\x1b[0m', `\x1b[${'1;'.repeat(20)}m`, '*'.repeat(100)];

const piece = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...LETTERS) },
  { weight: 2, arbitrary: fc.constantFrom(...SIGNS) },
  { weight: 2, arbitrary: fc.constantFrom(...SPACES, ...UNSEEN) },
  fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
);
const words = fc.string({ unit: piece, minLength: 1, maxLength: 4 });
const dress = fc.constantFrom(
  (text) => text,
  (text) => `**${text}**`,
  (text) => `\`${text}\``,
  (text) => `[${text}](https://example.com/${'x'.repeat(text.length % 2 ? 600 : 6)})`,
);
const written = fc
  .array(fc.tuple(dress, words), { minLength: 1, maxLength: 5 })
  .map((parts) => parts.map(([dressed, text]) => dressed(text)).join(''));
const WRITERS = [
  (text) => JSON.stringify({ text }),
  (text) => asciiOnly(JSON.stringify({ text })).replaceAll('/', '\\/'),
  (text) => JSON.stringify({ arguments: JSON.stringify({ text }) }),
  (text) => JSON.stringify({ arguments: asciiOnly(JSON.stringify({ text })) }),
];
const RETYPINGS = [
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.normalize('NFC'),
  (text) => text.normalize('NFD'),
];
const asBytes = (line) => Buffer.from(line).toString('latin1');

describe('the search needle', function () {
  this.timeout(scaled(60_000));
  it('finds any words that are copied from a text, and its sieves pass every line whose text it matches', async () => {
    const property = fc.property(
      written,
      fc.boolean(),
      fc.tuple(fc.nat(), fc.integer({ min: 1, max: 14 })),
      fc.option(fc.constantFrom(...RETYPINGS), { freq: 2 }),
      (text, isDrawn, [start, length], retype) => {
        const shown = isDrawn ? withoutMarkup(text) : text;
        const letters = [...new Intl.Segmenter().segment(printable(shown))].map(({ segment }) => segment);
        const copied = letters
          .slice(start % letters.length)
          .slice(0, length)
          .join('');
        fc.pre(copied.trim() !== '');
        const needle = new Needle(retype?.(copied) ?? copied);
        if (!retype) assert.ok(needle.excerptIn(shown), `${copied} is not found`);
        if (!needle.excerptIn(shown)) return;
        for (const write of WRITERS)
          for (const sieve of Object.values(needle.sieves))
            assert.ok(asBytes(write(text)).search(sieve) >= 0, `${copied}: ${write(text)}`);
      },
    );
    await fc.assert(property, runs(1500));
  });

  it('has a sieve that stops lines which only come close', () => {
    const sieve = new Needle('the cart total').sieves.fine;
    for (const text of ['the cart', 'the **cart** tota', 'the\n\n  cart_to', 'the chart total', 'thé cart total'])
      for (const write of WRITERS) assert.equal(asBytes(write(text)).search(sieve), -1, write(text));
  });

  it('has a sieve that reads through colours, since much of a tool’s output has them', () => {
    const passes = (text) => asBytes(JSON.stringify({ text })).search(new Needle('the cart').sieves.coarse) >= 0;
    assert.deepEqual(['test\x1b[32m passed', 'the \x1b[1;31mca\x1b[0mrt'].map(passes), [false, true]);
  });

  it('takes linear time on runs of markup', () => {
    // Each takes milliseconds, and would take hours if it were quadratic. The limit only ends such a run.
    for (const [text, run] of [
      ['a b', '*'],
      ['a b', ' \n'],
      ['n x', '\n'],
      ['nx', '\\n'],
      ['mx', '\x1b[0m'],
      ['(x', ']('],
      ['_ x', '_'],
      [`${'n '.repeat(24)}x`, '\\n'],
      [`${'n n x '.repeat(9)}z`, '\\n\\n\\n\\n x'],
      [`${'(x)'.repeat(15)}z`, '](x)'],
      [`${'ss'.repeat(24)}z`, 's*'],
      [`${'é'.repeat(47)}z`, 'É`'],
    ]) {
      const [needle, shown] = [new Needle(text), `a${run.repeat(2e6 / run.length)}`];
      const lines = [WRITERS[0], WRITERS[2]].map((write) => asBytes(write(shown)));
      const sift = (sieve) => lines.map((line) => line.search(sieve));
      const search = () => [Object.values(needle.sieves).map(sift), needle.excerptIn(shown)];
      assert.equal(runInNewContext('search()', { search }, { timeout: 30_000 })[1], null, text);
    }
  });
});

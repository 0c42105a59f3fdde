import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { findFileLinks } from '../../../src/core/launch/fileLinks';

const CASES = [
  ['● Update(my dir/a b.ts)', ['my dir/a b.ts']],
  ['● Write(Makefile)', ['Makefile']],
  ['● Read(docs/notes (old).md · lines 3-9)', ['docs/notes (old).md']],
  ['  ⎿ \u00a0Wrote 1 line to my dir/a b.ts', ['my dir/a b.ts']],
  ['  ⎿ \u00a0Read my notes/a b.txt (12 lines)', ['my notes/a b.txt']],
  ['The bug is in src/cart.ts:42:7, and in tax.ts:9-12.', ['src/cart.ts', 42, 7], ['tax.ts', 9]],
  ['See README.md.', ['README.md']],
  ['Look at @src/café.ts#L10-20 and ~/.zshrc', ['src/café.ts', 10], ['~/.zshrc']],
  ['src/a.ts(12,5): error TS2322', ['src/a.ts', 12, 5]],
  ['  File "/srv/my app/main.py", line 31, in run', ['/srv/my app/main.py', 31]],
  ['    at total (/srv/my app/cart.js:8:15)', ['/srv/my app/cart.js', 8, 15]],
  ['in `src/a b.ts:3` (see ../lib/util.rs on line 4)', ['src/a b.ts', 3], ['../lib/util.rs', 4]],
  ['● Bash(node scripts/build.js --watch) or `node run.js`', ['scripts/build.js'], ['run.js']],
  ['Edit app/(shop)/[id]/page.tsx:5', ['app/(shop)/[id]/page.tsx', 5]],
  ['C:\\shop\\src\\a.ts:3:1 and .\\b.ts', ['C:\\shop\\src\\a.ts', 3, 1], ['.\\b.ts']],
  ['● Update(C:\\Program Files (x86)\\shop\\a.ts)', ['C:\\Program Files (x86)\\shop\\a.ts']],
  ['Version 2.1.3, e.g. at 12:30, 3/4 done: https://example.com/a.ts:3 and /help'],
];

describe('file links', () => {
  for (const [text, ...links] of CASES)
    it(text, () => {
      assert.deepEqual(
        findFileLinks(text).map(({ path, line, column }) => [path, line, column].filter(Boolean)),
        links,
      );
    });

  it('underline the path with its position', () => {
    const [{ start, length }] = findFileLinks('in (src/a.ts:3:4), then');
    assert.deepEqual([start, length], [4, 'src/a.ts:3:4'.length]);
  });

  it('start with their path and never overlap, in any line', async () => {
    const unit = fc.constantFrom(...'ab.:/\\()[]"`@ 1#L', 'Read(', '.ts');
    const property = fc.property(fc.string({ unit, maxLength: 60, size: 'max' }), (text) => {
      let end = 0;
      for (const { start, length, path } of findFileLinks(text)) {
        assert.ok(path && start >= end && text.startsWith(path, start));
        end = start + length;
      }
      assert.ok(end <= text.length);
    });
    await fc.assert(property, { seed: 6, numRuns: 1000 });
  });
});

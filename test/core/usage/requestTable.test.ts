import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { RequestTable } from '../../../src/core/usage/requestTable';

const sighting = fc.record({
  request: fc.nat(400),
  session: fc.constantFrom('a', 'b', 'c'),
  output: fc.integer({ min: 1, max: 99 }),
  at: fc.integer({ min: 1, max: 2 ** 45 }),
  standing: fc.constantFrom(0, 1, 2),
});

function book(sightings) {
  const table = new RequestTable();
  for (const [session, originAt] of Object.entries({ a: 3, b: 1, c: 2 })) table.dateSession(session, originAt);
  for (const { request, session, ...rest } of sightings) {
    const fixed = {
      id: `msg_${request}`,
      input: request + 1,
      cacheRead: 0,
      cacheWrite5m: 0,
      cacheWrite1h: 0,
      webSearches: 0,
    };
    table.book(
      { ...fixed, model: 'm', attempt: null, tier: null, region: null, branch: null, madeBy: null, ...rest },
      session,
      0,
    );
  }
  return Array.from({ length: table.size }, (_, row) => table.get(row)).sort((a, b) => a.input - b.input);
}

describe('the request table', () => {
  it('holds each request once, at its largest and earliest, whatever the order or the repeats', async () => {
    const property = fc.property(fc.array(sighting, { maxLength: 900, size: 'max' }), (sightings) => {
      const rows = book(sightings);
      assert.deepEqual(book([...sightings.toReversed(), ...sightings]), rows);
      assert.equal(rows.length, new Set(sightings.map(({ request }) => request)).size);
      for (const row of rows) {
        const seen = sightings.filter(({ request }) => request + 1 === row.input);
        const best = seen.toSorted(
          (a, b) => a.standing - b.standing || 'bca'.indexOf(a.session) - 'bca'.indexOf(b.session),
        )[0];
        const expected = [
          Math.max(...seen.map(({ output }) => output)),
          Math.min(...seen.map(({ at }) => at)),
          best.session,
        ];
        assert.deepEqual([row.output, row.at, row.sessionId], expected);
      }
    });
    await fc.assert(property, { seed: 20270103, numRuns: 40 });
  });
});

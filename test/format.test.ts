import assert from 'node:assert/strict';
import { age, compact, dollars, elapsed } from '../src/format';

describe('formatting', () => {
  it('writes dollars', () => {
    assert.deepEqual([null, 0, 0.004, 2.406, 1234.5].map(dollars), ['—', '$0.00', '<$0.01', '$2.41', '$1,234.50']);
  });

  it('writes counts to three digits', () => {
    assert.deepEqual([0, 950, 24_306, 999_600, 1_240_000_000].map(compact), ['0', '950', '24.3k', '1M', '1.24B']);
  });

  it('writes times', () => {
    assert.deepEqual([-5, 59_000, 120_000, 7_200_000, 9e7].map(age), ['now', 'now', '2m', '2h', '1d']);
    assert.deepEqual([-5, 9000, 62_000, 3_720_000].map(elapsed), ['0s', '9s', '1m 02s', '1h 02m']);
  });
});

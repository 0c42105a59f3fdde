import assert from 'node:assert/strict';
import { DEFAULT_CONFIG } from '../../../src/core/config';
import { prices } from '../../../src/core/providers/claude/prices';
import { prices as codexPrices } from '../../../src/core/providers/codex/prices';
import { createPricer } from '../../../src/core/usage/prices';
import { assertDollars, START } from '../../support/lines';

const TYPES = ['input', 'output', 'cacheRead', 'cacheWrite5m', 'cacheWrite1h'];
const NOTHING = {
  ...Object.fromEntries(TYPES.map((type) => [type, 0])),
  at: START,
  tier: null,
  region: null,
  webSearches: 0,
};
const cost = (model, request) => createPricer(prices, DEFAULT_CONFIG)({ ...NOTHING, model, ...request });

/** What Claude Code 2.1.358 charges for a million tokens of each type, and its factor for fast mode. */
const CHARGED = [
  [['opus-5-6', 'opus-5-5'], [4, 20, 0.2, 5, 8], 2],
  [['opus-5', 'opus-4-8'], [5, 25, 0.5, 6.25, 10], 2],
  [['opus-4-7', 'opus-4-6'], [5, 25, 0.5, 6.25, 10], 6],
  [['opus-4-5-20251101'], [5, 25, 0.5, 6.25, 10], 1],
  [['opus-4-1-20250805', 'opus-4-20250514'], [15, 75, 1.5, 18.75, 30], 1],
  [['fable-5-2', 'mythos-5-2'], [8, 40, 0.2, 10, 16], 2],
  [['fable-5-1', 'mythos-5-1'], [10, 50, 0.25, 12.5, 20], 1],
  [['fable-5', 'mythos-5'], [10, 50, 1, 12.5, 20], 1],
  [['sonnet-5-6', 'sonnet-5-5'], [2, 10, 0.1, 2.5, 4], 1],
  [['sonnet-5'], [2, 10, 0.2, 2.5, 4], 1],
  [
    ['sonnet-4-6', 'sonnet-4-5', 'sonnet-4-20250514', '3-7-sonnet-20250219', '3-5-sonnet-20241022'],
    [3, 15, 0.3, 3.75, 6],
    1,
  ],
  [['haiku-4-5-20251001'], [1, 5, 0.1, 1.25, 2], 1],
  [['3-5-haiku-20241022'], [0.8, 4, 0.08, 1, 1.6], 1],
];

describe('Claude prices', () => {
  for (const [models, rates, fast] of CHARGED) {
    it(`match Claude Code for ${models.join(', ')}`, () => {
      for (const model of models) {
        TYPES.forEach((type, index) => assertDollars(cost(`claude-${model}`, { [type]: 1e6 }), rates[index]));
        assertDollars(cost(`claude-${model}`, { output: 1e6, tier: 'fast' }), rates[1] * fast);
      }
    });
  }

  it('apply a long-prompt rate to the whole request, from one token over', () => {
    assertDollars(cost('claude-haiku-5-5', { input: 50_000, cacheRead: 50_000, output: 1e6 }), 0.005 + 0.0005 + 0.5);
    assertDollars(
      cost('claude-haiku-5-5', { input: 50_000, cacheRead: 50_001, output: 1e6 }),
      0.025 + 0.00250005 + 2.5,
    );
  });

  it('use the rate of the request’s own date', () => {
    assertDollars(cost('claude-opus-4-6', { input: 1e6, at: Date.parse('2026-03-01') }), 10);
    assertDollars(cost('claude-opus-4-6', { input: 1e6, at: Date.parse('2026-04-01') }), 5);
  });

  it('add a tenth for US-only inference, and a cent for each search', () => {
    assertDollars(cost('claude-opus-5-6', { input: 1e6, region: 'us', webSearches: 3 }), 4.43);
  });

  it('see through cloud prefixes, dates and window hints', () => {
    const ids = [
      'us.anthropic.claude-sonnet-4-5-20250929-v1:0',
      'global.anthropic.claude-sonnet-4-6-v1',
      'anthropic.claude-3-5-sonnet-20241022-v2:0',
      'arn:aws:bedrock:us-east-1:123456789012:inference-profile/eu.anthropic.claude-sonnet-4-20250514-v1:0',
      'claude-sonnet-4-5@20250929',
      'claude-3-5-sonnet-v2@20241022',
      'claude-sonnet-4-5-20250929[1m]',
      'anthropic/claude-sonnet-4.5',
    ];
    for (const id of ids) assertDollars(cost(id, { input: 1e6 }), 3);
  });

  it('never pass one version off as another', () => {
    const profile = 'arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3';
    for (const id of [
      'claude-opus-5-1',
      'claude-opus-4-10',
      'claude-opus-4-6-1',
      'claude-haiku-5',
      'constructor',
      profile,
    ]) {
      assert.equal(cost(id, { input: 1e6 }), null, id);
    }
  });
});

describe('Codex’s service tiers', () => {
  const outputCost = (model, tier, day, config = DEFAULT_CONFIG) =>
    createPricer(codexPrices, config)({ ...NOTHING, model, tier, at: Date.parse(day), output: 1e6 });

  it('cost what was published for that model on that day', () => {
    for (const [model, tier, day, dollars] of [
      ['gpt-6.2-sol', null, '2027-01-02', 10],
      ['gpt-6.2-sol', 'priority', '2027-01-02', 20],
      ['gpt-6.2-sol', 'flex', '2027-01-02', 5],
      ['gpt-6.2-sol', 'ultrafast', '2027-02-28', 30],
      ['gpt-6.2-sol', 'ultrafast', '2027-03-01', 60],
      ['gpt-6.2-sol', 'constructor', '2027-01-02', 10],
      ['gpt-5.5', 'priority', '2026-06-01', 75],
      ['gpt-5.6-sol', 'priority', '2026-11-30', 40],
      ['gpt-5.6-sol', 'priority', '2026-12-01', 60],
      ['o3', 'priority', '2027-01-02', 14],
    ]) {
      assertDollars(outputCost(model, tier, day), dollars);
    }
  });

  it('multiply a user’s own rates too', () => {
    const config = { aliases: {}, prices: { 'gpt-5.5': { ...NOTHING, output: 4 } } };
    assertDollars(outputCost('gpt-5.5', 'priority', '2027-01-02', config), 10);
  });
});

import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { FieldReader } from '../../../src/core/io/fieldReader';
import { parseObject } from '../../../src/core/model/json';
import { claude } from '../../../src/core/providers/claude';
import { runs } from '../../support/fuzz';
import { reply, tokens } from '../../support/lines';

const FILE = { format: 'lines', role: 'transcript', sessionId: 's', thread: null };
const quoted = reply('quoted', tokens(777, 777));
const text = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 30 }),
  fc.constantFrom('', 'a"b\\', '}', '"},"type":"user"}', JSON.stringify(quoted)),
);
const often = (usual, odd) => fc.oneof({ weight: 12, arbitrary: usual }, odd);
const count = often(fc.oneof(fc.nat(20), fc.nat(2e9)), fc.constantFrom(null, -1, 1.5, 1e21, '12', [], {}));
const name = (...usual) => often(fc.constantFrom(...usual), fc.oneof(text, fc.constantFrom(null, 7, true, {})));
const timestamp = often(
  fc
    .oneof(fc.integer({ min: 0, max: 1e7 }), fc.integer({ min: 0, max: 1e11 }))
    .map((ms) => new Date(1.79e12 + ms).toISOString()),
  fc.constantFrom(
    '2026-09-21T14:61:00.000Z',
    '2026-02-30T14:00:00.000Z',
    '2026-09-21T24:00:00.000Z',
    '2026-09-21T14:13:20+02:00',
    1.79e12,
    null,
  ),
);
const counts = {
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
};
const usage = fc.record(
  {
    ...counts,
    cache_creation: often(
      fc.record({ ephemeral_5m_input_tokens: count, ephemeral_1h_input_tokens: count }),
      fc.constant(null),
    ),
    server_tool_use: fc.record({ web_search_requests: count }),
    speed: name('fast', 'standard'),
    inference_geo: name('us', ''),
    iterations: fc.array(fc.record({ type: name('message', 'advisor_message'), model: name('advisor'), ...counts }), {
      maxLength: 2,
    }),
  },
  { requiredKeys: ['output_tokens'] },
);
const content = fc.array(
  fc.oneof(
    fc.record({ type: fc.constant('text'), text }),
    fc.record({ input: fc.oneof(fc.constant(quoted), fc.jsonValue({ maxDepth: 2 })) }),
  ),
  { maxLength: 2 },
);
const record = fc.record(
  {
    type: name('assistant', 'assistant', 'assistant', 'user', 'progress'),
    message: fc.record({
      id: name('m1', 'm2', 'msg_01é'),
      model: name('opus', '<synthetic>', 'sonnet'),
      content,
      usage: often(usage, fc.constant(null)),
    }),
    toolUseResult: fc.constant(quoted),
    uuid: name('u1', 'u2'),
    requestId: name('r1', 'r2'),
    timestamp,
    sessionId: name('s', 'other'),
    isSidechain: fc.boolean(),
    gitBranch: name('main', 'HEAD', 'fix/日本'),
    requestSessionId: name('parent'),
    forkedFrom: fc.record({ sessionId: name('parent', 's') }),
  },
  { requiredKeys: ['type', 'message', 'timestamp'] },
);

/** JSON as other tools might write it: keys in any order, with spaces, or spelt with escapes. */
function write(value, style) {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const gap = style.spaced ? ' ' : '';
  if (Array.isArray(value)) return `[${value.map((item) => write(item, style)).join(`,${gap}`)}]`;
  const rank = (key) => Math.sin(style.order * (key.length + 31 * (key.charCodeAt(1) || 1)));
  const keys = Object.keys(value).sort((a, b) => rank(a) - rank(b));
  const spell = (key) => (style.escaped && key === 'usage' ? '"\\u0075sage"' : JSON.stringify(key));
  return `{${keys.map((key) => `${spell(key)}:${gap}${write(value[key], style)}`).join(`,${gap}`)}}`;
}

const rarely = often(fc.constant(false), fc.constant(true));
const whole = fc
  .tuple(record, fc.record({ order: fc.nat(4), spaced: rarely, escaped: rarely }))
  .map(([value, style]) => Buffer.from(write(value, style)));
const line = fc.oneof(
  { weight: 3, arbitrary: whole },
  fc.tuple(whole, fc.nat(), whole).map(([torn, at, next]) => Buffer.concat([torn.subarray(0, at % torn.length), next])),
  fc.tuple(whole, fc.nat()).map(([torn, at]) => torn.subarray(0, 1 + (at % torn.length))),
  fc
    .tuple(whole, fc.nat(), fc.constantFrom(...Buffer.from('"\\{}[],:0e.-\0\t\xff', 'latin1')))
    .map(([bytes, at, byte]) => Buffer.from(bytes).fill(byte, at % bytes.length, (at % bytes.length) + 1)),
);

describe('the byte reader', () => {
  it('finds the same requests as JSON.parse and the decoder, whatever was done to a line', async () => {
    let [found, total] = [[], 0];
    function newReader() {
      const reader = claude.createUsageReader({ request: (one) => found.push(one), wantsLocation: false, titled() {} });
      reader.begin(FILE);
      return reader;
    }
    // A reader learns from the lines that it has seen, so a new one takes other ways than an old one.
    const seasoned = newReader();
    const property = fc.property(
      fc.array(line, { minLength: 20, maxLength: 40 }),
      fc.constantFrom('\n', '\r\n', ''),
      (lines, lineEnd) => {
        for (const reader of [newReader(), seasoned]) {
          for (const bytes of lines.flatMap((one) => [one, one])) {
            found = [];
            reader.read(Buffer.concat([Buffer.from('}\n'), bytes, Buffer.from(lineEnd)]), 2, 2 + bytes.length);
            const parsed = parseObject(bytes.toString());
            assert.deepEqual(found, parsed ? claude.createDecoder(FILE)(parsed).requests : [], bytes.toString());
            total += found.length;
          }
        }
      },
    );
    await fc.assert(property, { ...runs(150), endOnFailure: true });
    assert.ok(total > 2000, `only ${total} requests were compared`);
  });

  it('gives no value from an earlier line, and passes on a line that has a field twice', () => {
    const reader = new FieldReader('type', ['assistant']);
    const message = reader.field('message');
    const id = reader.field('id', message);
    const read = (json) => [reader.read(Buffer.from(json), 0, json.length), reader.value(id)];
    for (let n = 0; n < 100; n++) {
      assert.deepEqual(read(`{"message":{"id":"m${n}"},"type":"assistant"}`), ['read', `m${n}`]);
      assert.deepEqual(read('{"message":{},"type":"assistant"}'), ['read', undefined]);
      assert.deepEqual(read('{"message":null,"type":"assistant"}'), ['read', undefined]);
      assert.equal(read(`{"message":{"id":"m${n}"},"message":{},"type":"assistant"}`)[0], 'unusual');
      assert.equal(read(`{"message":{"id":"m${n}","id":"b"},"type":"assistant"}`)[0], 'unusual');
      assert.equal(read(`{"message":{"id":"m${n}"},"type":"assistant","type":"user"}`)[0], 'unusual');
      assert.equal(read(`{"message":{"id":"m${n}"},"type":"assistant"}{}`)[0], 'unusual');
    }
  });

  it('needs no JSON.parse for a usual line, and stops early in one that is no reply', () => {
    const reader = new FieldReader('type', ['assistant']);
    const id = reader.field('id', reader.field('message'));
    const read = (json) => reader.read(Buffer.from(json), 0, Buffer.byteLength(json));
    assert.deepEqual([read(JSON.stringify(quoted)), reader.value(id)], ['read', 'quoted']);
    assert.equal(read('{"type":"user","message": never looked at}'), 'stopped');
    assert.equal(read(`{"deep":${'['.repeat(100_000)}${']'.repeat(100_000)}}`), 'unusual');
  });
});

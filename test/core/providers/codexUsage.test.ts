import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as fc from 'fast-check';
import { unpack } from '../../../src/core/io/compressed';
import { parseObject } from '../../../src/core/model/json';
import { codex } from '../../../src/core/providers/codex';
import { lookout } from '../../support/cli';
import { writeCodexHistory } from '../../support/codexHistory';
import { assertDollars } from '../../support/lines';
import { RECORDINGS, Rollout, usageOf, used, useRecording } from '../../support/rollout';
import { sumUsage, useSandbox } from '../../support/sandbox';

describe('Codex’s usage', () => {
  let sandbox;
  useSandbox((made) => (sandbox = made));
  const start = (options) => new Rollout(sandbox.codexRoot, options);
  const report = (...args) => lookout(sandbox, ['usage', '--json', ...args]).json();

  /** The history's reader and the cards' decoder must both find exactly these. */
  function assertCounts(usages) {
    assert.deepEqual(report().total.usage, usageOf(usages));
    assert.deepEqual(sumUsage(sandbox.read().sessions), usageOf(usages));
  }

  for (const name of readdirSync(RECORDINGS)) {
    it(`is what the API served, model by model, in the recording "${name}"`, () => {
      useRecording(sandbox, name);
      const served = JSON.parse(readFileSync(join(RECORDINGS, name, 'expected.json'), 'utf8'));
      const { rows } = report('--by', 'model');
      for (const { key, usage } of rows)
        assert.deepEqual(usage, usageOf(served.filter(({ model }) => model === key).map(({ usage }) => usage)), key);
      const { sessions, roots } = sandbox.read();
      for (const spenders of [rows, sessions])
        assert.deepEqual(sumUsage(spenders), usageOf(served.map(({ usage }) => usage)));
      assert.deepEqual([roots.length, roots[0].problems, roots[0].skippedLines], [1, [], []]);
    });
  }

  it('is exact on a generated history, on the first run and from the ledger', () => {
    const { total } = writeCodexHistory(sandbox.codexRoot, { seed: 7, megabytes: 25 });
    assert.deepEqual([report().total.usage, report().total.usage], [total, total]);
    assert.deepEqual(sumUsage(sandbox.read().sessions), total);
  });

  it('skips a token count whose total has not moved', () => {
    const thread = start({ old: true }).prompt('One').answer('1', used(100, 5)).count().prompt('Two').count();
    assertCounts(thread.answer('2', used(100, 5)).served);
  });

  for (const old of [true, false]) {
    it(`takes a fork’s replayed history as a baseline, though it has new times (${old ? 'counts' : 'records'})`, () => {
      const parent = start({ old }).prompt('One').answer('1', used(100, 5)).prompt('Two').answer('2', used(200, 6));
      const fork = parent.fork().replay(parent);
      fork.last = parent.last;
      fork.prompt('Other').count().answer('3', used(300, 7));
      assertCounts([...parent.served, ...fork.served]);
      const shown = sandbox.stateOf(fork);
      assert.deepEqual([shown.title, shown.usage], ['Other', usageOf(fork.served)]);
    });
  }

  it('finds a replay in a version whose turns have no ids', () => {
    const withoutIds = (rollout) => Object.assign(rollout, { newId: () => undefined });
    const parent = withoutIds(start({ old: true }))
      .prompt('One')
      .answer('1', used(100, 5));
    const fork = withoutIds(parent.fork()).replay(parent).prompt('Other').answer('2', used(300, 7));
    assertCounts([...parent.served, ...fork.served]);
  });

  it('rolls up a child that names its parent only in its source, whether it replays old times or nothing', () => {
    const parent = start({ old: true }).prompt('One').answer('1', used(100, 5));
    const replays = parent.spawn('a').replay(parent, { keepsTimes: true, withMeta: false });
    replays.prompt('A').answer('a', used(30, 1));
    const fresh = parent.spawn('b').prompt('B').answer('b', used(40, 2));
    const grandchild = fresh.spawn('c').prompt('C').answer('c', used(50, 3));
    assertCounts([parent, replays, fresh, grandchild].flatMap(({ served }) => served));
    assert.deepEqual(
      report('--by', 'session').rows.map(({ key }) => key),
      [parent.id],
    );
    assert.deepEqual(
      sandbox.stateOf(parent).subagents.map(({ description, parentId }) => [description, parentId]),
      [
        ['a', null],
        ['b', null],
        ['c', fresh.id],
      ],
    );
  });

  it('drops the prefix that siblings share, and keeps their equal work', () => {
    const parent = start({ old: true }).prompt('One').answer('1', used(100, 5));
    const { at } = parent;
    const twins = [1, 2, 3].map(() =>
      parent
        .spawn('twin', { at: at + 500 })
        .replay(parent)
        .prompt('Go')
        .answer('ok', used(70, 7)),
    );
    assertCounts([parent, ...twins].flatMap(({ served }) => served));
  });

  it('does not count the total that a fork inherits by reference', () => {
    for (const old of [true, false]) {
      const parent = start({ old }).prompt('One').answer('1', used(100, 5));
      const inherit = () =>
        Object.assign(parent.fork({ meta: { history_base: { thread_id: parent.id } } }), {
          total: parent.total,
          last: parent.last,
        });
      inherit().prompt('Interrupted').count().prompt('Again').answer('2', used(200, 6));
      inherit().prompt('Straight on').answer('3', used(300, 7));
    }
    assertCounts([1, 2].flatMap(() => [used(100, 5), used(200, 6), used(300, 7)]));
  });

  it('counts a thread that versions with and without records have both written to', () => {
    const thread = start({ old: true }).prompt('One').answer('1', used(100, 5));
    Object.assign(thread, { old: false }).prompt('Two').answer('2', used(200, 6));
    Object.assign(thread, { old: true }).prompt('Three').answer('3', used(300, 7));
    assertCounts(thread.served);
  });

  it('charges cached tokens, cache writes and reasoning once', () => {
    start()
      .prompt('Go')
      .answer('ok', used(100_000, 1000, { cached: 60_000, written: 10_000, reasoning: 400 }));
    const { usage, costUsd } = report().total;
    assert.deepEqual([usage.input, usage.cacheRead, usage.cacheWrite5m, usage.output], [30_000, 60_000, 10_000, 1000]);
    assertDollars(costUsd, (30_000 * 8 + 60_000 * 0.4 + 10_000 * 10 + 1000 * 40) / 1e6);
  });

  it('picks the long-context rate for each request', () => {
    start({ model: 'gpt-6.2-sol' })
      .prompt('Go')
      .answer('ok', used(272_000, 1000))
      .prompt('On')
      .answer('ok', used(272_001, 1000));
    assertDollars(report().total.costUsd, (272_000 * 2 + 1000 * 10 + 272_001 * 4 + 1000 * 15) / 1e6);
  });

  it('prices each service tier', () => {
    useRecording(sandbox, 'service-tier');
    const standard = (15_000 * 2 + 5000 * 0.2 + 300 * 10) / 1e6;
    const costs = report('--by', 'session')
      .rows.map(({ costUsd }) => costUsd)
      .sort();
    [0.5, 2, 2].forEach((factor, index) => assertDollars(costs[index], standard * factor));
  });

  it('leaves an unknown model unpriced, and never takes it for a known one', () => {
    for (const model of ['gpt-6.4-astra', 'gpt-5.2-codex', 'gpt-5.3-codex-spark'])
      start({ model }).prompt('Go').answer('ok');
    assert.deepEqual(report().unpricedModels, ['gpt-5.3-codex-spark', 'gpt-6.4-astra']);
  });

  it('counts an archived thread, and once if it is in both places', () => {
    const thread = start({ old: true }).prompt('One').answer('1', used(100, 5));
    const archived = join(sandbox.folder('.codex', 'archived_sessions'), basename(thread.path));
    renameSync(thread.path, archived);
    assertCounts(thread.served);
    assert.equal(sandbox.stateOf(thread).archived, true);
    cpSync(archived, thread.path);
    assertCounts(thread.served);
  });

  it('counts a compressed rollout once, also beside its plain twin', () => {
    const [packed] = useRecording(sandbox, 'compressed');
    const before = report().total.usage;
    const plain = Buffer.concat([...unpack(readFileSync(packed))]);
    writeFileSync(packed.replace('.zst', ''), plain);
    assert.deepEqual([report().total.usage, sumUsage(sandbox.read().sessions)], [before, before]);
    assert.equal(before.requests, 3);
  });

  it('names a damaged compressed rollout, and reads the rest of it and all others', () => {
    const [packed] = useRecording(sandbox, 'compressed');
    const bytes = readFileSync(packed);
    const junk = packed.replace('01a2d785', '01a2d700');
    writeFileSync(junk, 'This is not Zstandard at all.');
    writeFileSync(packed, Buffer.concat([bytes, bytes.subarray(0, 1500)]));
    for (const command of ['usage', 'usage', 'sessions']) {
      const { status, stderr } = lookout(sandbox, [command, ...(command === 'sessions' ? ['--all'] : [])]);
      assert.equal(status, 0);
      for (const path of [junk, packed]) assert.ok(stderr.includes(`${path}: its compressed data is damaged`), stderr);
    }
    assert.deepEqual([report().total.usage.requests, sumUsage(sandbox.read().sessions).requests], [3, 3]);
  });

  it('skips and counts the lines that it does not know', () => {
    const thread = start().prompt('Go').write('novelty', {}).event('fireworks', {});
    appendFileSync(thread.path, '{"timestamp":"2027-01-02T17:42:14.738Z","type":"token_usage_rec\n[]\n');
    assertCounts(thread.answer('ok').served);
    assert.deepEqual(
      sandbox.read().roots[0].skippedLines.map(({ reason, count }) => [reason, count]),
      [
        ['unknown type "novelty"', 1],
        ['unknown type "event_msg/fireworks"', 1],
        ['not a JSON object', 2],
      ],
    );
  });

  it('gives the same for a rollout with a byte order mark, CRLF, spaces and no last newline', () => {
    const paths = useRecording(sandbox, 'subagent');
    const clean = report('--by', 'session');
    for (const path of paths) {
      const lines = readFileSync(path, 'utf8').trim().split('\n');
      const spaced = lines.map((line) => JSON.stringify(JSON.parse(line), null, 1).replace(/\n */g, ' '));
      writeFileSync(path, `\ufeff${spaced.join('\r\n')}`);
    }
    assert.deepEqual(
      lookout(sandbox, ['usage', '--json', '--by', 'session'], { LOOKOUT_HOME: sandbox.folder('other') }).json(),
      clean,
    );
  });

  it('reads on in a large rollout with the model, tier and total that it had reached', () => {
    const thread = start({ old: true }).prompt('Go');
    thread.event('thread_settings_applied', { thread_settings: { service_tier: 'flex' } });
    thread.say('x'.repeat(3e6)).record(used(1000, 0)).count();
    report();
    thread.count().answer('ok', used(2000, 0));
    const { usage, costUsd } = report().total;
    assert.deepEqual(usage, usageOf(thread.served));
    assertDollars(costUsd, (3000 * 8 * 0.5) / 1e6);
  });

  it('takes titles from the index, also when only that has changed, and never opens the credentials', () => {
    const thread = start().prompt('Go').answer('ok');
    mkdirSync(join(sandbox.codexRoot, 'auth.json'));
    const titleAfter = (thread_name) => {
      appendFileSync(
        join(sandbox.codexRoot, 'session_index.jsonl'),
        `${JSON.stringify({ id: thread.id, thread_name })}\n`,
      );
      return report('--by', 'session').rows[0].title;
    };
    assert.deepEqual([titleAfter('First'), titleAfter('Second\x1b[31m')], ['First', 'Second']);
    assert.deepEqual([codex.place(['auth.json'], false), sandbox.read().roots[0].problems], [null, []]);
  });

  it('is the same by the byte reader as by JSON.parse, however lines are ordered, spelt or torn', async () => {
    const lines = ['states', 'resume-models'].flatMap((name) =>
      useRecording(sandbox, name).flatMap((path) => readFileSync(path, 'utf8').trim().split('\n')),
    );
    const reversed = (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    const spelt = fc
      .tuple(fc.constantFrom(...lines), fc.nat(9), fc.nat(900), fc.constantFrom(...lines))
      .map(
        ([line, how, cut, next]) =>
          [
            JSON.stringify(JSON.parse(line), reversed),
            line.replaceAll('":', '": '),
            line.slice(0, cut) + next,
            line.replace(/"ordinal":\d+,/, ''),
            line.replace(/"thread_id":"[^"]+",/, ''),
          ][how] ?? line,
      );
    const opening = fc.constantFrom(
      [],
      ...[
        { forked_from_id: 'p' },
        { history_base: {} },
        { parent_thread_id: 'p', subagent_history_start_ordinal: 30 },
      ].map((payload) => [JSON.stringify({ type: 'session_meta', payload })]),
    );
    const file = { format: 'lines', role: 'rollout', sessionId: '01a2d780-ca37-7650-bbaf-e9523deb40e5', thread: null };
    await fc.assert(
      fc.property(opening, fc.array(spelt, { minLength: 20, maxLength: 60 }), (first, rest) => {
        const texts = [...first, ...rest];
        const [found, decode] = [[], codex.createDecoder(file)];
        const reader = codex.createUsageReader({ wantsLocation: false, request: (request) => found.push(request) });
        reader.begin(file);
        for (const bytes of texts.map((text) => Buffer.from(text))) reader.read(bytes, 0, bytes.length);
        const parsed = texts.flatMap((text) => parseObject(text) ?? []);
        assert.deepEqual(
          found,
          parsed.flatMap((line) => decode(line).requests),
        );
      }),
      { seed: 20270103, numRuns: 900 },
    );
  });
});

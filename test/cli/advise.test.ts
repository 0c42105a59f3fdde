import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAY, HOUR, MINUTE } from '../../src/format';
import { writeOptions } from '../../src/hooks/edit/options';
import { lookout } from '../support/cli';
import { Conversation } from '../support/conversation';
import { assertDollars, assertHas } from '../support/lines';
import { useSandbox } from '../support/sandbox';

describe('lookout advise and show', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const wasteful = (id, startedAgo = HOUR) =>
    new Conversation(sandbox.session({ id }), { fresh: 100_000, startedAgo })
      .answer()
      .pause(10 * MINUTE)
      .loseCache()
      .work(5);
  const configPath = () => join(sandbox.folder('.lookout'), 'config.json');

  it('prints one session’s grade, evidence, dollars and prompt', () => {
    wasteful('abc').session.note({ type: 'api-request-route', credential: 'login' });
    assert.match(
      lookout(sandbox, ['advise', 'ab']).stdout,
      /Grade B[^]*warning {2}Cache rebuilt after a break {2}\$0\.48\n {2}A pause of 10 min[^]*Prompt: .*\/compact[^]*API-equivalent/,
    );
    assertHas(lookout(sandbox, ['advise', 'ab', '--json']).json(), {
      grade: 'B',
      findings: [{ rule: 'cache-expired', severity: 'warning' }],
    });
  });

  it('adds up by rule what was wasted in the recent days', () => {
    for (const id of ['a', 'b']) wasteful(id);
    wasteful('old', 40 * DAY);
    Object.assign(wasteful('resumed', 40 * DAY).session, { ago: 0 })
      .compact('manual', 1, 1)
      .answer('Done.');
    const advice = lookout(sandbox, ['advise', '--json']).json();
    assertHas(advice, { grade: 'B', sessions: 3, findings: [{ rule: 'cache-expired', count: 2 }] });
    assertDollars(advice.findings[0].avoidableUsd, 0.96);
    assert.match(
      lookout(sandbox, ['advise', '--days', '50']).stdout,
      /4 sessions in the last 50 days\n.*\$1\.92 avoidable/,
    );
    assertHas(lookout(sandbox, ['advise', '--days', 'week']), { status: 2, stdout: '' });
  });

  it('names the setting whose value is out of range', () => {
    writeFileSync(configPath(), '{ "advisor": { "thresholds": { "cacheReusePercent": 250 } } }');
    const { status, stderr } = lookout(sandbox, ['advise']);
    assert.equal(status, 1);
    assert.match(stderr, /lookout\.advisor\.thresholds\.cacheReusePercent\) must be a number from 0 to 100/);
    writeFileSync(configPath(), '{ "advisor": { "thresholds": { "compaction": 3 } } }');
    assert.match(lookout(sandbox, ['advise']).stderr, /advisor\.thresholds has "compaction", which is none of/);
  });

  it('sees what the editor wrote through, beside the user’s own lines', async () => {
    wasteful('abc');
    const own = '\ufeff{\r\n  // Ours.\r\n  "aliases": { "a": "b" },\r\n}\r\n';
    writeFileSync(configPath(), own);
    const write = (value) =>
      writeOptions(join(sandbox.home, '.lookout'), new Map([['advisor.thresholds.cacheRewriteTokens', value]]));
    const findings = () => lookout(sandbox, ['advise', 'abc', '--json']).json().findings.length;
    await write(200_000);
    assert.equal(findings(), 0);
    await write(undefined);
    assert.equal(findings(), 1);
    assert.match(readFileSync(configPath(), 'utf8'), /^\ufeff\{\r\n {2}\/\/ Ours\.\r\n {2}"aliases": \{\s+"a": "b"/);
    writeFileSync(configPath(), '{ "prices": ');
    await assert.rejects(write(5), /line 1 is not valid JSON/);
    assert.equal(readFileSync(configPath(), 'utf8'), '{ "prices": ');
  });

  it('shows where the tokens, the dollars and the edits went', () => {
    const talk = new Conversation(sandbox.session({ id: 'abc' }), { write: 'cacheWrite1h', startedAgo: 10 * MINUTE });
    const structuredPatch = [{ lines: [' a', '-b', '+c', '+d', '+e'] }];
    talk
      .read('/work/shop/a.ts')
      .edit('/work/shop/a.ts', { details: { structuredPatch } })
      .edit('/work/shop/b.ts', { fails: true });
    const agent = talk.spawn('Check the rates', { fresh: 10_000 });
    agent.session.model = 'claude-sonnet-5-6';
    agent.call('Write', { file_path: '/work/shop/c.ts', content: 'x\ny\n' }).answer();
    talk.session.note({ type: 'cost-state', totalCostUSD: 1 });

    const shown = lookout(sandbox, ['show', 'abc', '--json']).json();
    assertHas(shown, {
      lastStopReason: 'tool_use',
      cache: { lifetimeMinutes: 60, tokens: 23_000 },
      agents: [
        { id: null, calls: 4 },
        { prompt: 'Check the rates', calls: 1 },
      ],
      byModel: [{ model: 'claude-opus-5-6' }, { model: 'claude-sonnet-5-6' }],
      files: [
        { path: '/work/shop/c.ts', edits: 1, added: 2, removed: 0 },
        { path: '/work/shop/a.ts', reads: 1, edits: 1, added: 3, removed: 1 },
      ],
    });
    assert.ok(
      Math.abs(
        Date.parse(shown.cache.expiresAt) - Date.parse(shown.calls.find(({ tool }) => tool === 'Agent').at) - HOUR,
      ) < 1,
    );
    assertDollars(shown.cache.missUsd, 23_000 * (8e-6 - 0.2e-6));
    assertDollars(shown.costByType.cacheWrite1h, 23_000 * 8e-6);
    assertDollars(shown.cacheSavedUsd, 63_000 * 3.8e-6 - 23_000 * 4e-6 + 10_000 * 1.9e-6 - 11_000 * 0.5e-6);
    for (const parts of [
      Object.values(shown.costByType),
      ...[shown.agents, shown.byModel].map((rows) => rows.map((row) => row.costUsd)),
    ]) {
      assertDollars(
        parts.reduce((sum, usd) => sum + usd),
        shown.costUsd,
      );
    }
    assertDollars(shown.unrecordedUsd, 1 - shown.costUsd);
    assert.match(
      lookout(sandbox, ['show', 'abc']).stdout,
      /Calls that leave no transcript line +\$0\.76[^]*a\.ts +\+3 −1/,
    );
  });

  it('shows what the history knows of a session whose transcript is gone', () => {
    const { session } = wasteful('abc');
    session.title('Fix the cart total');
    const { usage, costUsd } = lookout(sandbox, ['usage', '--json']).json().total;
    rmSync(session.path);
    assertHas(lookout(sandbox, ['show', 'ab', '--json']).json(), {
      source: 'history',
      title: 'Fix the cart total',
      state: 'closed',
      project: '/work/shop',
      usage,
      costUsd,
      grade: null,
    });
    assert.match(lookout(sandbox, ['advise', 'ab']).stdout, /No advice without the transcript/);
  });

  it('warns both open sessions that edited one file, and no other', () => {
    const editing = (id, file, result) =>
      new Conversation(sandbox.session({ id })).edit(file, result).session.title(`Session ${id}`);
    for (const id of ['a', 'b']) editing(id, '/work/shop/cart.ts').announce('idle');
    editing('closed', '/work/shop/cart.ts');
    editing('refused', '/work/shop/cart.ts', { fails: true }).announce('idle');
    assert.deepEqual(Object.keys(sandbox.read().sharedFiles).sort(), ['claude:a', 'claude:b']);
    assert.match(lookout(sandbox, ['show', 'a']).stdout, /Also edited by “Session b”: cart\.ts\./);
  });
});

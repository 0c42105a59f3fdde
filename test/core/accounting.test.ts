import assert from 'node:assert/strict';
import { cpSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { lookout } from '../support/cli';
import { assertDollars, assertHas, reply, START, tokens, writeTranscript } from '../support/lines';
import { sumUsage, useSandbox } from '../support/sandbox';

describe('counting requests', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  function check(files, expected) {
    for (const [name, lines] of Object.entries(files)) writeTranscript(sandbox.root, name, lines);
    const sessions = Object.fromEntries(sandbox.read().sessions.map((session) => [session.id, session]));
    assertHas(sessions, expected);
    // The cards, a first scan and a later one.
    const spendOf = ({ usage, costUsd }) => ({ usage, costUsd: costUsd?.toFixed(9) });
    const cards = Object.fromEntries(Object.values(sessions).map((session) => [session.id, spendOf(session)]));
    for (let run = 0; run < 2; run++) {
      const { rows } = lookout(sandbox, ['usage', '--by', 'session', '--json']).json();
      assert.deepEqual(Object.fromEntries(rows.map((row) => [row.key, spendOf(row)])), cards);
    }
    return sessions;
  }
  const side = { isSidechain: true, sessionId: 'a' };

  it('counts a streamed reply once, at its largest, in main and sub-agent files, with no requestId', () => {
    const stream = (id, more) => [3, 270, 8].map((output) => reply(id, tokens(10, output), more));
    check(
      { 'a.jsonl': stream('m1'), 'a/subagents/agent-x.jsonl': stream('m2', side) },
      {
        a: {
          usage: { requests: 2, input: 20, output: 540 },
          subagents: [{ id: 'x', usage: { requests: 1, output: 270 } }],
        },
      },
    );
  });

  it('keeps apart the requests to which a gateway gave one id', () => {
    const lines = [tokens(10, 1), tokens(10, 5), tokens(20, 7), tokens(20, 9, 100)].map((usage) =>
      reply('same', usage),
    );
    check({ 'a.jsonl': lines }, { a: { usage: { requests: 3, input: 50, output: 21 } } });
  });

  it('reads counts that a gateway sent as text', () => {
    check(
      { 'a.jsonl': [reply('m1', tokens('10', '5')), reply('m2', tokens('1', '1'))] },
      { a: { usage: { input: 11, output: 6 } } },
    );
  });

  it('merges the lines of one attempt whose input grew, as it does after a server-side search', () => {
    const lines = [tokens(10, 1), tokens(900, 50)].map((usage) => reply('m1', usage, { requestId: 'r1' }));
    check({ 'a.jsonl': lines }, { a: { usage: { requests: 1, input: 900, output: 50 } } });
  });

  it('counts one cache write when only some lines state its lifetime', () => {
    const unstated = { ...tokens(1, 1), cache_creation_input_tokens: 1000 };
    const stated = { ...unstated, cache_creation: { ephemeral_5m_input_tokens: 100, ephemeral_1h_input_tokens: 800 } };
    check(
      { 'a.jsonl': [reply('m1', stated), reply('m1', unstated)] },
      { a: { usage: { requests: 1, cacheWrite5m: 200, cacheWrite1h: 800 } } },
    );
  });

  it('adds advisor calls at their own model, and takes context from the last message iteration', () => {
    const iterations = [
      { type: 'message', ...tokens(100, 10, 50_000) },
      { type: 'advisor_message', model: 'claude-opus-5-6', ...tokens(1_000_000, 0) },
      { type: 'message', ...tokens(200, 20, 51_000) },
    ];
    const line = reply('m1', { ...tokens(300, 30, 101_000), iterations }, { model: 'claude-sonnet-5-6' });
    const { a } = check(
      { 'a.jsonl': [line, line] },
      { a: { usage: { requests: 2, input: 1_000_300 }, context: { tokens: 51_200 } } },
    );
    assertDollars(a.costUsd, 4 + (300 * 2 + 30 * 10 + 101_000 * 0.1) / 1e6);
  });

  it('prefers the original to its replay in a side question', () => {
    check(
      {
        'a.jsonl': [reply('m1', tokens(10, 5, 20), { requestId: 'r1' })],
        'a/subagents/agent-aside.jsonl': [
          reply('m1', tokens(10, 5, 50_000), { ...side, requestId: 'r2' }),
          reply('m2', tokens(1, 1), { ...side, requestId: 'r3' }),
        ],
      },
      { a: { usage: { requests: 2, cacheRead: 20 }, subagents: [{ usage: { requests: 1, input: 1 } }] } },
    );
  });

  it('gives copied history to the session that made it, however often it is copied', () => {
    const copy = reply('m1', tokens(10, 5), { forkedFrom: { sessionId: 'z' } });
    check(
      { 'a.jsonl': [copy, copy, reply('m2', tokens(1, 1))], 'z.jsonl': [reply('m1', tokens(10, 5))] },
      { a: { usage: { requests: 1, input: 1 } }, z: { usage: { requests: 1, input: 10 } } },
    );
  });

  it('tells an unmarked fork from its parent, also when only the fork is asked for or left', () => {
    const shared = reply('m1', tokens(10, 5));
    check(
      {
        'a.jsonl': [shared, reply('m3', tokens(1, 1), { second: 60 })],
        'z.jsonl': [shared, reply('m2', tokens(7, 7), { second: 5 })],
      },
      { a: { usage: { input: 1 } }, z: { usage: { input: 17 } } },
    );
    utimesSync(join(sandbox.root, 'projects/-work-shop/z.jsonl'), new Date(START), new Date(START + 5000));
    assert.equal(lookout(sandbox, ['show', 'a', '--json']).json().usage.input, 1);
    rmSync(join(sandbox.root, 'projects/-work-shop/z.jsonl'));
    assert.equal(lookout(sandbox, ['show', 'a', '--json']).json().usage.input, 1);
  });

  it('finds sub-agents in every layout, and skips a workflow’s journal', () => {
    const { a } = check(
      {
        'a.jsonl': [
          reply('m0', tokens(1, 0)),
          reply('m1', tokens(2, 0), { ...side, uuid: 'u1' }),
          reply('m5', tokens(32, 0), { ...side, uuid: 'u2', parentUuid: 'u1' }),
        ],
        'agent-flat.jsonl': [reply('m2', tokens(4, 0), side)],
        'a/subagents/workflows/run/agent-deep.jsonl': [reply('m3', tokens(8, 0), side)],
        'a/subagents/workflows/run/agent-deep.meta.json': '\ufeff{\r\n  "agentType": "reviewer"\r\n}\r\n',
        'a/subagents/workflows/run/journal.jsonl': [reply('m4', tokens(16, 0), side)],
      },
      { a: { usage: { input: 47 } } },
    );
    assertHas(a.subagents, [{ id: 'deep', type: 'reviewer' }, { id: 'flat' }, { id: 'u1', usage: { input: 34 } }]);
  });

  it('ignores replies that other lines quote, and lines that Claude Code wrote itself', () => {
    const quoted = reply('quoted', tokens(777, 777));
    const result = {
      type: 'user',
      message: { content: [{ type: 'tool_result', content: JSON.stringify(quoted) }] },
      toolUseResult: quoted,
    };
    check(
      {
        'a.jsonl': [
          { type: 'progress', data: { message: quoted } },
          result,
          reply('m0', tokens(5, 5), { model: '<synthetic>' }),
          reply('m1', tokens(1, 1)),
        ],
      },
      { a: { usage: { requests: 1, input: 1 } } },
    );
  });

  it('counts a session once when two roots hold it', () => {
    writeTranscript(sandbox.root, 'a.jsonl', [reply('m1', tokens(10, 5))]);
    cpSync(sandbox.root, sandbox.folder('backup'), { recursive: true });
    const { sessions } = sandbox.read({ env: { CLAUDE_CONFIG_DIR: `${sandbox.root}, ~/backup` } });
    assert.equal(sessions.length, 1);
    assertHas(sumUsage(sessions), { requests: 1, input: 10 });
  });

  it('leaves an unknown model unpriced, and distrusts a total for which the agent guessed', () => {
    const unknown = (id) => reply(id, tokens(1e6, 0), { model: 'claude-opus-9' });
    check(
      {
        'a.jsonl': [unknown('m1'), { type: 'cost-state', totalCostUSD: 4, hasUnknownModelCost: true }],
        'b.jsonl': [unknown('m2'), reply('m3', tokens(1e6, 0))],
      },
      {
        a: { costUsd: null, reportedCostUsd: null, unpricedModels: ['claude-opus-9'] },
        b: { costUsd: 4, unpricedModels: ['claude-opus-9'] },
      },
    );
  });

  it('brings the agent’s total up to date after a resume', () => {
    check(
      {
        'a.jsonl': [
          reply('m1', tokens(1e6, 0)),
          { type: 'cost-state', totalCostUSD: 4.5 },
          reply('m2', tokens(2e6, 0), { second: 9 }),
        ],
      },
      { a: { costUsd: 12, reportedCostUsd: 12.5 } },
    );
  });

  it('measures the burn rate over the last five minutes', () => {
    const session = sandbox.session();
    session.ago = 6 * 60_000;
    session.answer('Old.', { input: 9_000_000 }).ago = 60_000;
    session.answer('New.', { input: 1_000_000, output: 0, cacheRead: 0 });
    assertHas(sandbox.stateOf(session).burnRate, { tokensPerMinute: 200_000, usdPerHour: 48 });
  });
});

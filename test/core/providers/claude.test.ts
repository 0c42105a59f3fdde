import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { EMPTY_THREAD, reduce } from '../../../src/core/model/thread';
import { claude } from '../../../src/core/providers/claude';
import { assertHas, reply, tokens } from '../../support/lines';
import { useSandbox } from '../../support/sandbox';

describe('the Claude provider', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const check = (session, expected, options) => assertHas(sandbox.stateOf(session, options), expected);

  it('titles a session by the user’s name, else the agent’s, else the first real prompt', () => {
    const session = sandbox
      .session()
      .prompt('<command-name>/model</command-name>')
      .prompt('<local-command-stdout>Set</local-command-stdout>');
    check(session.prompt('<ide_opened_file>a.ts</ide_opened_file>\nFix the\n cart').prompt('Second'), {
      title: 'Fix the cart',
    });
    check(session.title('Cart total'), { title: 'Cart total' });
    check(session.note({ type: 'custom-title', customTitle: 'Mine' }).title('Later'), { title: 'Mine' });
  });

  it('follows a task list, and drops a finished one at the next prompt', () => {
    const session = sandbox.session();
    for (const id of ['1', '2', '3'])
      session.result(session.call('TaskCreate', { subject: `Step ${id}` }), { task: { id } });
    const update = (taskId, status) => session.result(session.call('TaskUpdate', { taskId, status }));
    update('1', 'completed');
    update('3', 'in_progress');
    check(update('2', 'deleted'), { progress: { fraction: 0.5, label: '1/2 Step 3' } });
    check(update('3', 'completed'), { progress: { fraction: 1, label: '2/2 done' } });
    check(session.prompt('Next'), { progress: null });
  });

  it('follows a move into a worktree, the end of plan mode, and a file edit', () => {
    const session = sandbox
      .session()
      .prompt('Go')
      .entry({ type: 'attachment', attachment: { type: 'plan_mode' } });
    check(session, { permissionMode: 'plan' });
    session.entry({ type: 'attachment', attachment: { type: 'plan_mode_exit' } }).note({ type: 'file-history-delta' });
    const cwd = '/work/shop/.claude/worktrees/feat';
    check(session.note({ type: 'relocated', relocatedCwd: cwd }), { permissionMode: null, cwd, project: '/work/shop' });
    assert.deepEqual(sandbox.read().roots[0].skippedLines, []);
  });

  it('opens nothing but transcripts and registry entries', () => {
    for (const path of [
      '.credentials.json',
      'history.jsonl',
      'sessions/12.ab.key',
      'projects/p/s/tool-results/a.jsonl',
    ]) {
      assert.equal(claude.place(path.split('/'), false), null, path);
    }
  });

  it('never throws, whatever a line holds', async () => {
    const keys =
      'type subtype message content usage iterations id name input todos questions text attachment identity toolUseResult task timestamp compactMetadata';
    const words =
      'user assistant system attachment cost-state call-started queue-operation tool_use tool_result TodoWrite TaskUpdate ExitPlanMode compact_boundary model constructor';
    const { object } = fc.letrec((tie) => ({
      object: fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { minKeys: 3, maxKeys: 6 }),
      value: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom(...words.split(' ')),
        fc.jsonValue({ maxDepth: 0 }),
        tie('object'),
        fc.array(tie('object'), { maxLength: 2 }),
      ),
    }));
    const decode = claude.createDecoder({ format: 'lines', role: 'transcript', sessionId: 's', thread: null });
    const property = fc.property(fc.constantFrom(...words.split(' ').slice(0, 7)), object, (type, fields) => {
      const { events, at, requests } = decode({ ...fields, type });
      assert.ok(Number.isFinite(reduce(EMPTY_THREAD, events, at).lastAt));
      assert.ok(requests.every(({ input, output }) => Number.isInteger(input + output)));
    });
    await fc.assert(property, { seed: 20270103, numRuns: 1500 });
  });

  describe('context', () => {
    const using = (size, model, requestedModel) =>
      sandbox.session().note(reply('m1', tokens(4, 9999, size - 4), { model, requestedModel }));

    for (const [model, requested, window] of [
      ['claude-opus-5-6', 'claude-opus-5-6[1m]', 400_000],
      ['claude-opus-4-7', undefined, 400_000],
      ['claude-fable-5-2', undefined, 400_000],
      ['claude-haiku-5-5', undefined, 400_000],
      ['claude-haiku-4-5-20251001', undefined, 200_000],
      ['claude-sonnet-4-6', 'claude-sonnet-4-6', 200_000],
      ['claude-sonnet-4-6', 'claude-sonnet-4-6[1m]', 1_000_000],
      ['some-other-model', undefined, 1_000_000],
    ]) {
      it(`measures ${requested ?? model} against ${window}`, () => {
        check(using(100_000, model, requested), {
          context: { tokens: 100_000, window, percent: 1e7 / window, compactsAt: window - 33_000 },
        });
      });
    }

    it('widens a window that the conversation has outgrown', () => {
      check(using(300_000, 'claude-sonnet-4-6'), { context: { window: 1_000_000, percent: 30 } });
    });

    it('follows the settings and variables that move the window', () => {
      const cwd = sandbox.folder('shop');
      const session = sandbox.session({ cwd }).answer('Hi.');
      const windowIs = (window, env) => check(session, { context: { window } }, { env });
      windowIs(200_000, { CLAUDE_CODE_DISABLE_1M_CONTEXT: '1' });
      writeFileSync(join(sandbox.root, 'settings.json'), '\ufeff{"autoCompactWindow":250000}');
      windowIs(250_000);
      windowIs(300_000, { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' });
      writeFileSync(join(sandbox.folder('shop', '.claude'), 'settings.local.json'), '{"autoCompactEnabled":false}');
      windowIs(1_000_000);
    });

    it('takes the window that Claude Code itself names, until the model changes', () => {
      const session = using(100_000, 'claude-opus-5-6', 'claude-opus-5-6');
      session.entry({
        type: 'user',
        isMeta: true,
        message: { content: '## Context Usage\n\n**Tokens:** 100k / 1m (10%)\n' },
      });
      check(session, { context: { tokens: 100_000, window: 1_000_000, estimated: false } });
      const content = "Raised this conversation's auto-compact window from 400k to 764.9k tokens";
      check(session.entry({ type: 'system', subtype: 'informational', tag: 'auto_compact_window', content }), {
        context: { window: 764_900 },
      });
      session.note(reply('m2', tokens(1, 1), { model: 'claude-haiku-4-5', requestedModel: 'claude-haiku-4-5' }));
      check(session, { context: { window: 200_000 } });
    });

    it('follows /model at once, and /context after a rewind', () => {
      const session = using(120_000).prompt(
        '<local-command-stdout>Set model to `Sonnet 4.5` and saved</local-command-stdout>',
      );
      check(session, { model: 'claude-sonnet-4-5', context: { percent: 60 } });
      session.entry({
        type: 'user',
        isMeta: true,
        message: { content: '## Context Usage\n\n**Tokens:** 25.4k / 200k (13%)\n' },
      });
      check(session, { context: { tokens: 25_400, percent: 13 } });
    });

    it('takes a window from Lookout’s own config', () => {
      writeFileSync(join(sandbox.folder('.lookout'), 'config.json'), '{"contextWindows":{"glm-5":128000}}');
      check(using(64_000, 'glm-5'), { context: { window: 128_000, percent: 50 } });
    });

    it('drops at a compaction, to an estimate or to unknown, and totals stay', () => {
      const compact = (compactMetadata) =>
        using(300_000).entry({ type: 'system', subtype: 'compact_boundary', compactMetadata });
      check(compact({ postTokens: 8000 }), {
        context: { tokens: 8000, percent: 2, estimated: true },
        usage: { cacheRead: 299_996 },
      });
      check(compact({}), { context: null });
    });

    it('is not moved by an empty reading or by a sub-agent', () => {
      const session = using(100_000).note(reply('m2', tokens(0, 0)));
      check(session.note(reply('m3', tokens(5, 5), { isSidechain: true, agentId: 'x' })), {
        context: { tokens: 100_000 },
      });
    });
  });
});

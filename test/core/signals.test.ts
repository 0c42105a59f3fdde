import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { detailOf } from '../../src/core/detail/detail';
import { costOf, costSourceOf } from '../../src/core/view/wording';
import { assertDollars, assertHas } from '../support/lines';
import { savedPayloads } from '../support/payloads';
import { useSandbox } from '../support/sandbox';

const MINUTE = 60_000;
/** One dollar at the default model's price. */
const DOLLAR = { input: 250_000, output: 0, cacheRead: 0 };
const cost = (usd) => ({ cost: { total_cost_usd: usd } });
const context = (tokens, percent, more) => ({
  model: { id: 'claude-opus-5-6' },
  context_window: { context_window_size: 1e6, current_usage: { input_tokens: tokens }, used_percentage: percent },
  prompt_cache: {},
  ...more,
});
const bash = (command, more) => ({ tool_name: 'Bash', tool_input: { command }, ...more });

describe('what the wrapper and the hooks save', () => {
  let sandbox, home;
  useSandbox((next) => ([sandbox, home] = [next, join(next.home, '.lookout')]));
  const check = (session, expected) => assertHas(sandbox.stateOf(session), expected);
  const at = (minutesAgo, session) => Object.assign(session, { ago: minutesAgo * MINUTE });
  const begin = (script) => at(4, sandbox.session(script)).prompt('Go');
  const leave = (session, totalCostUSD, more) =>
    session.note({ type: 'cost-state', totalCostUSD, startTime: 1, ...more });

  describe('a status line', () => {
    it('gives the exact cost, and later requests are added to it', () => {
      const session = begin().answer('One.', DOLLAR).announce('idle').save(home, null, cost(1.25));
      assert.equal(costOf(sandbox.stateOf(session)), '$1.25');
      assert.match(costSourceOf(sandbox.stateOf(session)), /own total, from the status line at \d+ \w+ \d\d:\d\d$/);
      at(2, session).answer('Two.', DOLLAR);
      assert.equal(costOf(sandbox.stateOf(session)), '~$2.25');
    });

    it('gives way to the total written on leaving, until the session is resumed', () => {
      const session = leave(begin().answer('One.', DOLLAR).save(home, null, cost(1.25)), 1.5);
      check(session, { reportedCostUsd: 1.5, statusLine: { cost: null } });
      at(2, session).prompt('More').answer('Two.', DOLLAR).save(home, null, cost(2.75));
      check(session, { reportedCostUsd: 2.75, statusLine: { cost: 'current' } });
    });

    it('gives no cost that rests on a guessed price', () => {
      check(begin({ model: 'mystery-1' }).answer('One.').save(home, null, cost(9)), { reportedCostUsd: null });
    });

    for (const [how, mark, total] of [
      ['--fork-session', (id) => ({ requestSessionId: id }), 2.75],
      ['/branch', (sessionId) => ({ forkedFrom: { sessionId } }), 1.25],
    ]) {
      it(`leaves out what ${how} inherited`, () => {
        const parent = begin().answer('One.', DOLLAR);
        const lines = readFileSync(parent.path, 'utf8').trim().split('\n').map(JSON.parse);
        leave(parent, 1.5);
        const fork = at(2, sandbox.session())
          .announce('idle')
          .save(home, null, cost(total - 1.25));
        check(fork, { reportedCostUsd: null });
        for (const line of lines) fork.note({ ...line, ...mark(parent.id) });
        fork.prompt('Other way').answer('Two.', DOLLAR).save(home, null, cost(total));
        assertDollars(sandbox.stateOf(fork).reportedCostUsd, 1.25);
      });
    }

    it('gives the context while it is the newest, and its window after that', () => {
      const session = begin().answer('One.', { cacheRead: 90_000 }).save(home, null, context(60_000, 6));
      check(session, { context: { tokens: 60_000, window: 1e6, percent: 6 }, statusLine: { context: true } });
      at(3, session).answer('Two.', { input: 0, cacheRead: 200_000 });
      check(session, { context: { tokens: 200_000, percent: 20 }, statusLine: { context: false } });
      check(session.save(home, null, context(200_000, 67)), { context: { window: 300_000, percent: 67 } });
    });

    it('is not believed about the context just after a compaction or a resume', () => {
      const session = begin().answer('One.', { input: 0, cacheRead: 40_000 });
      check(session.save(home, null, context(0, 0)), { context: { percent: 10 } });
      check(at(3, session).save(home, null, context(40_000, 4, { prompt_cache: undefined })), {
        context: { percent: 10 },
      });
    });

    it('gives the cache’s expiry', () => {
      const expiry = Math.round(Date.now() / 1000) + 3000;
      begin()
        .answer('One.')
        .save(home, null, context(20_003, 5, { prompt_cache: { ttl: '1h', expires_at: expiry } }));
      const engine = sandbox.engine();
      const { cache } = detailOf(engine.dossierOf(engine.read().sessions[0]));
      assert.deepEqual([Date.parse(cache.expiresAt), cache.lifetimeMinutes], [expiry * 1000, 60]);
    });

    it('is ignored when torn, newer, misnamed or from another folder', () => {
      const session = begin().answer('One.', DOLLAR).save(home, null, cost(1.25));
      const [{ path }] = savedPayloads(home, 'status');
      const whole = readFileSync(path, 'utf8');
      for (const text of [
        whole.slice(0, -20),
        whole.replace('"format":1', '"format":2'),
        whole.replace(`"session_id":"${session.id}"`, '"session_id":"other"'),
        whole.replace(sandbox.root, join(sandbox.home, 'other')),
        '{"format":1,"payload":[]}',
      ]) {
        writeFileSync(path, text);
        check(session, { statusLine: null, reportedCostUsd: null, costUsd: 1 });
      }
    });

    it('belongs to a folder that the agent reaches through a link', () => {
      const session = begin().answer('One.', DOLLAR);
      symlinkSync(sandbox.root, join(sandbox.home, 'link'));
      const transcript_path = session.path.replace('.claude', 'link');
      check(session.save(home, null, { ...cost(1.25), transcript_path }), { reportedCostUsd: 1.25 });
    });

    it('is followed from before its folder exists, and after that is deleted', async () => {
      sandbox.folder('.lookout');
      const session = begin().answer('One.', DOLLAR).announce('idle');
      const watch = sandbox.watch();
      await watch.until(session, ({ costUsd }) => costUsd === 1);
      for (const usd of [1.25, 1.5]) {
        session.save(home, null, cost(usd));
        await watch.until(session, ({ reportedCostUsd }) => reportedCostUsd === usd);
        rmSync(join(home, 'live'), { recursive: true });
        await watch.until(session, ({ reportedCostUsd }) => reportedCostUsd === null);
      }
    });
  });

  describe('hooks, beside the registry', () => {
    it('name the command before the transcript has it', () => {
      const session = begin()
        .announce('busy')
        .save(home, 'PreToolUse', bash('npm test', { tool_use_id: 'a' }));
      check(session, { state: 'working', activity: { target: 'npm test' } });
      session.save(home, 'PermissionRequest', bash('npm test')).announce('waiting');
      check(session, { waitingFor: { kind: 'permission', detail: 'npm test' } });
      check(
        at(3, session)
          .announce('busy')
          .save(home, 'PostToolUse', bash('npm test', { tool_use_id: 'a' })),
        { activity: null },
      );
    });

    it('do not bring back a call that failed before its hook was saved', () => {
      const session = begin().announce('busy');
      const id = session.call('Bash', { command: 'false' });
      session.result(id, {}, { is_error: true }).save(home, 'PreToolUse', bash('false', { tool_use_id: id }));
      check(session, { state: 'working', activity: null });
    });

    it('never overrule it', () => {
      const session = begin().save(home, 'PermissionRequest', bash('rm x'));
      check(at(3, session).announce('idle'), { state: 'idle' });
    });
  });

  describe('hooks, with no registry', () => {
    // A hook that is much older than the test's process could not have named it.
    const JUST_NOW = 0.03;
    const begin = () => at(JUST_NOW, sandbox.session()).prompt('Go');
    function asking() {
      const session = begin().save(home, 'UserPromptSubmit');
      const id = session.call('Bash', { command: 'rm x' });
      session.save(home, 'PermissionRequest', bash('rm x'));
      check(session, { state: 'needs-input', guessed: false, waitingFor: { kind: 'permission', detail: 'rm x' } });
      return [at(JUST_NOW / 2, session), id];
    }

    it('show a session from its start to its end', () => {
      const session = at(JUST_NOW, sandbox.session()).save(home, 'SessionStart');
      check(session, { state: 'idle', cwd: '/work/shop', process: { pid: process.pid } });
      check(
        at(JUST_NOW / 2, session)
          .prompt('Go')
          .save(home, 'UserPromptSubmit'),
        { state: 'working', guessed: false },
      );
      check(session.answer('Done.', {}, null), { state: 'working' });
      check(session.save(home, 'Stop'), { state: 'idle', guessed: false });
      check(at(0, session).save(home, 'SessionEnd'), { state: 'closed' });
    });

    it('stop waiting once the call is approved, though no hook says so', () => {
      const [session, toolUseId] = asking();
      session.entry({ type: 'call-started', toolUseId, name: 'Bash', input: { command: 'rm x' } });
      check(session, { state: 'working' });
    });

    it('stop waiting after Esc', () => {
      const [session, id] = asking();
      session.result(id, {}, { is_error: true }).prompt('[Request interrupted by user for tool use]');
      check(session, { state: 'idle', summary: 'Interrupted' });
      at(-JUST_NOW, session).prompt('Again').call('Bash', { command: 'rm x' });
      check(session, { state: 'working' });
    });

    it('give up on a prompt that Esc took back without a trace', () => {
      check(
        at(6, sandbox.session({ pid: null }))
          .prompt('Go')
          .save(home, 'UserPromptSubmit'),
        { state: 'idle', guessed: true },
      );
    });

    it('leave a failure to the transcript', () => {
      check(begin().save(home, 'UserPromptSubmit').fail(529, 'Overloaded'), { state: 'error' });
    });

    it('close a session whose process was killed', async () => {
      const child = sandbox.idleProcess();
      const session = sandbox.session({ pid: child.pid }).prompt('Go').save(home, 'PermissionRequest', bash('rm x'));
      check(session, { state: 'needs-input' });
      child.kill('SIGKILL');
      await once(child, 'exit');
      check(session, { state: 'closed' });
    });
  });

  it('reads Claude’s settings in UTF-16', () => {
    const session = begin().answer('One.');
    writeFileSync(join(sandbox.root, 'settings.json'), '\ufeff{"autoCompactWindow":150000}', 'utf16le');
    check(session, { context: { window: 150_000 } });
  });
});

import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import sinon from 'sinon';
import { AlertWatch } from '../../src/core/alertWatch';
import { Engine } from '../../src/core/engine';
import { EngineThread } from '../../src/core/engineThread';
import { historyOnThread } from '../../src/core/history/thread';
import { providers } from '../../src/core/providers';
import { PullRequestWatcher } from '../../src/core/pullRequests/watcher';
import { findRoots } from '../../src/core/roots';
import { isUnread, markRead, readMarksFrom } from '../../src/core/view/readMarks';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/format';
import { assertHas } from '../support/lines';
import { RelayTerminal } from '../support/relayTerminal';
import { Rollout } from '../support/rollout';
import { PROJECT, until, useSandbox } from '../support/sandbox';

const DIST = join(PROJECT, 'dist');

describe('cards recover by themselves', () => {
  let sandbox, home;
  useSandbox((next) => (home = join((sandbox = next).home, '.lookout')));
  afterEach(() => {
    sinon.restore();
    syncBuiltinESMExports();
  });

  /** An engine whose sweeps come only when time is `pass`ed, so that a test knows what made it look. */
  function watch() {
    const ticks = sinon.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    const live = sandbox.watch({ scope: 'today' });
    const shows = (session, expected) => live.until(session, (card) => !assertHas(card, expected), 30_000);
    return { ...live, shows, pass: (time) => ticks.tick(time) };
  }

  for (const [fault, watcher, delay] of [
    ['no file event arrives', () => Object.assign(new EventEmitter(), { close() {} }), 10 * SECOND],
    ['the system has no watcher left', () => assert.fail('ENOSPC'), SECOND],
  ]) {
    it(`when ${fault}`, async () => {
      sinon.replace(fs, 'watch', watcher);
      syncBuiltinESMExports();
      const [working, resting] = [sandbox.session().prompt('Go').announce('busy'), sandbox.session().announce('idle')];
      const live = watch();
      await live.shows(working, { state: 'working' });

      working.call('Bash', { command: 'make' });
      working.announce('waiting', { waitingFor: 'permission prompt' });
      const started = sandbox.session({ cwd: '/work/other' }).announce('busy');
      live.pass(delay);
      await live.shows(working, { waitingFor: { detail: 'make' } });
      await live.shows(started, { state: 'working' });

      started.prompt('New').spawn('Audit');
      working.save(home, null, { cost: { total_cost_usd: 7 } });
      live.pass(10 * SECOND);
      await live.shows(started, { title: 'New', subagents: [{ description: 'Audit' }] });
      await live.shows(working, { reportedCostUsd: 7 });

      resting.title('Renamed');
      const rollout = new Rollout(sandbox.codexRoot).prompt('From Codex').answer('Done.');
      live.pass(MINUTE);
      await live.shows(resting, { title: 'Renamed' });
      await live.shows(rollout, { title: 'From Codex' });
    });
  }

  for (const [what, pathOf, delay] of [
    ['a root', () => sandbox.root, 0],
    ['the folder above a root', () => sandbox.home, MINUTE],
  ]) {
    it(`when ${what} is swapped for a copy, and then follow its file events again`, async () => {
      const session = sandbox.session().prompt('Before').announce('busy');
      const live = watch();
      await live.shows(session, { title: 'Before' });
      const [path, old] = [pathOf(), `${pathOf()}.old`];
      sandbox.onDispose(() => fs.rmSync(old, { recursive: true }));
      fs.renameSync(path, old);
      fs.cpSync(old, path, { recursive: true });
      session.title('Copied');
      live.pass(delay);
      await live.shows(session, { title: 'Copied' });
      session.title('Followed').announce('waiting', { waitingFor: 'input needed' });
      await live.shows(session, { title: 'Followed', state: 'needs-input', usage: { requests: 0 } });
    });
  }

  describe('when the clock jumps', () => {
    let offset;
    beforeEach(() => {
      const { now } = Date;
      offset = 0;
      sinon.replace(Date, 'now', () => now() + offset);
    });

    it('ahead: the burn rate falls request by request, and the totals stay', async () => {
      const session = sandbox.session().prompt('One');
      session.ago = 3 * MINUTE;
      session.answer('Earlier.', { input: 5000, output: 0, cacheRead: 0 }).ago = 0;
      session.answer('Later.', { input: 10_000, output: 0, cacheRead: 0 }).announce('idle');
      const live = watch();
      for (const [minutes, tokensPerMinute] of [
        [0, 3000],
        [3, 2000],
        [6, 0],
      ]) {
        offset = minutes * MINUTE;
        live.pass(SECOND);
        await live.shows(session, { burnRate: { tokensPerMinute }, usage: { input: 15_000 } });
      }
    });

    it('back: an idle session stays idle, and the next turn is followed, told and unread', async () => {
      const session = sandbox.session().prompt('One').announce('busy');
      const [live, alerts] = [watch(), []];
      const alertWatch = new AlertWatch((told) => alerts.push(...told));
      sandbox.onDispose(() => alertWatch.dispose());
      await live.shows(session, { state: 'working' });
      session.answer('First.', { input: 5000, output: 0, cacheRead: 0 }).announce('idle');
      const first = await live.shows(session, { state: 'idle', burnRate: { tokensPerMinute: 1000 } });
      const marks = markRead(readMarksFrom(null, Date.now() - MINUTE), first, Date.now());

      offset = -HOUR;
      live.pass(10 * SECOND);
      await live.shows(session, { state: 'idle', burnRate: { tokensPerMinute: 0 } });
      session.prompt('Two').announce('busy');
      await live.shows(session, { state: 'working' });
      session.answer('Second.').announce('idle');
      const second = await live.shows(session, { state: 'idle', summary: 'Second.' });
      alertWatch.update([second]);
      await until(() => alerts.length > 0);
      assertHas(alerts, [{ kind: 'finished', text: 'Second.' }]);
      assert.deepEqual([isUnread(marks, second), isUnread(markRead(marks, second, Date.now()), second)], [true, false]);
    });

    it('back: a turn from before it does not overrule the registry, nor old limits the new', async () => {
      const limits = (used_percentage) => ({ rate_limits: { five_hour: { used_percentage } } });
      const session = sandbox.session().prompt('Go').announce('busy');
      sandbox.session().answer('Done.').announce('idle').save(home, null, limits(10));
      const live = watch();
      await live.shows(session, { state: 'working' });

      offset = -HOUR;
      // Esc before any reply leaves no line.
      session.announce('idle');
      sandbox.session().answer('Done.').announce('idle').save(home, null, limits(60));
      live.pass(10 * SECOND);
      await live.shows(session, { state: 'idle' });
      await until(() => live.engine.snapshot.limits[0].usedPercent === 60);
    });

    it('forward and back again: a live session stays open, and a guess lapses and returns', async () => {
      const open = sandbox.session().prompt('Go').announce('busy');
      const guessed = new Rollout(sandbox.codexRoot, { old: true }).prompt('Go');
      const live = watch();
      await live.shows(guessed, { state: 'working' });
      offset = 2 * HOUR;
      live.pass(10 * SECOND);
      await live.shows(guessed, { state: 'closed' });
      offset = 0;
      live.pass(10 * SECOND);
      await live.shows(guessed, { state: 'working' });

      offset = 400 * DAY;
      live.pass(MINUTE);
      await live.shows(guessed, { state: 'closed' });
      await live.shows(open, { state: 'working' });
      offset = 0;
      live.pass(MINUTE);
      await live.shows(guessed, { state: 'working' });
    });

    it('back: a pull request is asked about as soon as it would have been', async () => {
      sinon.restore();
      const clock = sinon.useFakeTimers({ now: DAY, toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout'] });
      const ask = sinon.fake.resolves({ kind: 'none' });
      const watcher = new PullRequestWatcher(ask, () => undefined);
      for (const pause of [SECOND, 30 * SECOND]) {
        watcher.watch([{ folder: '/shop', branch: 'main' }]);
        await clock.tickAsync(pause);
        clock.setSystemTime(clock.now - HOUR);
      }
      watcher.dispose();
      assert.equal(ask.callCount, 2);
    });
  });

  it('when the engine’s thread dies, and what was asked is answered again', async () => {
    const session = sandbox.session().prompt('Go').announce('busy');
    const [script, fuse] = ['worker.cjs', 'fuse'].map((name) => join(sandbox.home, name));
    fs.writeFileSync(
      script,
      `require(${JSON.stringify(join(DIST, 'worker.cjs'))});
      setInterval(() => { try { require('fs').unlinkSync(${JSON.stringify(fuse)}); process.exit(1); } catch {} }, 10);`,
    );
    const seen = { crashes: 0 };
    const listener = { snapshot: ({ sessions }) => (seen.sessions = sessions), crashed: () => seen.crashes++ };
    const thread = new EngineThread(script, { env: {}, home: sandbox.home, extraRoots: {} }, listener);
    sandbox.onDispose(() => thread.dispose());
    const question = { type: 'detail', id: `claude:${session.id}`, agentId: null, charts: false };
    thread.ask(question, (answer) => (seen.answer = JSON.stringify(answer)));
    for (const round of [1, 2]) {
      fs.writeFileSync(fuse, '');
      await until(() => seen.crashes === round);
      session.answer('Done.').title(`Round ${round}`);
      await until(() => seen.sessions[0].usage.requests === round && seen.answer.includes(`Round ${round}`));
    }
  });

  it('when the history’s thread dies: they go on, say so, and have the history after the next scan', async () => {
    const session = sandbox.session().answer('Done.').announce('idle');
    const [assets, roots] = [sandbox.folder('assets'), findRoots(providers, {}, sandbox.home)];
    const script = join(assets, 'historyWorker.cjs');
    fs.writeFileSync(script, 'process.exit(1)');
    const engine = new Engine({ roots, env: {}, scope: 'today', home, history: historyOnThread(assets, home, roots) });
    sandbox.onDispose(() => engine.dispose());
    engine.watch(() => undefined);
    await until(() => /history could not be updated/.test(engine.snapshot.warnings.join()));
    assertHas(engine.snapshot.sessions, [{ id: session.id, loading: false, usage: { requests: 1 } }]);
    fs.writeFileSync(script, `require(${JSON.stringify(join(DIST, 'historyWorker.cjs'))})`);
    engine.refresh();
    await until(() => engine.snapshot.warnings.length === 0 && fs.existsSync(join(home, 'history')));
  });

  it('when a relay is killed: what waited on it fails, and its agent’s card closes', async () => {
    const terminal = new RelayTerminal(sandbox, { program: '/bin/sh', args: ['-c', 'exec sleep 600'] });
    const onClose = sinon.fake();
    const client = await terminal.connect({ onClose });
    const session = sandbox.session({ pid: client.status.agentPid }).prompt('Go').announce('busy');
    const live = sandbox.watch();
    await live.until(session, ({ state }) => state === 'working', 30_000);
    terminal.pty.kill('SIGKILL');
    await assert.rejects(client.press('interrupt'), /terminal has closed/);
    await live.until(session, ({ state }) => state === 'closed', 30_000);
    assert.deepEqual([onClose.callCount, await terminal.connect()], [1, null]);
  });
});

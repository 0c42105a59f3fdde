import assert from 'node:assert/strict';
import { rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from '../../src/core/engine';
import { Enquiries } from '../../src/core/enquiries';
import { historyOnThread } from '../../src/core/history/thread';
import { providers } from '../../src/core/providers';
import { findRoots } from '../../src/core/roots';
import { readQuestion } from '../../src/core/view/questions';
import { DAY, dollars, MINUTE } from '../../src/format';
import { lookout, startLookout } from '../support/cli';
import { Conversation } from '../support/conversation';
import { writeHistory } from '../support/history';
import { assertDollars, assertHas } from '../support/lines';
import { useRecording } from '../support/rollout';
import { PROJECT, until, useSandbox } from '../support/sandbox';

describe('the dashboard’s answers', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  async function serve() {
    const { lines } = await startLookout(sandbox, ['serve']);
    const request = (question) =>
      fetch(`${lines[0].replace('/?', '/answers?')}&question=${encodeURIComponent(JSON.stringify(question))}`);
    /** Keeps asking until an answer passes the check. */
    async function ask(question, check) {
      let text = '';
      for await (const chunk of (await request(question)).body.pipeThrough(new TextDecoderStream())) {
        const messages = (text + chunk).split('\n\n');
        text = messages.pop();
        const answer = messages
          .map((message) => JSON.parse(message.slice('data: '.length)))
          .findLast((one) => one.type !== 'waiting' && check(one[one.type]));
        if (answer) return answer[answer.type] ?? answer;
      }
    }
    const dashboard = (filter = {}, table = {}, check = ({ unreviewed }) => unreviewed === 0) =>
      ask({ type: 'dashboard', filter, table }, check);
    return { request, ask, dashboard };
  }

  /** An old session, which the engine does not follow, that lost $0.48 to a break. */
  function old(daysAgo, title, cwd = '/work/shop') {
    const { session } = new Conversation(sandbox.session({ cwd }).title(title), {
      fresh: 100_000,
      startedAgo: daysAgo * DAY,
    })
      .answer()
      .pause(10 * MINUTE)
      .loseCache()
      .work(5);
    const time = new Date(Date.now() - daysAgo * DAY);
    utimesSync(session.path, time, time);
    return session;
  }

  it('give a session’s peak context by its agent’s own formula, as its card does', async () => {
    useRecording(sandbox, 'basic');
    const [{ context }] = sandbox.read().sessions;
    const { sessions } = await (await serve()).dashboard({ days: null });
    assert.notEqual(Math.round((100 * context.tokens) / context.window), context.percent);
    assert.equal(Math.round(100 * sessions[0].peakContext), context.percent);
  });

  it('agree to the cent with lookout usage and with the sessions, forks and sub-agents included', async () => {
    writeHistory(sandbox.root, { megabytes: 8, seed: 4 });
    const { dashboard, request } = await serve();
    const { total, rows } = lookout(sandbox, ['usage', '--by', 'session', '--json']).json();
    const { sessions } = lookout(sandbox, ['sessions', '--all', '--json']).json();
    const all = await dashboard();
    assert.equal(all.tiles[0].value, dollars(total.costUsd));
    assertDollars(
      all.costs.series.flatMap(({ values }) => values).reduce((sum, usd) => sum + usd),
      total.costUsd,
    );
    assert.equal(all.sessions.length, rows.length);
    for (const { key, costUsd } of rows) {
      assertDollars(all.sessions.find(({ id }) => id === `claude:${key}`).costUsd, costUsd);
      assertDollars(sessions.find(({ id }) => id === key).costUsd, costUsd);
    }
    const csv = await request({ type: 'export', format: 'csv' });
    assert.match(csv.headers.get('content-disposition'), /attachment; filename="lookout-[\d-]+-to-[\d-]+\.csv"/);
    assert.equal(await csv.text(), lookout(sandbox, ['usage', '--by', 'session', '--csv']).stdout);
  });

  it('keep to the period and the project, in spend and in findings', async () => {
    old(3, 'Recent');
    old(4, 'Elsewhere', '/work/api');
    old(10, 'Earlier');
    old(20, 'Oldest');
    const { dashboard, request } = await serve();
    const week = await dashboard({ days: 7 });
    const since = new Date(Date.now() - 6 * DAY).toISOString().slice(0, 10);
    assert.equal(
      week.tiles[0].value,
      dollars(lookout(sandbox, ['usage', '--since', since, '--json']).json().total.costUsd),
    );
    assertHas(week, {
      tiles: [
        { note: '100% more than the 7 days before' },
        { note: '12 requests in 2 sessions' },
        {},
        { value: '$0.96' },
      ],
      kinds: [{ rule: 'cache-expired', sessionCount: 2, saving: '$0.96' }],
    });
    assert.equal(week.costs.days.length, 7);
    assertHas(await dashboard({ project: '/work/api' }), {
      sessions: [{ title: 'Elsewhere', grade: 'B' }],
      byProject: [{ label: 'api' }],
    });
    assertHas(await dashboard({ agent: 'another' }), { sessionCount: 0 });
    const titles = async (table) => (await dashboard({}, table)).sessions.map(({ title }) => title);
    assert.deepEqual(await titles({ sortBy: 'title', descending: false, search: 'SHOP' }), [
      'Earlier',
      'Oldest',
      'Recent',
    ]);
    assert.deepEqual(await titles({ sortBy: 'lastAt', rows: 2 }), ['Recent', 'Elsewhere']);
    const exported = await (await request({ type: 'export', format: 'json', filter: { days: 7 } })).json();
    assertHas(exported, {
      since,
      findings: [{ rule: 'cache-expired' }, { rule: 'cache-expired' }],
      unreviewedSessions: 0,
    });
  });

  it('open an old session, one whose transcript is gone, and no other', async () => {
    const [kept, gone] = [old(3, 'Kept'), old(4, 'Gone')];
    lookout(sandbox, ['usage']);
    rmSync(gone.path);
    const { ask, dashboard } = await serve();
    const detail = (id) => ask({ type: 'detail', id, charts: true }, () => true);
    const [whole, rest] = [await detail(`claude:${kept.id}`), await detail(`claude:${gone.id}`)];
    assertHas(whole, {
      title: 'Kept',
      note: null,
      warning: null,
      advice: { findings: [{ saving: '$0.48' }] },
      charts: { unit: 'turn' },
    });
    assertHas(rest, {
      title: 'Gone',
      cost: { value: whole.cost.value },
      advice: { grade: null },
      charts: { unit: 'request' },
    });
    assert.match(rest.note, /transcript is gone/);
    for (const id of ['claude:../../x', 'nobody:1', '']) assert.deepEqual(await detail(id), { type: 'missing' });
    assertHas((await dashboard({}, { sortBy: 'title' })).sessions, [
      { title: 'Kept', grade: 'B' },
      { title: 'Gone', grade: null },
    ]);
  });

  it('review a session again after it was resumed while nobody was asking', async () => {
    const session = old(3, 'Before');
    const roots = findRoots(providers, {}, sandbox.home);
    const home = join(sandbox.home, '.lookout');
    const engine = new Engine({
      roots,
      env: {},
      scope: 'today',
      home,
      history: historyOnThread(join(PROJECT, 'dist'), home, roots),
    });
    const enquiries = new Enquiries(engine);
    engine.watch(() => {});
    sandbox.onDispose(() => engine.dispose());
    async function title() {
      let data;
      const withdraw = enquiries.ask(readQuestion({ type: 'dashboard' }), (answer) => (data = answer.dashboard));
      await until(() => data.unreviewed === 0).finally(withdraw);
      return data.sessions[0].title;
    }
    assert.equal(await title(), 'Before');
    const { mtime } = statSync(session.path);
    session.title('After');
    await until(() => engine.snapshot.sessions[0].title === 'After');
    utimesSync(session.path, mtime, mtime);
    await until(() => (engine.refresh(), engine.snapshot.sessions.length === 0));
    assert.equal(await title(), 'After');
  });

  it('follow a live session', async () => {
    const session = sandbox
      .session()
      .prompt('Go')
      .answer('One.', { input: 1e6, output: 0, cacheRead: 0 })
      .announce('idle');
    const { dashboard } = await serve();
    const { sessions } = await dashboard({ days: 1 }, {}, ({ tiles }) => {
      if (tiles[0].value === '$4.00') session.answer('Two.', { input: 500_000, output: 0, cacheRead: 0 });
      return tiles[0].value === '$6.00';
    });
    assertHas(sessions, [{ isOpen: true, project: 'shop', costUsd: 6 }]);
  });

  it('refuse what is no question', async () => {
    const { request } = await serve();
    assert.equal((await request({ type: 'delete' })).status, 400);
  });
});

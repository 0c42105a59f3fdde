import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { Guest } from '../../src/core/guests/guest';
import { markdownPieces } from '../../src/core/markdownExport';
import { cardOf } from '../../src/core/view/card';
import { until, useSandbox } from '../support/sandbox';

describe('a provider from another extension', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  function host(capabilities, onReport = () => {}) {
    const guest = new Guest({ id: 'toy', name: 'Toy', ...capabilities }, onReport);
    guest.start();
    sandbox.onDispose(() => guest.dispose());
    return guest;
  }
  const rows = ({ report }) => report.sessions.map(({ id, state, detail }) => [id, state, detail].join(' ').trim());

  it('is refused if it is malformed, with the field named', () => {
    for (const [fields, fault] of [
      [{ id: 'a:b' }, /id: expected lower-case/],
      [{ name: '\x1b' }, /name: /],
      [{ sessions: [] }, /sessions: expected a function/],
      [{ watch: ['relative'] }, /watch\.0: expected an absolute path/],
      [{ launcher: { command: 'toy' } }, /launcher\.argsFor/],
    ])
      assert.throws(() => host(fields), fault);
    assert.throws(() => new Guest(undefined), /expected object/);
  });

  it('may be a class, and is asked again when its folder changes', async () => {
    class Toy {
      id = 'toy';
      name = 'Toy';
      watch = [sandbox.home];
      state = 'idle';
      sessions() {
        return [{ id: 'a', state: this.state, title: null, detail: 'one\n\x1b[31mline' }];
      }
    }
    const toy = new Toy();
    const guest = new Guest(toy, () => {});
    sandbox.onDispose(() => guest.dispose());
    guest.start();
    await until(() => rows(guest)[0] === 'a idle one line');
    toy.state = 'working';
    writeFileSync(join(sandbox.home, 'news'), '');
    await until(() => rows(guest)[0] === 'a working one line', 3000);
  });

  it('shows a bad session as a row that says why, beside the good ones', async () => {
    const good = { id: 'a', state: 'idle' };
    const guest = host({ sessions: () => [good, good, null, { id: 'b', state: 'idle', costUsd: NaN }] });
    await until(() => guest.report.sessions.length > 0);
    assert.match(rows(guest).join('\n'), /^a idle\n#1 error .*twice\n#2 error .*object.*\n#3 error .*costUsd: .*$/);
    const flood = host({ sessions: () => Array(1e6) });
    await until(() => /at most 1000/.test(rows(flood)[0]));
  });

  it('marks its open rows when it hangs, drops the late answer, and recovers', async () => {
    const clock = sinon.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    try {
      const both = (state) => [
        { id: 'a', state },
        { id: 'b', state: 'closed' },
      ];
      const sessions = sinon.stub().returns(both('idle'));
      sessions.onSecondCall().callsFake(() => new Promise((resolve) => setTimeout(resolve, 6000, both('working'))));
      const guest = host({ sessions });
      await clock.tickAsync(17_000);
      assert.deepEqual(rows(guest), ['a error Toy’s sessions() failed: no answer in 5 s', 'b closed']);
      await clock.tickAsync(10_000);
      assert.deepEqual(rows(guest), ['a idle', 'b closed']);
      guest.dispose();
      await clock.tickAsync(60_000);
      assert.equal(sessions.callCount, 3);
    } finally {
      clock.restore();
    }
  });

  it('becomes a card with only what it reported, which closes with its process or its provider', async () => {
    const [watched, agent] = [sandbox.watch(), sandbox.idleProcess()];
    const tell = (report) => watched.engine.hear({ guest: 'toy', report });
    const limits = () => [{ windowMinutes: 60, usedPercent: 9 }];
    host({ sessions: () => [{ id: 'a', state: 'needs-input', pid: agent.pid }], limits }, tell);
    const session = await watched.until({ id: 'a' }, ({ state }) => state === 'needs-input');
    const { cost, context, tooltip, since } = cardOf(session, {});
    assert.deepEqual([cost, context, since, session.process.ancestors[0]], ['—', null, null, process.pid]);
    assert.doesNotMatch(tooltip, /Tokens|Burn/);
    assert.equal(watched.engine.snapshot.limits[0].usedPercent, 9);
    agent.kill('SIGKILL');
    await once(agent, 'exit');
    await watched.until({ id: 'a' }, ({ state }) => state === 'closed');
    tell(null);
    await until(() => watched.engine.snapshot.sessions.length + watched.engine.snapshot.limits.length === 0);
  });

  it('is never asked to change a session that has opened since, and its refusal is passed on', async () => {
    const session = { id: 'a', state: 'closed' };
    const keeper = { delete: sinon.fake(), rename: () => Promise.reject('that name is taken') };
    const guest = host({ sessions: () => [session], keeper });
    await assert.rejects(guest.change('a', { type: 'rename', title: 'B' }, false), /that name is taken/);
    await guest.change('a', { type: 'delete' }, true);
    session.state = 'idle';
    await assert.rejects(guest.change('a', { type: 'delete' }, false), /it is open/);
    assert.equal(keeper.delete.callCount, 0);
  });

  it('cannot break a launch or a redraw with its launcher', () => {
    const fail = () => assert.fail('boom');
    const { launcher } = host({
      launcher: { command: 'toy', argsFor: () => [1], renameLine: fail, readTitle: fail },
    }).agent;
    assert.throws(() => launcher.argsFor({}), /argsFor\(\) failed: 0: expected string/);
    assert.deepEqual([launcher.renameLine('a'), launcher.readTitle('a')], ['', null]);
  });

  it('gives its conversation in slices and as Markdown, or says why not', async () => {
    const messages = Array.from({ length: 450 }, (_, number) => ({ kind: 'reply', text: `Step ${number}` }));
    const guest = host({ conversation: (id) => (id === 'a' ? messages : [{ kind: 'song' }]) });
    const ask = (question, reply) => guest.ask(question, () => undefined, reply);
    const stretch = { side: 'before', offset: null };
    const read = (id) => new Promise((resolve) => ask({ type: 'conversation', id, stretch }, resolve));
    const { items, start } = (await read('toy:a')).slice;
    assert.deepEqual([items.length, start, items.at(-1).text], [200, 250, 'Step 449']);
    assert.match((await read('toy:b')).why, /conversation\(\) failed: kind: expected one of/);
    let markdown = '';
    for await (const { text } of markdownPieces(ask, { id: 'toy:a' })) markdown += text;
    assert.equal(markdown, `# a\n\nToy\n\n${messages.map(({ text }) => `${text}\n\n`).join('')}`);
  });
});

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { arrangementFrom, followingProcesses, inArrangedOrder, renamed } from '../../src/core/fleet/arrangement';
import { berthsFrom, hasConversation, storedBerths } from '../../src/core/fleet/berth';
import { Overlay } from '../../src/core/fleet/overlay';
import { whereaboutsFrom, windowOf, withWindow } from '../../src/core/fleet/whereabouts';
import { assertHas } from '../support/lines';
import { Rollout, used } from '../support/rollout';
import { useSandbox } from '../support/sandbox';

/** As version 1 stores them. Every later version must read these. */
const BERTHS = {
  version: 1,
  berths: [
    {
      id: 'b',
      agent: 'claude',
      sessionId: 'a',
      cwd: '/work/shop',
      title: 'Fix it',
      prompted: true,
      startedAt: 1.79e12,
      pid: 7,
      pidAt: 1.79e12,
      launchId: 'l',
      model: 'opus',
      effort: null,
      root: '/home/me/.claude-work',
      titledSession: null,
    },
  ],
};
const ARRANGEMENT = {
  version: 1,
  order: ['claude:c', 'claude:a'],
  pinned: ['claude:b'],
  names: { 'claude:a': { name: 'Mine', replaced: 'Fix it' } },
};

describe('what a window adds to the sessions', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('reads its stored forms whole, and anything else as nothing', () => {
    assert.deepEqual(storedBerths(berthsFrom(BERTHS)), BERTHS);
    assert.deepEqual(arrangementFrom(ARRANGEMENT), ARRANGEMENT);
    assert.deepEqual(berthsFrom({ berths: [7, { id: 'b' }] }), []);
    assert.deepEqual(arrangementFrom({ order: 'a', names: [1] }), { version: 1, order: [], pinned: [], names: {} });
  });

  it('puts pinned cards first, then moved ones, then the rest as they came', () => {
    const keys = ['e', 'a', 'b', 'c', 'd'].map((id) => `claude:${id}`);
    assert.equal(inArrangedOrder(ARRANGEMENT, keys).join().replaceAll('claude:', ''), 'b,c,a,e,d');
  });

  it('keeps a card’s name until the session itself is renamed', () => {
    const session = sandbox.session({ id: 'a' }).prompt('Fix it').announce('idle');
    const title = (arrangement = ARRANGEMENT) => new Overlay().apply(sandbox.read().sessions, [], arrangement)[0].title;
    assert.equal(title(), 'Mine');
    assert.equal(title(renamed(ARRANGEMENT, 'claude:a', null, null)), 'Fix it');
    session.title('The agent’s idea');
    assert.equal(title(), 'Mine');
    session.note({ type: 'custom-title', customTitle: 'Typed later' });
    assert.equal(title(), 'Typed later');
  });

  it('hands a card’s place and pin to the conversation that follows a clear, and not its title', () => {
    sandbox.session({ id: 'b', slot: 1 }).prompt('Fix it').announce('idle');
    const before = sandbox.read().sessions;
    const next = sandbox.session({ id: 'next', slot: 1 }).note({ type: 'custom-title', customTitle: 'Mine' });
    next.announce('idle', { name: 'Mine', nameSource: 'user' });
    const note = (by) =>
      writeFileSync(
        join(next.path.replace('.jsonl', ''), 'custom-title.json'),
        JSON.stringify({ customTitle: 'Mine', by }),
      );
    mkdirSync(next.path.replace('.jsonl', ''));
    note('carried');
    assertHas(sandbox.stateOf(next), { title: null });
    assertHas(followingProcesses(ARRANGEMENT, before, sandbox.read().sessions), { pinned: ['claude:next'] });
    note('user');
    assertHas(sandbox.stateOf(next), { title: 'Mine', titleSource: 'user' });
  });

  it('has a conversation to resume in a fork that has had no prompt, and none in a session that is only named', () => {
    const named = () => sandbox.session().note({ type: 'custom-title', customTitle: 'Mine' }).announce('idle');
    const message = { id: 'copied', model: 'claude-opus-5-6', content: [], usage: { input_tokens: 5 } };
    const branch = named().entry({ type: 'assistant', message, forkedFrom: { sessionId: 'parent' } });
    const parent = new Rollout(sandbox.codexRoot).prompt('Go').answer('Done.', used(100, 5));
    const sessions = [named(), branch, parent.fork()].map((session) => sandbox.stateOf(session));
    assertHas(
      sessions,
      [null, 'parent', parent.id].map((forkedFrom) => ({ forkedFrom, usage: { requests: 0 } })),
    );
    assert.deepEqual(sessions.map(hasConversation), [false, true, true]);
  });

  it('knows which window has a session, until its process changes, and stores nothing unless there is news', () => {
    const [a, b, resumed] = [
      ['a', 1],
      ['b', 2],
      ['a', 3],
    ].map(([id, pid]) => ({ agent: 'claude', id, process: { pid } }));
    const known = withWindow(
      whereaboutsFrom({ version: 1, windows: { 'claude:a@1': 'shop', 'claude:gone@9': 'old' } }),
      'api',
      [b],
      [a, b],
    );
    assert.deepEqual(known, { version: 1, windows: { 'claude:a@1': 'shop', 'claude:b@2': 'api' } });
    assert.deepEqual(
      [a, resumed].map((session) => windowOf(known, session)),
      ['shop', null],
    );
    assert.equal(withWindow(known, 'api', [b], [b]), known);
    for (const bad of [undefined, [], { version: 2, windows: known.windows }, { version: 1, windows: { a: 7 } }])
      assert.deepEqual(whereaboutsFrom(bad).windows, {});
  });

  it('gives a berth with no process a card that is never healthy, and the same object while unchanged', () => {
    const overlay = new Overlay();
    const card = (phase, failure = null) =>
      overlay.apply(
        [],
        [{ berth: BERTHS.berths[0], project: '/work/shop', phase, since: 1.79e12, failure }],
        arrangementFrom(null),
      )[0];
    assertHas(card('dormant'), { title: 'Fix it', state: 'closed', process: null });
    assertHas(card('failed', 'No CLI.'), { state: 'error', summary: 'No CLI.' });
    assertHas(card('dialog'), { state: 'needs-input', process: { pid: 7 } });
    assert.equal(card('dialog'), card('dialog'));
  });
});

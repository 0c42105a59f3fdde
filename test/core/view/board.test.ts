import assert from 'node:assert/strict';
import { keyOf } from '../../../src/core/model/session';
import { BoardFeed } from '../../../src/core/view/board';
import { cardOf } from '../../../src/core/view/card';
import { newestOf, sessionUnder } from '../../../src/core/view/focus';
import { isUnread, markRead, readMarksFrom } from '../../../src/core/view/readMarks';
import { costOf, levelOf } from '../../../src/core/view/wording';
import { assertHas } from '../../support/lines';
import { useSandbox } from '../../support/sandbox';

const VIEWPOINT = {
  marks: readMarksFrom(null, 0),
  active: null,
  demo: false,
  isHere: () => false,
  inWorkspace: () => false,
};

describe('the board', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const board = (viewpoint, options) =>
    new BoardFeed().next(sandbox.read(options), { ...VIEWPOINT, ...viewpoint }, Date.now());
  const key = ({ id }) => `claude:${id}`;

  it('puts the workspace’s projects first, keeps cards in starting order, and finds the longest wait', () => {
    const wait = (cwd, startedAt, statusUpdatedAt) =>
      sandbox.session({ cwd }).announce('waiting', { startedAt, statusUpdatedAt });
    const [late, early, api] = [wait('/a/shop', 20, 100), wait('/a/shop', 10, 300), wait('/a/api', 30, 200)];
    wait('/b/api', 40, 400);
    assertHas(board({ inWorkspace: ({ project }) => project === '/a/shop' }).layout, {
      needYou: 4,
      longestWait: key(late),
      groups: [
        { name: 'shop', cards: [key(early), key(late)] },
        { name: 'a/api', cards: [key(api)] },
        { name: 'b/api' },
      ],
    });
  });

  it('lists as closed only what was active today', () => {
    const [today, old] = [sandbox.session(), sandbox.session()];
    old.ago = 48 * 3_600_000;
    for (const session of [today, old]) session.prompt('Go').announce('idle').exit();
    assertHas(board().layout, { groups: [], closed: [key(today)] });
  });

  it('sends a card again only when it has changed', () => {
    sandbox.session().announce('idle');
    const [feed, snapshot] = [new BoardFeed(), sandbox.read()];
    assert.equal(feed.next(snapshot, VIEWPOINT, Date.now()).cards.length, 1);
    assert.equal(feed.next(snapshot, VIEWPOINT, Date.now()), null);
    assertHas(feed.next(snapshot, { ...VIEWPOINT, isHere: () => true }, Date.now()).cards, [{ elsewhere: null }]);
  });

  it('says what a session asks, where it runs and what it uses', () => {
    const session = sandbox.session().prompt('Go').announce('waiting', { tmux: 'work:@0.%0' });
    session.call('Write', { file_path: '/work/shop/src/cart.ts' }, { input: 5000, output: 0, cacheRead: 0 });
    const [card] = board().cards;
    assertHas(card, {
      line: { before: 'Allow Write ', code: 'src/cart.ts', after: '?' },
      facts: 'main · Opus 5.6',
      cost: '~$0.02',
      elsewhere: `Runs in tmux session work (pid ${process.pid})`,
    });
    assert.match(card.tooltip, /Tokens: 5k in 1 request\n.*\nBurn rate: 1k tokens a minute/);
  });

  it('keeps running sub-agents when there are too many to show', () => {
    const session = sandbox.session().prompt('Go').announce('busy');
    for (let n = 0; n < 8; n++) session.spawn(`Finished ${n}`).answer('Done.');
    session.spawn('Running');
    const [card] = board().cards;
    assertHas(card, { hiddenSubagents: 3, line: { before: 'Waiting on 1 of 9 sub-agents' } });
    assert.ok(card.subagents.some(({ task }) => task === 'Running'));
  });

  it('shows no cost before a session has been read', () => {
    const session = sandbox.session().prompt('Go').announce('busy');
    session.spawn('Audit');
    assertHas(cardOf({ ...sandbox.stateOf(session), loading: true }, { unread: false, here: false, shared: null }), {
      cost: '—',
      subagents: [{ cost: '—' }],
    });
  });

  it('marks a guess', () => {
    sandbox.session().prompt('Go');
    assertHas(board().cards, [{ status: 'Working (a guess)', line: { before: '~ Thinking…' } }]);
  });

  it('names the folders that it searched, and one that is missing', () => {
    assert.ok(board().layout.empty.lines.at(-1).includes(`${sandbox.root} (no such folder)`));
    const { layout } = board({}, { env: { CLAUDE_CONFIG_DIR: `${sandbox.folder('work')},/no/such` } });
    assert.deepEqual(layout.problems.lines, ['/no/such: no such folder']);
  });

  it('colours context by the way to compaction, not by the window', () => {
    const levels = [293_000, 294_000, 348_000, 349_000].map((tokens) =>
      levelOf({ tokens, window: 400_000, compactsAt: 367_000 }),
    );
    assert.deepEqual(levels, ['normal', 'warning', 'warning', 'critical']);
  });

  it('shows the higher of the two cost floors, and never $0 for an unknown price', () => {
    const cost = (costUsd, reportedCostUsd, unpricedModels = []) =>
      costOf({ state: 'closed', costUsd, reportedCostUsd, unpricedModels });
    assert.deepEqual(
      [cost(1, 1.5), cost(2, 1.5), cost(null, null, ['x']), cost(1, null, ['x']), cost(1, 2, ['x'])],
      ['$1.50', '~$2.00', 'unpriced', '~$1.00+', '$2.00+'],
    );
  });

  it('marks a finish unread until it is seen, but nothing from before the first start', () => {
    const finished = (minute) => ({ agent: 'claude', id: 'a', finishedAt: new Date(minute * 60_000).toISOString() });
    const marks = readMarksFrom(undefined, 60_000);
    assert.deepEqual(
      [0, 2].map((minute) => isUnread(marks, finished(minute))),
      [false, true],
    );
    const stored = JSON.parse(JSON.stringify(markRead(marks, finished(2), 180_000)));
    assert.deepEqual(stored, { version: 1, since: 60_000, seen: { [keyOf(finished(2))]: 120_000 } });
    assert.deepEqual(
      [2, 4].map((minute) => isUnread(readMarksFrom(stored, 0), finished(minute))),
      [false, true],
    );
  });

  it('gives a terminal to the agent nearest to it, and a workspace its own newest session', () => {
    const outer = { state: 'idle', lastActiveAt: '1', process: { pid: 20, ancestors: [10] } };
    const nested = { state: 'working', lastActiveAt: '2', process: { pid: 40, ancestors: [30, 20, 10] } };
    assert.deepEqual(
      [10, 20, 99].map((pid) => sessionUnder(pid, [nested, outer])),
      [outer, outer, null],
    );
    assert.deepEqual(
      [() => true, (one) => one === outer, () => false].map((belongs) => newestOf([outer, nested], belongs)),
      [nested, outer, null],
    );
  });
});

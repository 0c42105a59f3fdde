import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { askGh } from '../../src/core/pullRequests/gh';
import { decodePullRequest, describePullRequest } from '../../src/core/pullRequests/pullRequest';
import { PullRequestWatcher } from '../../src/core/pullRequests/watcher';
import { writeProgram } from '../support/programs';
import { useSandbox } from '../support/sandbox';

const OPEN = { number: 482, title: 'Carts', url: 'https://github.com/o/r/pull/482', state: 'OPEN', isDraft: false };
const run = (name, conclusion, year = '2026') => ({ name, conclusion, startedAt: `${year}-01-01T00:00:00Z` });
const found = (fields) => ({ kind: 'found', pullRequest: decodePullRequest({ ...OPEN, ...fields }) });

describe('a pull request', () => {
  const checks = (...statusCheckRollup) => ({ statusCheckRollup });
  const CASES = [
    [{ reviewDecision: '', statusCheckRollup: null }, 'open'],
    [
      { ...checks(run('a', 'SUCCESS'), run('b', 'SKIPPED')), reviewDecision: 'REVIEW_REQUIRED' },
      'checks pass · review needed',
    ],
    [{ ...checks(run('a', ''), { context: 'b', state: 'ERROR' }), isDraft: true }, 'draft · checks fail'],
    [{ ...checks({ context: 'b', state: 'PENDING' }), reviewDecision: 'APPROVED' }, 'checks running · approved'],
    [checks(run('a', 'SUCCESS', '2027'), run('a', 'FAILURE')), 'checks pass'],
    [checks(run('a', '', '0001'), run('a', 'FAILURE')), 'checks running'],
    [{ reviewDecision: 'CHANGES_REQUESTED' }, 'changes requested'],
    [{ ...checks(run('a', 'FAILURE')), state: 'MERGED' }, 'merged'],
    [{ state: 'CLOSED', isDraft: true }, 'closed'],
  ];
  for (const [fields, words] of CASES)
    it(`reads "${words}"`, () => assert.equal(describePullRequest(found(fields)), `#482 · ${words}`));

  it('links only to the web', () => assert.equal(found({ url: 'command:quit' }).pullRequest.url, null));
});

describe('asking gh', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const ask = async (script, { folder = sandbox.folder('shop'), timeout } = {}) => {
    if (script) writeProgram(join(sandbox.home, 'bin', 'gh'), script);
    const machine = { env: { PATH: join(sandbox.home, 'bin') }, platform: 'linux' };
    return describePullRequest(await askGh(folder, machine, { timeout }));
  };

  it("asks in the session's folder", async () => {
    assert.equal(await ask(`echo "$@" > asked; echo '${JSON.stringify(OPEN)}'`), '#482 · open');
    assert.match(readFileSync(join(sandbox.home, 'shop', 'asked'), 'utf8'), /^pr view --json number,\S+\n$/);
  });

  // The messages and codes are those of gh 2.102.
  it('tells no pull request from not being able to ask', async () => {
    assert.match(await ask(null), /^Could not ask GitHub: gh is not on PATH/);
    const fail = (message, code = 1) => ask(`echo '${message}' >&2; exit ${code}`);
    assert.equal(await fail('no pull requests found for branch "fix"'), 'No pull request');
    assert.equal(await fail('no git remotes found'), 'No pull request');
    assert.match(await fail('To get started with GitHub CLI', 4), /not signed in/);
    assert.equal(await fail('HTTP 401: Bad credentials'), 'Could not ask GitHub: HTTP 401: Bad credentials');
    assert.match(await ask('echo hello'), /not a pull request/);
    assert.match(await ask('echo {}'), /not a pull request/);
    assert.match(await ask('exec /bin/sleep 600', { timeout: 50 }), /did not answer in time/);
    assert.match(await ask('', { folder: join(sandbox.home, 'gone') }), /no longer exists/);
  });
});

describe('watching pull requests', () => {
  const shop = { folder: '/shop', branch: 'fix' };
  let clock, watcher, times, answer, changes;

  beforeEach(() => {
    clock = sinon.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
    [times, answer, changes] = [[], { kind: 'none' }, 0];
    const ask = async () => {
      times.push(Date.now() / 1000);
      return answer;
    };
    watcher = new PullRequestWatcher(ask, () => changes++);
    watcher.watch([shop, { ...shop }]);
  });
  afterEach(() => clock.restore());

  it('backs off while nothing changes', async () => {
    await clock.tickAsync('50:00');
    assert.deepEqual([times, changes], [[0, 30, 90, 210, 450, 930, 1830, 2730], 1]);
    assert.deepEqual([watcher.answerFor(shop), watcher.answerFor({ ...shop, branch: 'main' })], [answer, null]);
  });

  it('stays close while checks run', async () => {
    answer = found({ statusCheckRollup: [run('a', '')] });
    await clock.tickAsync('08:00');
    assert.deepEqual(times, [0, 30, 90, 210, 330, 450]);
  });

  it('asks at once after a refresh, also one that comes during a question', async () => {
    let resolve;
    answer = new Promise((settle) => (resolve = settle));
    await clock.tickAsync('05');
    watcher.refresh('/shop');
    resolve({ kind: 'none' });
    await clock.tickAsync('05');
    watcher.refresh('/elsewhere');
    await clock.tickAsync('05');
    watcher.refresh();
    await clock.tickAsync('05');
    assert.deepEqual(times, [0, 5, 15]);
  });

  it('keeps its back-off for a checkout that comes back, and asks nothing when stopped', async () => {
    await clock.tickAsync('10');
    watcher.watch([]);
    watcher.watch([shop]);
    await clock.tickAsync('10');
    watcher.dispose();
    watcher.refresh();
    await clock.tickAsync('50:00');
    assert.deepEqual(times, [0]);
  });
});

import assert from 'node:assert/strict';
import sinon from 'sinon';
import { HistoryKeeper } from '../../../src/core/live/historyKeeper';
import { HOUR, MINUTE } from '../../../src/format';

describe('keeping the history current', () => {
  let clock, news, duringScan;
  const scan = async () => ({ ledgers: [], warnings: duringScan() });
  const absorb = () => void (news += 1);
  async function updated(effect) {
    [news, duringScan] = [0, effect];
    const keeper = new HistoryKeeper(scan, absorb, sinon.fake(), () => String(news));
    await keeper.update();
    clock.tick(6 * MINUTE);
    return keeper;
  }
  beforeEach(() => (clock = sinon.useFakeTimers({ toFake: ['performance'] })));
  afterEach(() => clock.restore());

  it('waits an hour while nothing happens, and five minutes once something does', async () => {
    const [quiet, busy] = [await updated(() => []), await updated(() => [])];
    assert.equal(busy.isDue, false);
    clock.tick(HOUR);
    assert.equal(quiet.isDue, true);
    const woken = await updated(() => []);
    news += 1;
    assert.equal(woken.isDue, true);
  });

  it('does not wait the hour after news during a scan, or after a failure', async () => {
    assert.equal((await updated(() => ((news += 1), []))).isDue, true);
    assert.equal((await updated(() => ['the disk is full'])).isDue, true);
  });
});

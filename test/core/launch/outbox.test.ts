import assert from 'node:assert/strict';
import sinon from 'sinon';
import { Outbox } from '../../../src/core/launch/outbox';

describe('held text', () => {
  let clock, outbox, actions, outcomes, dropped, changes;
  const settle = () => clock.tickAsync(2000);
  const texts = () => outbox.held.map(({ text }) => text);

  beforeEach(() => {
    clock = sinon.useFakeTimers({ toFake: ['setTimeout'] });
    [actions, outcomes, dropped, changes] = [[], [], [], 0];
    const act = async (action) => {
      actions.push(action);
      const outcome = outcomes.shift() ?? 'done';
      if (outcome instanceof Error) throw outcome;
      return outcome;
    };
    const listener = { onChange: () => changes++, onDropped: (text, why) => dropped.push(`${text}: ${why}`) };
    outbox = new Outbox({ type: act, press: (key) => act(`<${key}>`) }, listener);
  });
  afterEach(() => clock.restore());

  it('waits, and says why, until the session is idle at an empty prompt', async () => {
    outbox.send('one\nline');
    outbox.send('two');
    const cases = [
      [null, 'empty', 'starting'],
      ['closed', 'empty', 'starting'],
      ['working', 'empty', 'busy'],
      ['needs-input', 'empty', 'asking'],
      ['idle', 'busy', 'busy'],
      ['idle', 'draft', 'draft'],
      ['idle', 'hidden', 'hidden'],
    ];
    for (const [state, prompt, reason] of cases) {
      outbox.observe(state, prompt);
      await settle();
      assert.deepEqual([outbox.reason, actions], [reason, []]);
    }
    outbox.observe('idle', 'empty');
    await settle();
    assert.deepEqual([actions, texts(), outbox.reason], [['one line', 'two'], [], null]);
  });

  it('lets a lagging state catch up before the next text', async () => {
    outbox.observe('idle', 'empty');
    outbox.send('one');
    outbox.send('two');
    await clock.tickAsync(300);
    outbox.observe('working', 'empty');
    await settle();
    assert.deepEqual([actions, texts()], [['one'], ['two']]);
  });

  it('tries again after a refusal, and never after a doubt', async () => {
    outcomes = ['user-typing', 'unconfirmed', new Error('Gone.')];
    outbox.observe('error', 'empty');
    outbox.send('one');
    outbox.send('two');
    await clock.tickAsync(0);
    assert.equal(outbox.reason, 'user-typing');
    await settle();
    assert.deepEqual(actions, ['one', 'one', 'two']);
    assert.match(dropped.join(), /^one: It was typed, but not seen.*two: Gone\.$/);
  });

  it('can be cancelled or replaced, and reports only changes', () => {
    const id = outbox.send('one');
    outbox.send('/rename a', 'title');
    outbox.send('/rename b', 'title');
    outbox.cancel(id);
    outbox.observe(null, 'hidden');
    assert.deepEqual([texts(), changes], [['/rename b'], 4]);
    outbox.cancel();
    assert.deepEqual(texts(), []);
    assert.throws(() => outbox.send('\x1b[0m\n'), /empty/);
  });

  it('clears by interrupting once, emptying the input and waiting for the prompt', async () => {
    outbox.observe('working', 'busy');
    outbox.send('old');
    outbox.clear('/clear');
    outbox.clear('/clear');
    await settle();
    outbox.observe('idle', 'draft');
    outbox.observe('idle', 'empty');
    await settle();
    assert.deepEqual(actions, ['<interrupt>', '<empty-input>', '/clear']);
    assert.deepEqual(dropped, ['old: The session was cleared first.']);
  });

  it('does not interrupt an idle session', async () => {
    outbox.observe('idle', 'empty');
    outbox.clear('/clear');
    await settle();
    assert.deepEqual(actions, ['/clear']);
  });

  it('spares a draft that is written long after a clear was asked for', async () => {
    outbox.observe('working', 'busy');
    outbox.clear('/clear');
    await clock.tickAsync(60_000);
    outbox.observe('idle', 'draft');
    await settle();
    assert.deepEqual([actions, outbox.reason], [['<interrupt>'], 'draft']);
  });
});

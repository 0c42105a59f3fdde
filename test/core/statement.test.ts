import assert from 'node:assert/strict';
import { cardOf } from '../../src/core/view/card';
import { assertHas } from '../support/lines';
import { useSandbox } from '../support/sandbox';

const STATE = { title: 'Port the cart', tldr: 'Half done', progress: { value: 0.5, label: '2 of 4' }, skill: 'review' };
const SHOWN = {
  title: 'Port the cart',
  summary: 'Half done',
  progress: { fraction: 0.5, label: '2 of 4' },
  skill: 'review',
};

describe('update_state', () => {
  let sandbox, session;
  useSandbox((next) => {
    sandbox = next;
    session = sandbox.session().prompt('Go').title('Made up').announce('busy');
  });
  const state = (input, caller = session) => caller.result(caller.call('mcp__lookout__update_state', input));
  const check = (expected) => assertHas(sandbox.stateOf(session), expected);
  const card = () => cardOf(sandbox.stateOf(session), {});

  it('sets the card, keeps what is absent and clears what is null', () => {
    state(STATE);
    check({ ...SHOWN, titleSource: 'update_state' });
    assert.equal(card().line.before, 'Half done');
    state({ progress: { value: 0.75 } });
    check({ ...SHOWN, progress: { fraction: 0.75, label: '75%' } });
    state({ title: null, tldr: null, progress: null, skill: null }).answer('Done.');
    check({ title: 'Made up', titleSource: 'agent', summary: 'Done.', progress: null, skill: null });
  });

  for (const [flag, look] of [
    ['needsInput', 'question'],
    ['error', 'error'],
  ]) {
    it(`shows ${flag} until the next prompt, which keeps the rest`, () => {
      state({ ...STATE, [flag]: 'No key' })
        .answer('Stopped.')
        .announce('idle');
      assertHas(card(), { look, line: { before: 'No key' } });
      check({ unflaggedState: 'idle' });
      session.prompt('<task-notification></task-notification>').announce('busy');
      assertHas(card(), { look });
      session.prompt('Here it is');
      check({ ...SHOWN, state: 'working' });
      state({ [flag]: 'Again' }).entry({
        type: 'attachment',
        attachment: { type: 'queued_command', commandMode: 'prompt' },
      });
      check({ state: 'working' });
    });
  }

  it('hides neither a real prompt nor a real failure, and flags no closed session', () => {
    state({ ...STATE, error: 'Tests fail' }).call('Bash', { command: 'rm x' });
    session.announce('waiting');
    check({ waitingFor: { detail: 'rm x' } });
    session.fail(529, 'Overloaded').announce('idle');
    check({ error: 'API overloaded (529)' });
    session.exit();
    check({ state: 'closed' });
  });

  it('gives way to a rename, earlier or later', () => {
    state(STATE).note({ type: 'custom-title', customTitle: 'Mine' });
    state({ title: 'Again' });
    check({ title: 'Mine', titleSource: 'user' });
  });

  it('takes nothing from a sub-agent, or from another server', () => {
    state({ ...STATE, error: 'Mine alone' }, session.spawn('Look'));
    session.call('mcp__other__update_state', STATE);
    check({ title: 'Made up', progress: null, state: 'working' });
  });

  it('starts afresh after /clear', () => {
    state({ ...STATE, needsInput: 'Which?' }).exit();
    session = sandbox.session().announce('idle');
    check({ title: null, summary: null, progress: null, state: 'idle' });
  });

  it('ignores a call that the server refuses', () => {
    state(STATE);
    for (const progress of [{ value: 40 }, { value: -1 }, { value: '0.2' }, { value: 1, label: 3 }, 0.2, {}])
      state({ title: 'Wrong', progress });
    state({ title: 'Wrong', needsInput: true });
    check({ ...SHOWN, state: 'working' });
  });

  it('keeps its text to one printable line', () => {
    state({ title: `a\x1b[31m\nb${'c'.repeat(5000)}` });
    assert.match(sandbox.stateOf(session).title, /^a bc{196}…$/);
  });
});

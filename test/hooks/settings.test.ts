import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { readSettings } from '../../src/hooks/setup';
import { useSandbox } from '../support/sandbox';
import { UserSetup } from '../support/setup';

const MODE = 'permissions.defaultMode';

describe('the settings editor', () => {
  let user;
  useSandbox((sandbox) => (user = new UserSetup(sandbox)));
  const view = (env = {}) => readSettings(user.target, env);
  const effective = (env) =>
    Object.fromEntries(view(env).settings.map(({ name, value, source }) => [name, `${value} from ${source}`]));

  it('gives each value with the scope that decides it', () => {
    user.write({ model: 'opus', effortLevel: 'low', permissions: { defaultMode: 'manual' } });
    user.write({ model: 'sonnet', effortLevel: 'high', permissions: { allow: [] } }, user.projectFile);
    user.write({ model: 'haiku' }, user.localFile);
    assert.deepEqual(effective(), {
      model: 'haiku from local',
      effortLevel: 'high from project',
      [MODE]: 'default from user',
      cleanupPeriodDays: '30 from default',
    });
  });

  it('puts a variable above every file', () => {
    user.write({ model: 'opus', env: { CLAUDE_CODE_EFFORT_LEVEL: 'max' } });
    const { model, effortLevel } = effective({ ANTHROPIC_MODEL: 'haiku' });
    assert.deepEqual([model, effortLevel], ['haiku from environment', 'max from environment']);
  });

  it('passes over what Claude Code passes over', () => {
    user.write({ effortLevel: 'max', permissions: { defaultMode: 'plan' } });
    user.write({ permissions: { defaultMode: 'bypassPermissions' } }, user.projectFile);
    user.write({ model: 'haiku', cleanupPeriodDays: 0 }, user.localFile);
    const { model, effortLevel, [MODE]: mode } = effective();
    assert.deepEqual([model, effortLevel, mode], ['null from default', 'null from default', 'plan from user']);
    assert.match(view().files[2].problem, /"cleanupPeriodDays" must be a whole number/);
    assert.deepEqual(view().settings[2].scopes[1].choices, ['default', 'acceptEdits', 'plan', 'dontAsk']);
  });

  it('does not take the user’s file for a project’s in the home folder', async () => {
    user.target.project = user.folder;
    user.write({ model: 'opus' });
    assert.equal(effective().model, 'opus from user');
    await assert.rejects(user.set('model', 'haiku', 'project'), /other than the home folder/);
  });

  it('writes to a project, and leaves no trace after an undo', async () => {
    await user.set('cleanupPeriodDays', ' 90', 'project');
    assert.deepEqual([user.values(user.projectFile), user.text()], [{ cleanupPeriodDays: 90 }, null]);
    await user.undo();
    assert.deepEqual(readdirSync(user.target.project), []);
  });

  it('changes the one of two equal keys that counts, and removes both', async () => {
    user.write('{"model":"a","x":1,"model":"b"}');
    await user.set('model', 'claude-opus-5-6[1m]');
    assert.equal(user.text(), '{"model":"a","x":1,"model":"claude-opus-5-6[1m]"}');
    await user.set('model', null);
    assert.equal(user.text(), '{"x":1}');
  });

  for (const [name, value, scope, cause] of [
    ...[0, -1, 1.5, '1,000', 'soon', ''].map((days) => ['cleanupPeriodDays', days, 'user', /whole number of days/]),
    ['effortLevel', 'max', 'user', /one of low, medium, high, xhigh, not "max"/],
    ['model', 'Opus 5', 'user', /a name, such as/],
    [MODE, 'constructor', 'user', /one of default/],
    [MODE, 'auto', 'local', /only in the user scope/],
    ['hooks', 'x', 'user', /"hooks" is none of model/],
  ]) {
    it(`refuses ${name} = ${JSON.stringify(value)} in the ${scope} scope`, () =>
      assert.rejects(user.set(name, value, scope), cause));
  }
});

import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { powershell, sh } from '../../src/hooks/install/shells';
import { refreshScripts, shellFor } from '../../src/hooks/setup';
import { useSandbox } from '../support/sandbox';
import { commandEntry, UserSetup } from '../support/setup';

describe('the state of the hooks and the wrapper', () => {
  let sandbox, user;
  useSandbox((next) => (user = new UserSetup((sandbox = next))).write({ statusLine: commandEntry('echo mine') }));
  const stateOf = (feature) => user.status(feature).state;

  it('says that something replaced the wrapper, and leaves the newcomer alone', async () => {
    await user.enable('statusline');
    user.write({ statusLine: commandEntry('newcomer') });
    assert.equal(stateOf('statusline'), 'replaced');
    await user.disable('statusline');
    assert.deepEqual([stateOf('statusline'), user.values().statusLine.command], ['off', 'newcomer']);
  });

  it('names the project file that shadows the wrapper, while hooks add up', async () => {
    for (const feature of ['hooks', 'statusline']) await user.enable(feature);
    assert.equal(user.status('statusline').shadowedBy, null);
    user.write({ statusLine: commandEntry('theirs'), hooks: {} }, user.projectFile);
    assert.deepEqual(user.status('statusline').shadowedBy, { file: user.projectFile, key: 'statusLine' });
    assert.equal(user.status('hooks').shadowedBy, null);
    user.write({ disableAllHooks: true }, user.localFile);
    for (const feature of ['hooks', 'statusline'])
      assert.deepEqual(user.status(feature).shadowedBy, { file: user.localFile, key: 'disableAllHooks' });
  });

  it('notices a missing event or script, and enabling mends it', async () => {
    await user.enable('hooks');
    const withoutStop = user.values();
    delete withoutStop.hooks.Stop;
    for (const damage of [() => user.write(withoutStop), () => rmSync(user.status('hooks').script)]) {
      damage();
      assert.equal(stateOf('hooks'), 'incomplete');
      await user.enable('hooks');
      assert.equal(stateOf('hooks'), 'on');
    }
  });

  it('takes over from another Lookout folder without wrapping or adding twice', async () => {
    for (const feature of ['hooks', 'statusline']) await user.enable(feature);
    const first = user.text();
    user.context.home = join(user.folder, '.moved');
    for (const feature of ['hooks', 'statusline']) {
      assert.equal(stateOf(feature), 'incomplete');
      await user.enable(feature);
    }
    assert.deepEqual(user.values(), JSON.parse(first.replaceAll('.lookout', '.moved')));
  });

  it('will not wrap a command that has the wrapper inside it', async () => {
    await user.enable('statusline');
    user.write({ statusLine: commandEntry(`other-tool ${JSON.stringify(user.values().statusLine.command)}`) });
    await assert.rejects(user.enable('statusline'), /in a way that Lookout did not write/);
    assert.equal(stateOf('statusline'), 'unknown');
  });

  it('refuses a status line of another form', async () => {
    user.write({ statusLine: 'echo mine' });
    await assert.rejects(user.enable('statusline'), /"statusLine" is not of the form/);
  });

  it('updates the scripts that are installed, and installs no other', async () => {
    await user.enable('hooks');
    const { script } = user.status('hooks');
    const current = user.text(script);
    user.write('# an older version', script);
    refreshScripts(user.context, user.target);
    assert.deepEqual([user.text(script), existsSync(user.status('statusline').script)], [current, false]);
  });

  it('chooses PowerShell only on Windows without Git Bash', () => {
    const [git, bash] = ['cmd/git.exe', 'bin/bash.exe'].map((path) => join(sandbox.home, 'Git', path));
    for (const program of [git, bash]) user.write('', program);
    chmodSync(git, 0o755);
    assert.equal(shellFor('darwin', {}), sh);
    assert.equal(shellFor('win32', { Path: sandbox.home }), powershell);
    const onPath = { Path: [sandbox.home, join(git, '..')].join(delimiter) };
    for (const env of [onPath, { CLAUDE_CODE_GIT_BASH_PATH: bash }, { ProgramFiles: sandbox.home }])
      assert.equal(shellFor('win32', env).extension, '.sh');
  });

  it('gives Codex the PowerShell hook on Windows, even with Git Bash', async () => {
    user.context.shell = shellFor('win32', { CLAUDE_CODE_GIT_BASH_PATH: process.execPath });
    user.target = { agent: 'codex', root: sandbox.folder('.codex') };
    await user.enable('hooks');
    const { hooks } = user.values(join(user.target.root, 'hooks.json'));
    assert.match(hooks.PermissionRequest[0].hooks[0].command, /^powershell .*lookout-hook\.ps1' codex /);
    assert.equal(user.status('hooks').state, 'on');
  });
});

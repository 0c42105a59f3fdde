import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, symlinkSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path, { join } from 'node:path';
import sinon from 'sinon';
import { FolderWatchers } from '../../src/core/io/folderWatchers';
import { expandHome, usualSpelling } from '../../src/core/io/paths';
import { FollowedFile } from '../../src/core/live/followedFile';
import { costOf } from '../../src/core/view/wording';
import { scriptNamed } from '../../src/hooks/install/scripts';
import { powershell } from '../../src/hooks/install/shells';
import { lookout } from '../support/cli';
import { assertHas, jsonLines, reply, tokens, writeTranscript } from '../support/lines';
import { hookPayload, savedPayloads, statusPayload } from '../support/payloads';
import { Rollout, used } from '../support/rollout';
import { useSandbox } from '../support/sandbox';
import { UserSetup } from '../support/setup';

describe('faults that similar tools have shipped', () => {
  let sandbox, home;
  useSandbox((next) => (home = join((sandbox = next).home, '.lookout')));

  it('a reply that grows between two reads has the same total live, from the history and from scratch', async () => {
    const file = writeTranscript(sandbox.root, 'a.jsonl', [reply('m', tokens(5, 2))]);
    const reported = (env) => lookout(sandbox, ['usage', '--json'], env).json().total.usage;
    const live = sandbox.watch();
    await live.until({ id: 'a' }, ({ usage }) => usage.output === reported().output, 30_000);
    appendFileSync(file, jsonLines([reply('m', tokens(5, 90))]));
    const { usage } = await live.until({ id: 'a' }, (session) => session.usage.output > 2, 30_000);
    assertHas(usage, { requests: 1, input: 5, output: 90 });
    assert.deepEqual([reported(), reported({ LOOKOUT_HOME: sandbox.folder('fresh') })], [usage, usage]);
  });

  it('a status line that names too small a window is not believed', () => {
    const context_window = {
      context_window_size: 200_000,
      current_usage: { input_tokens: 500_000 },
      used_percentage: 100,
    };
    const session = sandbox.session({ model: 'claude-sonnet-4-6' }).answer('Done.', { input: 500_000, cacheRead: 0 });
    session.save(home, null, { model: { id: session.model }, context_window, prompt_cache: {} });
    assertHas(sandbox.stateOf(session), { context: { window: 1e6, percent: 50 }, statusLine: { context: true } });
  });

  it('a cost that may lack a sub-agent’s final usage is marked as an estimate, until the agent gives its own', () => {
    const session = sandbox.session().prompt('Go').announce('busy');
    session.spawn('Audit').answer('Cut short.', { input: 200_000, output: 1, cacheRead: 0 }, null);
    assert.match(costOf(sandbox.stateOf(session)), /^~\$/);
    session.answer('Done.').note({ type: 'cost-state', totalCostUSD: 9 }).exit();
    assert.equal(costOf(sandbox.stateOf(session)), '$9.00');
  });

  it('transcripts are read after the first cards: waiting sessions’ first, and closed ones’ last', async () => {
    const [closed, busy, waiting] = Array.from({ length: 3 }, () => sandbox.session().prompt('Go'));
    busy.announce('busy');
    waiting.announce('waiting', { waitingFor: 'permission prompt' });
    const read = sinon.spy(FollowedFile.prototype, 'read');
    sandbox.onDispose(() => read.restore());
    const live = sandbox.watch();
    assert.deepEqual([live.snapshots[0].sessions.length, read.callCount], [2, 0]);
    await live.until(closed, ({ title }) => title === 'Go');
    const order = new Set(read.thisValues.map(({ file }) => file.sessionId));
    assert.deepEqual([...order], [waiting.id, busy.id, closed.id]);
  });

  it('hooks have the exact shape, and only events that Claude Code knew before 2.1.101', async () => {
    const known = /^(Session(Start|End)|UserPromptSubmit|(Pre|Post)ToolUse|PermissionRequest|Notification|Stop)$/;
    const user = new UserSetup(sandbox);
    await user.enable('hooks');
    const { hooks } = user.values();
    const { command } = hooks.Stop[0].hooks[0];
    for (const [event, groups] of Object.entries(hooks)) {
      assert.match(event, known);
      assert.deepEqual(groups, [{ hooks: [{ type: 'command', command, async: true }] }]);
    }
  });

  it('a Stop hook is no finish while a sub-agent works', () => {
    const session = sandbox.session().prompt('Go').save(home, 'UserPromptSubmit');
    const agent = session.spawn('Audit');
    session.answer('It runs in the background.').save(home, 'Stop');
    assertHas(sandbox.stateOf(session), { state: 'working', guessed: false, finishedAt: null });
    agent.answer('Done.');
    assertHas(sandbox.stateOf(session), { state: 'idle' });
  });

  it('a card keeps no messages: 120 MB of them are read within 24 MB of heap', () => {
    const [session, text] = [sandbox.session(), 'word'.repeat(50_000)];
    for (let turn = 0; turn < 150; turn++) {
      const call = session.prompt(text).call('Bash', { command: text });
      session.result(call, {}, { content: text, is_error: true }).answer(text);
    }
    const { status, stderr, json } = lookout(sandbox, ['sessions', '--all', '--json'], {
      NODE_OPTIONS: '--max-old-space-size=24',
    });
    assert.equal(status, 0, stderr.slice(0, 500));
    assertHas(json().sessions, [{ usage: { requests: 300 } }]);
  });

  it('no more than 512 folders are watched', () => {
    const watchers = new FolderWatchers(() => undefined);
    sandbox.onDispose(() => watchers.dispose());
    const folders = Array.from({ length: 520 }, (_, index) => sandbox.folder(String(index)));
    assert.deepEqual(watchers.keep(folders), folders.slice(0, 512));
  });

  it('the scripts need no Node and no package runner, and open no transcript', async () => {
    const [user, bin, pipe] = [new UserSetup(sandbox), sandbox.folder('bin'), join(sandbox.home, 'pipe')];
    for (const name of ['cat', 'find', 'head', 'mkdir', 'mv', 'rm'])
      symlinkSync(spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim(), join(bin, name));
    // Opening this would wait for ever.
    spawnSync('mkfifo', [pipe]);
    for (const feature of ['hooks', 'statusline']) await user.enable(feature);
    const { hooks, statusLine } = user.values();
    for (const [kind, { command }, payload] of [
      ['hooks', hooks.Stop[0].hooks[0], hookPayload('a', 'Stop')],
      ['status', statusLine, statusPayload('a')],
    ]) {
      const input = `${JSON.stringify({ ...payload, transcript_path: pipe })}\n`;
      const options = { input, env: { PATH: bin }, encoding: 'utf8', timeout: 50_000 };
      assertHas(spawnSync('/bin/sh', ['-c', command], options), { status: 0, stderr: '' });
      assert.equal(savedPayloads(user.home, kind).length, 1);
    }
  });

  it('a script’s path on Windows has forward slashes, and no part of the extension’s own', () => {
    const { context } = new UserSetup(sandbox);
    try {
      for (const name of ['resolve', 'sep']) sinon.stub(path, name).value(path.win32[name]);
      syncBuiltinESMExports();
      const script = scriptNamed({ ...context, home: 'C:\\Users\\A B\\.lookout' }, 'hook');
      assert.equal(script.path, 'C:/Users/A B/.lookout/bin/lookout-hook.sh');
    } finally {
      sinon.restore();
      syncBuiltinESMExports();
    }
  });

  it('a PowerShell command starts with a bare program name, and quotes only its arguments', () => {
    const script = 'C:/Users/A B/.lookout/bin/lookout.ps1';
    for (const line of [powershell.hook(script, 'claude', null), powershell.wrap(script, '"C:\\A B\\line.exe"')])
      assert.match(line, /^powershell [\w -]+ 'C:\/Users\/A B\/\.lookout\/bin\/lookout\.ps1' [^'"]+$/);
  });

  it('a root outside the home folder is read, and a network path keeps its spelling', () => {
    sandbox.session().answer('Done.', { input: 70 });
    const env = { HOME: sandbox.folder('another-home'), CLAUDE_CONFIG_DIR: sandbox.root };
    assert.equal(lookout(sandbox, ['usage', '--json'], env).json().total.usage.input, 70);
    const share = String.raw`\\wsl.localhost\Ubuntu\home\me\.claude`;
    assert.equal(usualSpelling(expandHome(share, sandbox.home)), share);
  });

  it('CODEX_HOME is honoured, and named when it is missing', () => {
    new Rollout(sandbox.folder('elsewhere')).prompt('Go').answer('Done.', used(70, 1));
    const { json, stderr } = lookout(sandbox, ['usage', '--json'], { CODEX_HOME: '~/elsewhere,/no/such' });
    assert.deepEqual([json().total.usage.input, stderr], [70, 'lookout: no Codex folder at /no/such\n']);
  });
});

import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findCli } from '../../../src/core/launch/findProgram';
import { describeExit, planLaunch, renameLine, stateServer } from '../../../src/core/launch/plan';
import { launcher } from '../../../src/core/providers/claude/launcher';
import { findRelayNode } from '../../../src/hooks/relay/node';
import { withoutRelay } from '../../../src/hooks/relay/start';
import { writeProgram } from '../../support/programs';
import { useSandbox } from '../../support/sandbox';

const ID = '0b0e7c1e-52b1-4c57-9d0e-3f6a1c2d4e5f';

describe('launching', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const at = (path) => join(sandbox.home, path);
  const find = (value, more) =>
    findCli(launcher, {
      setting: { name: 'lookout.claude.command', value },
      home: sandbox.home,
      env: { PATH: at('bin') },
      platform: 'linux',
      extensionFolder: at('extension'),
      ...more,
    });
  const plan = (request) =>
    planLaunch(launcher, { path: '/cli', args: [] }, { kind: 'new', sessionId: ID, cwd: sandbox.home, ...request }, 1);

  it('finds the CLI in its install folders, then its extension, then on PATH', () => {
    const folders = ['.local/bin', '.claude/local', 'extension/resources/native-binary', 'bin'];
    for (const path of folders.map((folder) => writeProgram(at(`${folder}/claude`)))) {
      assert.deepEqual(find(''), { path, args: [] });
      rmSync(path);
    }
    assert.throws(() => find(''), /Cannot find claude in .* Install Claude Code .* or set lookout.claude.command/);
  });

  it('ignores a relative folder on PATH', () => {
    writeProgram(at('bin/claude'));
    assert.throws(() => find('', { env: { PATH: relative('.', at('bin')) } }), /Cannot find/);
  });

  it('takes the setting, or says what is wrong with it', () => {
    writeProgram(at('.local/bin/claude'));
    const path = writeProgram(at('bin/my claude'));
    for (const value of [path, '~/bin/my claude', 'my claude']) assert.equal(find(value).path, path);
    assert.throws(() => find(at('gone')), /gone does not exist\. Set lookout.claude.command/);
    assert.throws(() => find(at('bin')), /is not a file/);
    assert.throws(() => find('claude --verbose'), /cannot have arguments/);
    chmodSync(path, 0o644);
    assert.throws(() => find(path), /cannot be run: permission denied/);
  });

  it('runs what a Windows shim would run, and never the shim', () => {
    const windows = { platform: 'win32', env: { Path: at('bin') } };
    const shim = (line) => writeProgram(at('bin/claude.cmd'), line);
    const [exe, script] = ['claude.exe', 'cli.js'].map((name) => writeProgram(at(`bin/node_modules/cc/${name}`)));
    shim('"%dp0%\\node_modules\\cc\\claude.exe"   %*');
    assert.deepEqual(find('', windows), { path: exe, args: [] });
    shim('IF EXIST "%dp0%\\node.exe" (\n)\n"%_prog%"  "%dp0%\\node_modules\\cc\\cli.js" %*');
    assert.throws(() => find('', windows), /needs Node/);
    const node = writeProgram(at('bin/node.exe'));
    assert.deepEqual(find('', windows), { path: node, args: [script] });
    shim('wsl claude %*');
    assert.throws(() => find('', windows), /Cannot tell which program .* to an \.exe/);
  });

  it('adds nothing that was not asked for', () => {
    assert.deepEqual(plan({}).args, [`--session-id=${ID}`]);
    assert.deepEqual(plan({ kind: 'resume' }).args, [`--resume=${ID}`]);
    const { args } = plan({ stateServer: stateServer('/node', '/mcp.cjs') });
    assert.deepEqual(args.slice(2), ['--allowedTools=mcp__lookout__update_state']);
  });

  it('keeps a message and its files from becoming flags or control sequences', () => {
    const files = [writeProgram(at('--help me')), writeProgram(at('a"#b'))];
    assert.deepEqual(plan({ model: 'opus[1m]', message: '--bare\x1b[2J\nnext', files }).args.slice(1), [
      '--model=opus[1m]',
      '--',
      '--bare [2J\nnext @"--help me" (read the file "a\\"#b") ',
    ]);
    assert.equal(renameLine(launcher, ' a\r\n\x1b]0;b\x07 '), '/rename a ]0;b');
    assert.equal(renameLine(launcher, '\x03'), null);
  });

  it('names what is wrong with a request', () => {
    const cases = [
      [{ cwd: at('gone') }, /The folder .*gone no longer exists\. Restore it/],
      [{ cwd: writeProgram(at('file')) }, /is not a folder/],
      [{ sessionId: '--continue' }, /not a session's id/],
      [{ model: '--dangerously-skip-permissions' }, /not a model's name/],
      [{ model: 'opus; rm x' }, /not a model's name/],
      [{ effort: 'huge' }, /Choose from low, medium/],
      [{ files: [at('gone')] }, /does not exist/],
      [{ files: ['file'] }, /not a full path/],
      [{ files: [writeProgram(at('a\x1bb'))] }, /a b: its name holds a control character/],
    ];
    for (const [request, cause] of cases) assert.throws(() => plan(request), cause);
  });

  it('runs a relay on Windows only with a Node that passes a paste on, and never through its shim', () => {
    const bin = sandbox.folder('node');
    const nodeOn = (platform) => findRelayNode({ platform, env: { PATH: bin } }, 'the editor');
    assert.deepEqual([nodeOn('darwin'), nodeOn('win32')], ['the editor', null]);
    for (const [uv, expected] of [
      ['1.46.0', null],
      ['1.51.0', process.execPath],
      ['2.0.0', process.execPath],
    ]) {
      const pretend = `Object.defineProperty(process.versions, 'uv', { value: '${uv}' })`;
      writeProgram(join(bin, 'node.exe'), `exec ${process.execPath} "$1" "${pretend}; $2"`);
      assert.equal(nodeOn('win32'), expected);
    }
  });

  it('starts without a relay, unless the editor would expand an argument', () => {
    const { shellPath, shellArgs, env } = withoutRelay(plan({}));
    assert.deepEqual([shellPath, shellArgs, env.CLAUDECODE], ['/cli', [`--session-id=${ID}`], null]);
    assert.throws(() => withoutRelay(plan({ files: [writeProgram(at('${command:x}'))] })), /would replace/);
  });

  it('describes every exit but a good one', () => {
    const words = (exit) => describeExit({ failed: null, code: 0, early: false, lines: [], ...exit });
    assert.equal(words({}), null);
    assert.equal(words({ early: true }), 'It exited at once, with code 0.');
    assert.equal(words({ code: 2, lines: ['Out of', ' memory'] }), 'It exited with code 2: Out of memory');
    assert.equal(words({ failed: 'launch', code: 1, lines: ['No folder.'] }), 'No folder.');
  });
});

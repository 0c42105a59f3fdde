import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../support/cli';
import { useSandbox } from '../support/sandbox';
import { commandEntry, UserSetup } from '../support/setup';

const ORIGINAL = '{\n\t"statusLine": { "type": "command", "command": "echo mine" }\n}\n';

describe('lookout setup', () => {
  let sandbox, user;
  useSandbox((next) => (user = new UserSetup((sandbox = next))).write(ORIGINAL));

  const setup = (words, { input = '', env, paths = [], through = [] } = {}) => {
    const [program, ...args] = [...through, process.execPath, CLI, 'setup', ...words.split(' '), ...paths];
    const all = { ...sandbox.env, HOME: user.folder, ...env };
    return spawnSync(program, args, { env: all, input, cwd: user.target.project, encoding: 'utf8' });
  };
  const states = (options) =>
    JSON.parse(setup('status --json', options).stdout).roots.flatMap(({ features }) =>
      features.map(({ state }) => state),
    );

  it('shows the change, and the script when asked, before it goes ahead', () => {
    const { status, stdout } = setup('enable statusline', { input: 'r\ny\n' });
    assert.equal(status, 0);
    assert.match(
      stdout,
      /^-\t"statusLine".*"echo mine".*\n\+\t"statusLine".*lookout-claude-statusline\.sh.*; echo mine"/m,
    );
    const script = user.text(user.status('statusline').script);
    assert.ok(stdout.includes(script));
    assert.equal(setup('script statusline').stdout, script);
    assert.deepEqual(states(), ['off', 'on']);
  });

  it('writes nothing without a yes', () => {
    for (const input of ['n\n', '\n', 'yesterday\n', '']) {
      const { status, stderr } = setup('enable hooks', { input });
      assert.equal(status, 1);
      assert.match(stderr, input ? /was not changed\n$/ : /no answer.*--yes/);
    }
    assert.deepEqual(states(), ['off', 'off']);
    assert.deepEqual([user.text(), existsSync(user.home)], [ORIGINAL, false]);
  });

  it('enables, disables and undoes', () => {
    setup('enable hooks --yes');
    const enabled = user.text();
    assert.match(setup('enable hooks').stdout, /^Nothing to change/);
    setup('disable hooks --yes');
    assert.equal(user.text(), ORIGINAL);
    setup('undo', { input: 'y\n' });
    assert.deepEqual([user.text(), states()], [enabled, ['on', 'off']]);
  });

  it('fails on a file that Claude Code could not parse, with the line', () => {
    const broken = ORIGINAL.replace(' }', ' },');
    user.write(broken);
    for (const words of ['enable hooks -y', 'disable statusline -y', 'set model opus -y', 'status', 'settings']) {
      const { status, stderr } = setup(words);
      assert.equal(status, 1);
      assert.match(stderr, /^lookout: .*settings\.json: line 2 has a trailing comma[^\n]*\n$/);
    }
    assert.equal(user.text(), broken);
  });

  it('loses nothing when the disk fills up', () => {
    const large = JSON.stringify({ note: 'x'.repeat(50_000) });
    user.write(large);
    // A size limit stands in for a full disk, which sends no signal.
    const env = { NODE_OPTIONS: "--import=data:text/javascript,process.on('SIGXFSZ',()=>{})" };
    const through = ['sh', '-c', 'ulimit -f 40 && exec "$@"', 'sh'];
    const { status, stderr } = setup('enable hooks -y', { env, through });
    assert.equal(status, 1);
    assert.match(stderr, /file too large/);
    assert.deepEqual([user.text(), readdirSync(join(user.home, 'backups'))], [large, []]);
  });

  it('says in words what shadows or replaced the wrapper', () => {
    setup('enable statusline -y');
    user.write({ statusLine: commandEntry('theirs') }, user.projectFile);
    assert.ok(setup('status').stdout.includes(`statusline  on, but shadowed by "statusLine" in ${user.projectFile}`));
    assert.match(setup('status --project', { paths: [sandbox.home] }).stdout, /statusline {2}on\n/);
    user.write(ORIGINAL);
    assert.match(setup('status').stdout, /statusline {2}replaced by something else/);
  });

  it('acts on every root, or on the one named', () => {
    const work = sandbox.folder('work');
    const env = { CLAUDE_CONFIG_DIR: `${user.target.root},${work}` };
    setup('enable hooks', { env, input: 'y\ny\n' });
    setup('enable statusline -y --root', { env, paths: [work] });
    assert.deepEqual(states({ env }), ['on', 'off', 'on', 'on']);
    assert.match(setup('enable hooks -y --root', { env, paths: [sandbox.home] }).stderr, /--root must be one of/);
  });

  it('shows and changes settings by scope', () => {
    setup('set model opus -y');
    setup('set model haiku --scope project -y');
    assert.match(setup('settings').stdout, /^model +haiku +project +fable, opus/m);
    setup('unset model --scope project -y');
    assert.equal(JSON.parse(setup('settings --json').stdout).roots[0].settings[0].source, 'user');
    assert.equal(setup('set cleanupPeriodDays 0 -y').status, 1);
  });

  it('prints a file’s control characters as text', () => {
    user.write('{"note":"\u009b2J\u202e"}');
    assert.match(setup('enable hooks').stdout, /^-\{"note":" 2J "\}/m);
  });

  it('exits with 2 on wrong usage', () => {
    for (const words of ['enable', 'enable hook', 'set model opus --scope team']) assert.equal(setup(words).status, 2);
  });
});

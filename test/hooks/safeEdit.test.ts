import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { writeWhole } from '../../src/core/io/writeWhole';
import { applyPlan, previewOf } from '../../src/hooks/setup';
import { PROJECT, useSandbox } from '../support/sandbox';
import { commandEntry, UserSetup } from '../support/setup';

const ORIGINAL = '{\n  "model": "opus"\n}\n';

describe('the safe edit', () => {
  let sandbox, user;
  useSandbox((next) => (user = new UserSetup((sandbox = next))).write(ORIGINAL));

  it('previews the exact change without writing, and then keeps a private backup', async () => {
    const plan = user.plan('hooks');
    assert.deepEqual([user.text(), existsSync(user.home)], [ORIGINAL, false]);
    const { backup } = await applyPlan(plan);
    assert.equal(user.text(), applyPatch(ORIGINAL, previewOf(plan)));
    assert.equal(user.text(backup), ORIGINAL);
    for (const name of ['', ...readdirSync(user.home, { recursive: true })])
      assert.equal(statSync(join(user.home, name)).mode & 0o077, 0, name);
  });

  for (const [content, cause] of [
    ['{\n  // mine\n  "a": 1\n}', 'line 2 has a comment'],
    ['{\r\n  "a": 1 /* x */\r\n}', 'line 2 has a comment'],
    ['{\n  "a": 1,\n\n}', 'line 2 has a trailing comma'],
    ['{\n  "a": [\n    1,\n  ]\n}', 'line 3 has a trailing comma'],
    ['{\n  "a": 1\n  "b": 2\n}', 'line 3 is not valid JSON (comma expected)'],
    ['{\n  "a": "C:\\Users"\n}', 'line 2 is not valid JSON (invalid escape character)'],
    ['{"a": 1', 'line 1 is not valid JSON (close brace expected)'],
    ['[]', 'it is not a JSON object'],
    [Buffer.from('{"a":"é"}', 'latin1'), 'it is not UTF-8 text'],
    ['{"hooks":[]}', '"hooks" is not an object'],
    ['{"hooks":{"Stop":{}}}', '"hooks.Stop" is not a list'],
  ]) {
    it(`refuses ${JSON.stringify(String(content))}, and touches nothing`, async () => {
      user.write(content);
      await assert.rejects(user.enable('hooks'), ({ message }) => message.includes(`${user.file}: ${cause}`));
      assert.deepEqual([user.bytes(), existsSync(user.home)], [Buffer.from(content), false]);
    });
  }

  it('refuses a folder in the file’s place', async () => {
    rmSync(user.file);
    mkdirSync(user.file);
    await assert.rejects(user.enable('hooks'), /it is not a file/);
  });

  it('refuses a read-only file, also one that became so after the preview', async () => {
    const plan = user.plan('hooks');
    chmodSync(user.file, 0o444);
    await assert.rejects(user.enable('hooks'), /it is read-only/);
    await assert.rejects(applyPlan(plan), /it is read-only/);
    assert.deepEqual([user.text(), user.status('hooks').state], [ORIGINAL, 'off']);
    await assert.rejects(user.undo(), /no change to undo/);
  });

  it('keeps what was written after the preview', async () => {
    const plan = user.plan('hooks');
    user.write('{"model":"haiku"}');
    await assert.rejects(applyPlan(plan), /something else changed it/);
    assert.equal(user.text(), '{"model":"haiku"}');
  });

  it('looks a last time when the new bytes are ready, and can still stop', () => {
    const lastCheck = () =>
      assert.fail(
        readdirSync(user.target.root)
          .map((name) => user.text(join(user.target.root, name)))
          .join('|'),
      );
    assert.throws(() => writeWhole(user.file, Buffer.from('new'), { lastCheck }), { message: `${ORIGINAL}|new` });
    assert.deepEqual([user.text(), readdirSync(user.target.root)], [ORIGINAL, ['settings.json']]);
  });

  it('lets one of two writers win, and tells the other', async () => {
    const results = await Promise.allSettled(['hooks', 'statusline'].map(user.plan).map(applyPlan));
    const states = ['hooks', 'statusline'].map((feature) => user.status(feature).state);
    assert.deepEqual(states.toSorted(), ['off', 'on']);
    assert.match(results[states.indexOf('off')].reason.message, /something else changed it/);
  });

  it('takes over the lock of a process that died', async () => {
    const lock = join(user.home, 'setup.lock');
    mkdirSync(lock, { recursive: true });
    utimesSync(lock, 0, 0);
    await user.enable('hooks');
    assert.deepEqual([user.status('hooks').state, existsSync(lock)], ['on', false]);
  });

  it('keeps the old file when the disk takes only part of the new one', () => {
    const write = `import { writeWhole } from './src/core/io/writeWhole';
      process.on('SIGXFSZ', () => {});
      writeWhole(process.argv[1], Buffer.alloc(20_000_000));`;
    const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', write, user.file];
    const options = { cwd: PROJECT, env: sandbox.env, encoding: 'utf8' };
    const { stderr } = spawnSync('sh', ['-c', 'ulimit -f 10000 && exec "$@"', 'sh', ...node], options);
    assert.match(stderr, /EFBIG/);
    assert.deepEqual([user.text(), readdirSync(user.target.root)], [ORIGINAL, ['settings.json']]);
  });

  it('changes nothing when it cannot make a backup', async () => {
    user.write('', join(user.home, 'backups'));
    await assert.rejects(user.enable('hooks'), /backups: not a directory/);
    assert.equal(user.text(), ORIGINAL);
  });

  it('keeps the latest 50 backups', async () => {
    for (let days = 1; days <= 52; days++) await user.set('cleanupPeriodDays', days);
    const names = readdirSync(join(user.home, 'backups'));
    assert.deepEqual([names.length, names[0]], [150, '000003.after']);
  });

  it('never overwrites a damaged or a newer record', async () => {
    await user.enable('hooks');
    const record = join(user.home, 'setup', readdirSync(join(user.home, 'setup'))[0]);
    for (const [content, cause] of [
      ['{"format":2}', /newer Lookout/],
      ['{"format":1,"notes":', /damaged; delete it/],
    ]) {
      writeFileSync(record, content);
      await assert.rejects(user.disable('hooks'), cause);
      assert.equal(user.text(record), content);
    }
  });

  describe('undo', () => {
    it('steps back through each change, to the byte', async () => {
      const texts = [];
      for (const step of [() => user.enable('hooks'), () => user.set('model', null), () => user.disable('hooks')]) {
        texts.push(user.text());
        await step();
      }
      for (const text of texts.reverse()) {
        await user.undo();
        assert.equal(user.text(), text);
      }
      assert.equal(user.status('hooks').state, 'off');
      await assert.rejects(user.undo(), /no change to undo/);
    });

    it('keeps later edits, also inside an object that the change added', async () => {
      const { id } = await user.set('permissions.defaultMode', 'plan');
      await user.set('model', 'haiku');
      user.write(user.text().replace('"plan"', '"plan", "allow": ["Read"]'));
      await user.undo(id);
      assert.deepEqual(user.values(), { model: 'haiku', permissions: { allow: ['Read'] } });
      await assert.rejects(user.undo(id), /already undone/);
    });

    it('refuses when the same value was edited since', async () => {
      await user.set('model', 'haiku');
      user.write({ model: 'sonnet' });
      await assert.rejects(user.undo(), /"model" has been edited since/);
    });

    it('never leaves half a status line', async () => {
      await user.enable('statusline');
      user.write({ statusLine: commandEntry(user.values().statusLine.command, { padding: 1 }) });
      await assert.rejects(user.undo(), /"statusLine" has been edited since/);
    });

    it('moves on past a change that the user already took back', async () => {
      await user.set('effortLevel', 'low');
      await user.set('model', 'haiku');
      user.write(user.text().replace('haiku', 'opus'));
      await user.undo();
      await user.undo();
      assert.equal(user.text(), ORIGINAL);
    });

    it('does not take a lost backup for a file that never existed', async () => {
      rmSync((await user.enable('hooks')).backup);
      await assert.rejects(user.undo(), /damaged/);
    });
  });
});

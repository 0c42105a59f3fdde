import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { chmodSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { powershell, sh } from '../../src/hooks/install/shells';
import { useSandbox } from '../support/sandbox';
import { commandEntry, UserSetup } from '../support/setup';

const FEATURES = ['hooks', 'statusline'];
const ownHook = { matcher: 'Bash', hooks: [commandEntry('./check.sh')] };
const SETTINGS = {
  permissions: { deny: ['Read(.env)'] },
  statusLine: commandEntry(`echo "it's" ~/é`, { padding: 2 }),
  hooks: { PreToolUse: [ownHook] },
};
const windows = (value) => `\ufeff${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}\r\n`;

const FILES = {
  plain: `${JSON.stringify(SETTINGS, null, 2)}\n`,
  'one line': JSON.stringify(SETTINGS),
  'one line with spaces': '{ "model": "opus", "env": { "A": "1" } }',
  'a BOM, tabs and CRLF': windows(SETTINGS),
  'UTF-16': Buffer.from(windows(SETTINGS), 'utf16le'),
  'empty containers': '{\n  "hooks": { "Stop": [\n  ] }\n}',
  'an empty object': '{\n\n}\n',
  'no content': '',
  'escapes and long numbers': '{"n":12345678901234567890.0,"statusLine":{"command":"\\u00e9 \\/x","type":"command"}}',
  'an empty command': '{"statusLine":{"type":"command","command":""}}',
  'the same key twice': '{"hooks":{"Stop":[]},"hooks":{}}',
};

describe('enabling and disabling', () => {
  let sandbox, user;
  useSandbox((next) => (user = new UserSetup((sandbox = next))));

  for (const [name, content] of Object.entries(FILES)) {
    it(`gives back the bytes of a file with ${name}, in either order`, async () => {
      user.write(content);
      for (const order of [FEATURES, FEATURES.toReversed()]) {
        for (const feature of FEATURES) await user.enable(feature);
        for (const feature of FEATURES) assert.equal(user.status(feature).state, 'on');
        for (const feature of order) await user.disable(feature);
        assert.deepEqual(user.bytes(), Buffer.from(content));
      }
    });
  }

  it('writes in the file’s own style', async () => {
    for (const style of [windows, (value) => JSON.stringify(value, null, 4), JSON.stringify]) {
      user.write(style({ model: 'opus', hooks: { Stop: [], PreToolUse: [ownHook] } }));
      for (const feature of FEATURES) await user.enable(feature);
      assert.equal(user.text(), style(user.values()));
    }
  });

  it('appends after the user’s hooks, and a second time changes nothing', async () => {
    user.write(SETTINGS);
    for (const feature of FEATURES) await user.enable(feature);
    const [theirs, ours, ...more] = user.values().hooks.PreToolUse;
    assert.deepEqual([theirs, ours.hooks[0].async, more], [ownHook, true, []]);
    for (const feature of FEATURES) assert.equal(await user.enable(feature), null);
  });

  it('edits through a link, and keeps the mode', async () => {
    const real = join(user.folder, 'dotfiles', 'claude.json');
    user.write(FILES.plain, real);
    chmodSync(real, 0o664);
    mkdirSync(user.target.root);
    symlinkSync('../dotfiles/claude.json', user.file);
    await user.enable('hooks');
    assert.match(user.text(real), /lookout-hook/);
    await user.disable('hooks');
    assert.equal(user.text(real), FILES.plain);
    assert.deepEqual([lstatSync(user.file).isSymbolicLink(), statSync(real).mode & 0o777], [true, 0o664]);
  });

  it('creates and removes the file that a dangling link leads to', async () => {
    mkdirSync(user.target.root);
    symlinkSync('../claude.json', user.file);
    await user.enable('hooks');
    assert.match(user.text(join(user.folder, 'claude.json')), /lookout-hook/);
    await user.disable('hooks');
    assert.deepEqual([lstatSync(user.file).isSymbolicLink(), user.text()], [true, null]);
  });

  it('removes a file and a folder that it created, unless something was added', async () => {
    for (const feature of FEATURES) await user.enable(feature);
    for (const feature of FEATURES) await user.disable(feature);
    assert.equal(existsSync(user.target.root), false);
    await user.enable('hooks');
    user.write({ ...user.values(), model: 'opus' });
    await user.disable('hooks');
    assert.equal(user.text(), '{"model":"opus"}');
  });

  it('keeps a handler that the user put beside ours, and their edit of the wrapped command', async () => {
    user.write({ statusLine: commandEntry('echo old') });
    for (const feature of FEATURES) await user.enable(feature);
    const edited = JSON.parse(user.text().replace('echo old', 'echo new'));
    edited.hooks.Stop[0].hooks.push(commandEntry('say done'));
    user.write(edited);
    for (const feature of FEATURES) await user.disable(feature);
    const hooks = { Stop: [{ hooks: [commandEntry('say done')] }] };
    assert.deepEqual(user.values(), { statusLine: commandEntry('echo new'), hooks });
  });

  it('restores the settings even after Lookout’s folder was deleted', async () => {
    user.write(FILES.plain);
    for (const feature of FEATURES) await user.enable(feature);
    rmSync(user.home, { recursive: true });
    for (const feature of FEATURES) await user.disable(feature);
    assert.equal(user.text(), FILES.plain);
  });

  it('gives back any file after any sequence, with the user’s edits in between', async () => {
    const groups = fc.array(fc.constantFrom(ownHook, { hooks: [] }), { maxLength: 2 });
    const settings = fc.record(
      {
        env: fc.dictionary(fc.string(), fc.string({ unit: 'binary' }), { maxKeys: 2 }),
        statusLine: fc.string({ unit: 'grapheme' }).map(commandEntry),
        hooks: fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'PreCompact'), groups),
        theme: fc.constant('theme-0'),
      },
      { requiredKeys: [] },
    );
    const file = fc
      .tuple(
        settings,
        fc.constantFrom('', '\ufeff'),
        fc.constantFrom(0, 1, 2, 4, '\t'),
        fc.constantFrom('\n', '\r\n'),
        fc.constantFrom('', ' ', '\n'),
        fc.constantFrom('', '\n', '\n\n'),
      )
      .map(([value, bom, indent, lineEnd, hollow, ending]) => {
        const text = JSON.stringify(value, null, indent).replace(/(?<=^|": ?)([{[])(?=[}\]])/g, `$1${hollow}`);
        return bom + (text + ending).replaceAll('\n', lineEnd);
      });
    const step = fc.tuple(
      fc.constantFrom('enable', 'enable', 'disable', 'edit', 'try'),
      fc.constantFrom(...FEATURES),
      fc.constantFrom(sh, sh, powershell),
    );
    let runs = 0;

    const property = fc.property(
      fc.option(file),
      fc.array(step, { minLength: 2, maxLength: 8 }),
      fc.shuffledSubarray(FEATURES, { minLength: 2 }),
      async (original, steps, order) => {
        const user = new UserSetup(sandbox, { name: `run ${++runs} é'` });
        let expected = original;
        if (original !== null) user.write(original);
        for (const [index, [action, feature, shell]] of steps.entries()) {
          user.context.shell = shell;
          if (action === 'edit') {
            const edit = (text) => text.replace(/theme-\d/, `theme-${index}`);
            if (expected !== null) user.write(edit(user.text()));
            expected &&= edit(expected);
          } else if (action === 'try') {
            const before = user.text();
            const applied = await user[user.status(feature).state === 'on' ? 'disable' : 'enable'](feature);
            await user.undo(applied.id);
            assert.equal(user.text(), before);
          } else {
            await user[action](feature);
            assert.equal(user.status(feature).state, action === 'enable' ? 'on' : 'off');
          }
        }
        for (const feature of order) await user.disable(feature);
        assert.equal(user.text(), expected);
      },
    );
    await fc.assert(property, { seed: 20_270_104, numRuns: 120 });
  });
});

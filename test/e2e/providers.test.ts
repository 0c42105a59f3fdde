import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { assertAccessible, screenshot } from '../support/browser';
import { Editor } from '../support/editor';
import { driveFleet } from '../support/fleet';
import { PROJECT, Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';
import { Tree } from '../support/tree';

describe('providers from other extensions, in a real VS Code', () => {
  stopAtFirstFailure();
  let sandbox, editor, sidebar, shop, toys, tree, claude;
  const { card, shows, press } = driveFleet(() => ({ editor, sidebar }));
  const stored = (name) => readFileSync(join(toys, name), 'utf8');
  const pick = (label) => editor.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();
  async function pack(...folder) {
    const packagePath = join(sandbox.home, `${folder.at(-1)}.vsix`);
    const options = { dependencies: false, allowMissingRepository: true, skipLicense: true };
    await createVSIX({ cwd: join(PROJECT, ...folder), packagePath, ...options });
    return packagePath;
  }

  before(async () => {
    sandbox = new Sandbox();
    [shop, toys] = [sandbox.folder('shop'), sandbox.folder('toys')];
    claude = sandbox.session({ cwd: shop }).title('Built in').prompt('Go').answer('Done.').announce('idle');
    const messages = [
      { kind: 'prompt', text: 'Wind it up' },
      { kind: 'reply', text: 'It **runs**.' },
    ];
    const closed = { state: 'closed', cwd: shop, lastActiveAt: Date.now() - 3e8, messages };
    const sessions = ['Old toy', 'Broken toy'].map((title, id) => ({ ...closed, id: `t${id}`, title, costUsd: 1.5 }));
    writeFileSync(join(toys, 'sessions.json'), JSON.stringify(sessions));
    editor = await Editor.start(sandbox, {
      folder: shop,
      env: {
        TOY_FOLDER: toys,
        TOY_NODE: process.execPath,
        TOY_PROGRAM: join(PROJECT, 'test/support/promptProgram.cjs'),
      },
      others: [await pack('examples', 'provider'), await pack('test', 'fixtures', 'providers')],
      settings: { 'lookout.alerts.blocked': false },
    });
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('.card');
    tree = new Tree(editor);
  });
  after(() => sandbox.dispose());

  it('gives the example’s session a live card, with its detail', async () => {
    const write = (fields) =>
      writeFileSync(
        join(sandbox.folder('.example-agent'), 'one.json'),
        JSON.stringify({ title: 'Water the plants', cwd: shop, costUsd: 0.42, ...fields }),
      );
    write({ state: 'working', detail: 'Filling the can', context: { tokens: 5000, window: 20_000 } });
    await shows('Water the plants', 'working', /Filling the can[^]*25%[^]*\$0\.42/);
    write({ state: 'needs-input', detail: 'The cactus too?' });
    await shows('Water the plants', 'question', /The cactus too\?/);
    await press('Water the plants', 'Space');
    const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);
    assert.equal(
      await colourOf(sidebar.getByText('This is all that Example reports.')),
      await colourOf(sidebar.locator('.detail .minor').first()),
    );
    await assertAccessible(sidebar);
    await screenshot(editor.page.locator('.part.sidebar'), 'providers-detail');
    await editor.page.keyboard.press('Escape');
  });

  it('says in a broken provider’s own row what went wrong, refuses a taken id, and harms nothing else', async () => {
    await shows('Thrower', 'error', /sessions\(\) failed: <b>no disk<\/b>/);
    assert.equal(await card('Thrower').locator('.facts').count(), 0);
    await shows('Hanger', 'error', /no answer in 5 s/);
    await shows('Garbler', 'error', /state: expected one of/);
    assert.match(stored('refusals'), /^.*already has .*"toy".*\n.*already has .*"claude".*\nid: expected lower-case/);
    claude.announce('waiting');
    await shows('Built in', 'permission');
    await editor.statusItem('limits').getByText('Toy 1d 42%').waitFor();
    assert.equal(await editor.toasts.count(), 0);
    await screenshot(editor.page, 'providers');
  });

  it('offers only the capabilities that a provider has, and carries them out', async () => {
    await editor.command('Lookout: Show Projects');
    await tree.shows(/Old toy \| 3d · \$1\.50/);
    assert.ok(!(await tree.menu('Water the plants')).includes('Open Conversation'));
    const offered = await tree.menu('Old toy', 'Open Conversation');
    assert.ok(!offered.some((entry) => /Archive/.test(entry)), offered.join());
    await (await editor.webview('.thread')).locator('.markdown strong', { hasText: 'runs' }).waitFor();
    assert.ok(!(await tree.menu('Water the plants')).includes('Open Conversation'));
    await tree.menu(
      'Old toy',
      offered.find((entry) => /^Rename/.test(entry)),
    );
    await editor.page.locator('.quick-input-box input').fill('Dear toy');
    await editor.page.keyboard.press('Enter');
    await tree.shows(/Dear toy/);
    await tree.menu(
      'Broken toy',
      offered.find((entry) => /^Delete/.test(entry)),
    );
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete', exact: true }).click();
    await until(() => !stored('sessions.json').includes('Broken toy'));
    await tree.menu(
      'shop',
      (await tree.menu('shop')).find((entry) => /Panel/.test(entry)),
    );
    await editor.toasts.getByText('The toy’s panel').waitFor();
  });

  it('resumes and starts its sessions, keeps them through a reload, and types its commands', async () => {
    await tree.row('Dear toy').click();
    await shows('Dear toy', 'idle');
    await editor.command('Lookout: New Session With');
    await pick('Toy');
    await editor.page.locator('.quick-input-title', { hasText: 'New Toy Session' }).waitFor();
    assert.equal(await editor.page.locator('.quick-input-list .monaco-list-row').count(), 2);
    for (const label of ['Model', 'Tiny', 'Start']) await pick(label);
    await shows('A new toy', 'idle', /tiny/);
    // VS Code notes a new terminal half a second after the last change, and forgets it in an earlier reload.
    await editor.page.evaluate('new Promise((done) => setTimeout(done, 2000))');
    await editor.reload();
    sidebar = await editor.webview('.card');
    await shows('A new toy', 'idle', /tiny/);
    await card('A new toy').click();
    await editor.page
      .locator('.part.panel')
      .getByRole('button', { name: /Slash Command/ })
      .click();
    await pick('/tidy');
    await until(() => stored('typed').includes('sent /tidy'));
  });
});

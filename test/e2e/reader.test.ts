import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertAccessible, screenshot } from '../support/browser';
import { Editor, THEMES } from '../support/editor';
import { driveFleet } from '../support/fleet';
import { startMessagesApi, text, tool } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';
import { writeTalk } from '../support/talk';

describe('search and the conversation, with the real Claude Code in a real VS Code', () => {
  stopAtFirstFailure();
  const script = {
    one: [{ blocks: [text('The **rounding** of the “Größe” column is wrong.')] }],
    block: [{ blocks: [tool('Bash', { command: 'touch migrated.txt' })] }],
    later: [{ blocks: [text('Your held message arrived.')] }],
  };
  let sandbox, editor, claude, sidebar, shop, search, conversation;
  const { activeIs, card, prompt, shows } = driveFleet(() => ({ editor, sidebar, claude }));
  const highlighted = () => conversation.evaluate("[...(CSS.highlights.get('found') ?? [])].join()");
  async function find(words) {
    await editor.command('Lookout: Search Sessions');
    search = await editor.webview('.needle');
    await search.getByRole('searchbox').fill(words);
  }

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    claude = setUpClaude(sandbox, await startMessagesApi(sandbox, script, { one: 'Check the sizes' }), [shop], {
      state: { hasSeenAutoDefaultNudge: true },
    });
    writeFileSync(join(sandbox.folder('.claude'), 'settings.json'), '{ "permissions": { "defaultMode": "default" } }');
    writeTalk(sandbox.session());
    const settings = {
      'lookout.claude.command': claude.program,
      'lookout.alerts.blocked': false,
      'lookout.alerts.finished': false,
    };
    editor = await Editor.start(sandbox, { folder: shop, env: claude.env, settings });
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
    await sidebar.getByRole('button', { name: 'New Session' }).click();
    await prompt('Look at the sizes #one', 'Check the sizes', 'idle');
  });
  after(() => sandbox.dispose());

  it('finds a phrase of a real session, and opens the conversation there', async () => {
    await find('rounding of the "größe"');
    await search.locator('.match', { hasText: 'column is wrong' }).click();
    conversation = await editor.webview('[data-found]');
    await until(async () => (await highlighted()) === 'rounding of the “Größe”');
    await editor.page.locator('.tab.active', { hasText: 'Check the sizes' }).waitFor();
    await conversation.locator('.spend').waitFor();
  });

  it('sends a message, and holds one while a permission prompt is open', async () => {
    const send = async (words) => {
      await conversation.getByRole('textbox').fill(words);
      await conversation.getByRole('textbox').press('Enter');
    };
    await send('Migrate #block');
    await shows('Check the sizes', 'permission');
    await send('1 #later');
    await conversation.getByText('Held, since the agent is waiting for your answer: 1 #later').waitFor();
    await sleep(1500);
    assert.equal(await conversation.getByRole('textbox').inputValue(), '');
    await screenshot(editor.page, 'reader-held');
    await editor.press('Escape');
    await conversation.getByText('Your held message arrived.').waitFor();
    assert.ok(!existsSync(join(shop, 'migrated.txt')));
  });

  it('comes back after a reload, and exports to a file', async () => {
    await editor.reload();
    conversation = await editor.webview('.compose');
    await conversation.getByText('Export Markdown').click();
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await until(() => /^# Check the sizes\n[^]*arrived/.test(readFileSync(join(shop, 'Check-the-sizes.md'), 'utf8')));
  });

  it('archives a closed session from its card, and resumes it from its conversation', async () => {
    sidebar = await editor.webview('.board');
    await activeIs('Check the sizes');
    await editor.command('Lookout: Close Session');
    await sidebar.getByText('Closed today (2)').waitFor();
    await sidebar.locator('.fold').click();
    await card('Check the sizes').click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Archive' }).hover();
    await editor.page.keyboard.press('Enter');
    await conversation.getByText('archived').waitFor();
    await conversation.getByRole('button', { name: 'Resume' }).click();
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Resume' }).click();
    await shows('Check the sizes', 'idle', /Your held message arrived/);
    await editor.terminalShows(/Your held message arrived/);
    assert.equal(await conversation.getByRole('button', { name: 'Resume' }).count(), 0);
  });

  it('leads from the cards to the Projects view', async () => {
    await sidebar.getByRole('button', { name: 'Projects and past sessions' }).click();
    await editor.page.getByRole('treeitem', { name: /^Check the sizes/ }).waitFor();
  });

  it('is readable and accessible in every theme', async () => {
    await editor.command('View: Close All Editors');
    await editor.command('View: Toggle Panel Visibility');
    await find('round');
    await search.locator('.match', { hasText: 'roundToCents' }).click();
    conversation = await editor.webview('.diff');
    await editor.command('View: Move Editor into Next Group');
    await editor.command('View: Toggle Primary Side Bar Visibility');
    for (const [theme, kind] of Object.entries(THEMES)) {
      editor.configure({ 'workbench.colorTheme': theme });
      for (const frame of [search, conversation]) {
        await frame.locator(`body[data-vscode-theme-kind="${kind}"]`).waitFor();
        await assertAccessible(frame);
      }
      await screenshot(editor.page, `reader-${kind}`);
    }
  });
});

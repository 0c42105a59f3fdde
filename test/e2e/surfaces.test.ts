import assert from 'node:assert/strict';
import { join } from 'node:path';
import { contributes } from '../../package.json';
import { playDemo } from '../../src/core/providers/claude/demo';
import { assertAccessible, clippedTitles, screenshot } from '../support/browser';
import { Editor, THEMES } from '../support/editor';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';

describe('Lookout’s surfaces in a real VS Code', () => {
  stopAtFirstFailure();
  let sandbox, editor, sidebar, shop;
  const cardsAre = (count) => until(async () => (await sidebar.locator('.card').count()) === count);

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    editor = await Editor.start(sandbox, { folder: shop, scale: 2 });
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
  });
  after(() => sandbox.dispose());

  it('says where it looked when there is nothing to show', async () => {
    await sidebar.getByText(`${sandbox.root} (no such folder)`).waitFor();
    await screenshot(editor.page.locator('.part.sidebar'), 'empty');
    await assertAccessible(sidebar);
  });

  it('reads the folder set for Claude’s own panel, as soon as it is set', async () => {
    sandbox.onDispose(playDemo(sandbox.folder('panel'), process.pid));
    editor.configure({
      'claudeCode.environmentVariables': [{ name: 'CLAUDE_CONFIG_DIR', value: sandbox.folder('panel') }],
    });
    await cardsAre(6);
    await until(async () => /2 need you\s+1 failed, 2 working/.test(await sidebar.locator('.vitals').innerText()));
    await until(async () => (await editor.badge()) === '3');
  });

  for (const [theme, bodyClass] of Object.entries(THEMES)) {
    it(`is readable and accessible in ${theme}, at 300 and 210 px`, async () => {
      editor.configure({ 'workbench.colorTheme': theme });
      await sidebar.locator(`body[data-vscode-theme-kind="${bodyClass}"]`).waitFor();
      for (const width of [300, 210]) {
        await editor.setSidebarWidth(width);
        await until(async () => Math.abs((await sidebar.evaluate('innerWidth')) - width) <= 2);
        await sidebar
          .locator('.card')
          .nth(width === 300 ? 3 : 0)
          .focus();
        await screenshot(editor.page.locator('.part.sidebar'), `${bodyClass}-${width}`);
        await assertAccessible(sidebar);
        if (width === 300) assert.deepEqual(await clippedTitles(sidebar), []);
        assert.ok((await sidebar.locator('.title').first().boundingBox()).width > width * 0.65);
      }
    });
  }

  it('reads the folders in its own setting, and keeps hostile text as text', async () => {
    const title = '$(bug) [x](command:a) <b>y</b> https://a.example';
    sandbox
      .session({ root: join(sandbox.home, 'work'), cwd: shop })
      .prompt(title)
      .answer('![i](https://a.example/i.png) <img src=x>')
      .announce('idle');
    editor.configure({ 'lookout.claude.roots': ['~/work', '/no/such'] });
    await cardsAre(7);
    await sidebar.getByText('/no/such: no such folder').waitFor();
    await editor.statusItem('session').hover();
    const hover = editor.page.locator('.monaco-hover:visible');
    await until(async () => (await hover.innerText()).includes(title));
    assert.equal(await hover.locator('a, img, b, .codicon-bug').count(), 0);
    assert.equal(await editor.statusItem('session').locator('.codicon-bug').count(), 0);
  });

  it('opens diagnostics from the status bar’s menu', async () => {
    await editor.statusItem('session').click();
    const rows = editor.page.locator('.quick-input-list .monaco-list-row');
    await until(
      async () =>
        (await rows.locator('.label-name').allInnerTexts()).map((row) => row.trim()).join() ===
        'Show Session Detail,Open Conversation,Show Sessions,Launch Session…,List Sessions…,Search Sessions,Open Dashboard,Open Floating Panel,Wrap Status Line,Paste Claude Limits,Show Diagnostics',
    );
    await rows.last().click();
    await until(async () =>
      /Folders.searched[^]*no.such.folder/.test(await editor.page.locator('.editor-instance .view-lines').innerText()),
    );
    await screenshot(editor.page, 'diagnostics');
  });

  it('has every command that the manifest declares', async () => {
    const hidden = contributes.menus.commandPalette.map(({ command }) => command);
    // Those that ask or tell something have tests of their own.
    const isQuiet = (command) =>
      !hidden.includes(command) && !/StatusLine|Hooks|Limits|\.new|Floating|rename|pin|restart$|close$/.test(command);
    for (const { title } of contributes.commands.filter(({ command }) => isQuiet(command))) {
      await editor.command(`Lookout: ${title}`);
    }
    assert.equal(await editor.page.locator('.monaco-dialog-box, .notification-toast').count(), 0);
  });

  it('keeps a log of the folders that it reads', async () => {
    await editor.command('Output: Show Output Channels...');
    await editor.page.locator('.quick-input-box input').fill('Lookout');
    await editor.page.keyboard.press('Enter');
    await until(async () =>
      /Reading.Claude.Code.sessions.in/.test(await editor.page.locator('.part.panel .view-lines').innerText()),
    );
  });
});

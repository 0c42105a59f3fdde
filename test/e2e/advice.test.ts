import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { playDemo } from '../../src/core/providers/claude/demo';
import { dollars } from '../../src/format';
import { assertAccessible, paintedShares, screenshot } from '../support/browser';
import { lookout } from '../support/cli';
import { Editor, THEMES } from '../support/editor';
import { startMessagesApi, text, tool } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';

const agent = (description, prompt) => tool('Agent', { description, prompt, subagent_type: 'general-purpose' });
const failing = () => ({ blocks: [tool('Bash', { command: 'ls no-such-folder' })] });

describe('detail, advice and the dashboard, with the real Claude Code in a real VS Code', () => {
  stopAtFirstFailure();
  let sandbox, editor, sidebar, dashboard, shop;
  const toasts = () => editor.page.locator('.notification-toast');
  const drawn = (count) =>
    until(async () => (await paintedShares(dashboard)).filter((share) => share > 0).length === count);
  const advice = () =>
    lookout(sandbox, ['advise', '--json'])
      .json()
      .findings.map(({ rule }) => rule);

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    const [cart, rates] = ['cart.ts', 'rates.ts'].map((name) => join(shop, name));
    writeFileSync(cart, 'const tax = 0;\nexport const total = 1;\n');
    writeFileSync(rates, 'export const rate = 0.2;\n');
    const edit = { file_path: cart, old_string: 'const tax = 0;', new_string: 'const rate = 0.2;\nconst tax = rate;' };
    const script = {
      work: [
        { blocks: [tool('Read', { file_path: cart })] },
        { blocks: [tool('Edit', edit)] },
        { blocks: [agent('Check the rates', 'Look at the rates #rates'), agent('Map the checkout', 'Map it #map')] },
      ],
      rates: [{ blocks: [tool('Read', { file_path: rates })] }, { blocks: [text('The rate is 20%.')] }],
      loop: Array.from({ length: 6 }, failing),
    };
    const claude = setUpClaude(sandbox, await startMessagesApi(sandbox, script, { work: 'Fix the cart total' }), [
      shop,
    ]);
    editor = await Editor.start(sandbox, {
      folder: shop,
      env: claude.env,
      settings: { 'lookout.alerts.finished': false },
    });
    await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
    await editor.newTerminal();
    await editor.type(`${claude.program} --permission-mode acceptEdits`);
    await editor.terminalShows(/❯/);
    await editor.type('Fix it #work');
    await until(async () => (await sidebar.locator('.card[data-look=idle] [data-icon=done]').count()) === 2);
  });
  after(() => sandbox.dispose());

  it('opens the detail from a card’s menu, with its sub-agents, their work and the files', async () => {
    await sidebar.locator('.card').click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Show Session Detail' }).hover();
    await editor.page.keyboard.press('Enter');
    await sidebar.getByRole('button', { name: /Check the rates/ }).click();
    await until(async () =>
      /Look at the rates[^]*Read rates\.ts/.test(await sidebar.locator('.agent-body').innerText()),
    );
    assert.match(await sidebar.locator('.figures').innerText(), /[45] min\s+cache warm/);
    await sidebar.getByRole('button', { name: 'cart.ts +2 −1' }).click();
    await editor.page.locator('.tab.active', { hasText: 'cart.ts' }).waitFor();
  });

  it('notifies of a critical finding once the user looks away, and only once', async () => {
    await editor.type('Try it #loop');
    await sidebar.getByText('The same call failed 6 times').waitFor();
    assert.equal(await toasts().count(), 0);
    await editor.newTerminal();
    await toasts().getByText('Fix the cart total: The same call failed 6 times.').waitFor();
    await screenshot(editor.page, 'advice-toast');
    await toasts().getByRole('button', { name: 'Show', exact: true }).click();
    await sidebar.locator('[data-rule=failing-loop]').waitFor();
  });

  it('copies a prompt to the clipboard', async () => {
    await sidebar.locator('[data-rule=failing-loop]').getByText('Copy prompt').click();
    await until(async () =>
      /^Do not run the command “ls no-such-folder” again/.test(
        await editor.page.evaluate('navigator.clipboard.readText()'),
      ),
    );
  });

  it('opens the dashboard with drawn charts and the same cost as lookout usage, and exports it', async () => {
    await editor.command('View: Toggle Panel Visibility');
    await editor.command('Lookout: Open Dashboard');
    dashboard = await editor.webview('.tiles');
    await drawn(1);
    const { costUsd } = lookout(sandbox, ['usage', '--json']).json().total;
    assert.equal(await dashboard.locator('.value').first().innerText(), dollars(costUsd));
    await dashboard.getByRole('button', { name: 'Export CSV' }).click();
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    const saved = await until(() => readdirSync(shop).find((name) => name.endsWith('.csv')));
    await until(() => readFileSync(join(shop, saved), 'utf8').includes('Fix the cart total'));
  });

  it('comes back after a reload where it was, and announces nothing', async () => {
    await dashboard.getByRole('button', { name: 'Fix the cart total' }).click();
    await drawn(4);
    await editor.reload();
    dashboard = await editor.webview('.charts');
    await drawn(4);
    sidebar = await editor.webview('.card');
    assert.equal(await toasts().count(), 0);
  });

  it('writes a threshold through to the CLI, takes it out again, and names one that is out of range', async () => {
    const setting = 'lookout.advisor.thresholds.repeatedFailures';
    assert.ok(!existsSync(join(sandbox.home, '.lookout', 'config.json')));
    editor.configure({ [setting]: 7 });
    await dashboard.getByText('Nothing to change.').waitFor();
    assert.deepEqual(advice(), []);
    editor.configure({ [setting]: -1 });
    await toasts().getByText(`${setting} must be a number from 2 to 100`).waitFor();
    editor.configure({ [setting]: undefined, 'lookout.advisor.notifyCritical': false });
    await dashboard.locator('[data-rule=failing-loop]').waitFor();
    assert.deepEqual(advice(), ['failing-loop']);
    await editor.command('Notifications: Clear All Notifications');
  });

  it('takes in another folder’s sessions while it is open', async () => {
    await dashboard.getByRole('button', { name: 'Overview' }).click();
    sandbox.onDispose(playDemo(sandbox.folder('demo'), process.pid));
    editor.configure({ 'lookout.claude.roots': [sandbox.folder('demo')] });
    await dashboard.getByRole('button', { name: 'docs-site' }).waitFor();
    await sidebar.locator('.card', { hasText: 'Audit auth flow' }).locator('.grade').click();
    await sidebar.locator('.finding').first().waitFor();
  });

  for (const [theme, kind] of Object.entries(THEMES)) {
    it(`is readable and accessible in ${theme}`, async () => {
      editor.configure({ 'workbench.colorTheme': theme });
      for (const frame of [sidebar, dashboard]) await frame.locator(`body[data-vscode-theme-kind="${kind}"]`).waitFor();
      for (const [width, view, charts] of [
        [210, 'Advisor', 0],
        [300, 'Overview', 1],
      ]) {
        await editor.setSidebarWidth(width);
        await dashboard.getByRole('button', { name: view, exact: true }).click();
        await drawn(charts);
        await screenshot(editor.page, `advice-${kind}-${width}`);
        for (const frame of [sidebar, dashboard]) {
          await assertAccessible(frame);
          assert.ok(await frame.evaluate('document.documentElement.scrollWidth <= innerWidth'));
        }
      }
    });
  }
});

import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { assertAccessible, launchBrowser, paintedShares, screenshot } from '../support/browser';
import { startLookout } from '../support/cli';
import { Conversation } from '../support/conversation';
import { until, useSandbox } from '../support/sandbox';

describe('the detail and the dashboard in a browser', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  async function open(args = [], options = {}) {
    const { child, lines } = await startLookout(sandbox, ['serve', ...args], { TMPDIR: sandbox.folder('tmp') });
    const browser = await launchBrowser(sandbox);
    sandbox.onDispose(() => browser.close());
    const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
    await page.goto(lines[0]);
    return { page, child };
  }
  const button = (page, name) => page.getByRole('button', { name, exact: true });
  const drawn = (page, count) =>
    until(async () => (await paintedShares(page)).filter((share) => share > 0).length === count);

  it('opens a card’s detail with the keyboard, copies a prompt, and returns to that card', async () => {
    const { page } = await open(['--demo'], { viewport: { width: 300, height: 700 } });
    const card = page.locator('.card', { hasText: 'Audit auth flow' });
    for (const [there, back] of [
      ['ArrowRight', 'ArrowLeft'],
      ['Space', 'Escape'],
    ]) {
      await card.focus();
      await page.keyboard.press(there);
      await page.getByText(/Compacts in about \d+ min at this growth/).waitFor();
      await page.keyboard.press(back);
      await until(() => card.evaluate((element) => element === document.activeElement));
    }
    await card.hover();
    await card.locator('.tool').click();
    await page.locator('[data-rule=cache-expired]').getByText('Copy prompt').click();
    await page.getByText('Copied').waitFor();
    assert.match(
      await page.evaluate('navigator.clipboard.readText()'),
      /^A pause of 1 h 15 min let the prompt cache expire/,
    );
    await page.getByRole('button', { name: /Map session handling/ }).click();
    await page.locator('.agent-body').getByText('Grep').waitFor();
    await assertAccessible(page);
  });

  for (const colorScheme of ['dark', 'light']) {
    it(`draws every view, accessibly, in ${colorScheme} colours`, async () => {
      const { page } = await open(['--demo'], { colorScheme });
      const look = async (name) => {
        await screenshot(page, `page-dashboard-${name}-${colorScheme}`);
        await assertAccessible(page);
      };
      await page.getByRole('link', { name: 'Dashboard' }).click();
      await drawn(page, 1);
      await look('overview');
      await button(page, 'Advisor').click();
      await look('advisor');
      await page.getByRole('region', { name: 'Repeated compaction' }).locator('button.text').first().click();
      await drawn(page, 4);
      await look('session');
      await page.getByRole('region', { name: 'Context over time' }).getByText('Show as table').click();
      assert.equal(await page.getByRole('cell', { name: 'Compaction' }).count(), 2);
      await assertAccessible(page);
      await page.emulateMedia({ colorScheme: colorScheme === 'dark' ? 'light' : 'dark' });
      await drawn(page, 3);
    });
  }

  it('sorts, filters and exports, comes back after a reload, and says when it is out of date', async () => {
    const { page, child } = await open(['--demo']);
    const titles = () => page.locator('td[data-column=title]').allInnerTexts();
    await page.getByRole('link', { name: 'Dashboard' }).click();
    await page.getByLabel('Project').selectOption('api');
    await page.getByLabel('Period').selectOption('Today');
    await button(page, 'Sessions').click();
    await button(page, 'Session').click();
    await page.getByLabel('Filter sessions').fill('the');
    await page.reload();
    await until(async () => (await titles()).join() === 'Plan the v3 schema,Update the changelog');
    await screenshot(page, 'page-dashboard-sessions');
    await assertAccessible(page);
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export JSON').click()]);
    assert.deepEqual(
      JSON.parse(await text(await download.createReadStream())).projects.map(({ key }) => key),
      ['/demo/api'],
    );
    child.kill();
    await page.getByRole('alert').getByText('Disconnected').waitFor();
  });

  it('warns both cards of a shared file, and keeps hostile text as text', async () => {
    const hostile = '<img src=x onerror=alert(1)>';
    for (const title of [hostile, '=HYPERLINK("x")']) {
      const talk = new Conversation(sandbox.session({ cwd: `/work/${hostile}` }).title(title), { startedAgo: 200_000 });
      talk.edit(`/work/${hostile}/${hostile}.ts`);
      for (let time = 0; time < 4; time++) talk.run(hostile, { fails: true, fill: hostile });
      talk.session.announce('idle');
    }
    const { page } = await open();
    await until(async () => (await page.locator('.shared').count()) === 2);
    await screenshot(page.locator('main'), 'page-shared-file');
    await assertAccessible(page);
    await page.getByRole('link', { name: 'Dashboard' }).click();
    await page.locator('td[data-column=title]').getByText(hostile).click();
    await page.locator('.finding').getByText(`“${hostile}” failed 4 times`).waitFor();
    assert.equal(await page.locator('img').count(), 0);
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
    assert.match(await text(await download.createReadStream()), /"'=HYPERLINK/);
  });
});

import assert from 'node:assert/strict';
import { assertAccessible, launchBrowser, screenshot } from '../support/browser';
import { startLookout } from '../support/cli';
import { until, useSandbox } from '../support/sandbox';

const HOUR = 3_600_000;

describe('limits on the web page', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  async function open(args, options) {
    const { lines } = await startLookout(sandbox, ['serve', ...args], { TMPDIR: sandbox.folder('tmp') });
    const browser = await launchBrowser(sandbox);
    sandbox.onDispose(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 300, height: 400 }, deviceScaleFactor: 2, ...options });
    await page.goto(lines[0]);
    await page.locator('.card').first().waitFor();
    return page;
  }
  const rows = (page) => page.getByRole('list', { name: 'Plan limits' }).getByRole('listitem');
  const shows = (page, pattern) =>
    until(async () => pattern.test((await rows(page).allInnerTexts()).join(' ').replace(/\s+/g, ' ')));

  for (const colorScheme of ['dark', 'light']) {
    it(`appear with the first reading, faded while stale, in ${colorScheme} colours`, async () => {
      const home = sandbox.folder('.lookout');
      const session = Object.assign(sandbox.session(), { ago: 2 * HOUR })
        .prompt('Fix the cart')
        .answer('Done.')
        .announce('idle');
      const resets_at = Math.round((Date.now() + HOUR) / 1000);
      const report = (used_percentage) =>
        session.save(home, null, { rate_limits: { five_hour: { used_percentage, resets_at } } });
      const page = await open([], { colorScheme });
      assert.equal(await rows(page).count(), 0);
      report(85);
      await shows(page, /^Claude 5h ~85% resets \d\d:\d\d Claude wk —/);
      assert.equal(
        await page.locator('[data-stale] .meter').evaluate((meter) => getComputedStyle(meter).opacity),
        '0.45',
      );
      await screenshot(page, `limits-stale-${colorScheme}`);
      await assertAccessible(page);
      Object.assign(session, { ago: 0 }).answer('More.');
      report(96);
      await shows(page, /^Claude 5h 96% resets \S+ at this pace, full \d+ min before the reset/);
      assert.equal(await rows(page).locator('.percent[data-tone=critical]').count(), 1);
      await assertAccessible(page);
    });
  }

  it('are in the demo’s dashboard, which has no settings tab', async () => {
    const page = await open(['--demo']);
    await page.getByRole('link', { name: 'Dashboard' }).click();
    await shows(
      page,
      /Claude 5h limit 82% resets \S+ · at this pace, full 3[01] min before the reset.*Claude wk limit 31%/,
    );
    assert.deepEqual(await page.locator('nav button').allInnerTexts(), ['Overview', 'Sessions', 'Advisor']);
  });
});

import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { assertAccessible, launchBrowser, screenshot } from '../support/browser';
import { startLookout } from '../support/cli';
import { until, useSandbox } from '../support/sandbox';
import { HOSTILE, writeTalk } from '../support/talk';

describe('search and the conversation in a browser', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  async function open(options = {}) {
    const { lines } = await startLookout(sandbox, ['serve']);
    const browser = await launchBrowser(sandbox);
    sandbox.onDispose(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1000, height: 800 }, ...options });
    await page.goto(lines[0]);
    return page;
  }
  async function openConversation(title) {
    const page = await open();
    await page.locator('.card', { hasText: title }).focus();
    await page.keyboard.press('Space');
    await page.getByRole('button', { name: 'Open Conversation' }).click();
    return page;
  }
  const isOnScreen = async (locator) => {
    const { y } = await locator.boundingBox();
    return y > 0 && y < 800;
  };
  const highlighted = (page) => page.evaluate("[...(CSS.highlights.get('found') ?? [])].join()");

  it('filters a search, opens a result deep in a folded call, and comes back to the search', async () => {
    writeTalk(sandbox.session());
    sandbox.session({ cwd: '/work/billing' }).prompt('Bill half a cent too');
    const page = await open({ colorScheme: 'dark' });
    await page.getByRole('link', { name: 'Search' }).click();
    await page.getByRole('searchbox').pressSequentially('HALF a cent');
    await page.getByText('2 results').waitFor();
    await assertAccessible(page);
    await page.getByLabel('to', { exact: true }).fill('2020-01-01');
    await page.getByText('No matches').waitFor();
    await page.getByLabel('to', { exact: true }).fill('');
    await page.getByLabel('Project').selectOption('shop');
    await page.getByText('1 result', { exact: true }).waitFor();
    await page.getByRole('searchbox').press('ArrowDown');
    await page.keyboard.press('Enter');
    await until(async () => (await highlighted(page)) === 'half a cent');
    await page.goBack();
    await page.getByText('1 result', { exact: true }).waitFor();
  });

  it('shows Markdown, images, diffs, costs and sub-agents, takes no message, and exports', async () => {
    writeTalk(sandbox.session()).announce('idle');
    const page = await openConversation('Round the cart total');
    await page.getByRole('cell', { name: '10.005' }).waitFor();
    await until(() => page.locator('.prompt img').evaluate((image) => image.naturalWidth === 32));
    await page.getByText('Edit', { exact: true }).click();
    assert.match(await page.locator('.diff [data-sign="+"]').innerText(), /roundToCents/);
    await until(async () => (await page.locator('.spend').count()) === 2);
    await page.getByText('Compacted on request').waitFor();
    assert.equal(await page.getByRole('textbox').count(), 0);
    await assertAccessible(page);
    await screenshot(page, 'reader-page');
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export Markdown').click()]);
    assert.equal(download.suggestedFilename(), 'Round-the-cart-total.md');
    assert.match(await text(await download.createReadStream()), /^# Round the cart total\n[^]*Alles in Ordnung/);
    await page.getByRole('button', { name: 'Open sub-agent' }).click();
    await page.getByText('invoice printer').waitFor();
    await page.getByRole('button', { name: 'Back to the session' }).click();
    await page.getByText('Alles in Ordnung.').waitFor();
  });

  it('opens at the end, follows a live session, and loads earlier items without moving what is shown', async () => {
    const session = sandbox.session().title('Long');
    for (let number = 0; number < 250; number++) session.prompt(`Question ${number}`).answer(`Answer ${number}.`);
    session.announce('idle');
    const page = await openConversation('Long');
    await until(() => isOnScreen(page.getByText('Answer 249.')));
    assert.equal(await page.locator('.thread li').count(), 200);
    session.prompt('One more').answer('The latest.');
    await until(() => isOnScreen(page.getByText('The latest.')));

    await page.locator('.scroller').evaluate((scroller) => (scroller.scrollTop = 0));
    await until(async () => (await page.locator('.thread li').count()) === 402);
    session.answer('Later still.');
    await page.getByText('Later still.').waitFor();
    assert.ok(await isOnScreen(page.getByText('Question 150')));
  });

  it('scrolls to a place deep in a long reply among many, and goes back to the result that was opened', async () => {
    const session = sandbox.session().title('Long');
    const filler = 'A paragraph of no interest.\n\n'.repeat(300);
    for (let number = 0; number < 250; number++)
      session
        .prompt(`Question ${number}`)
        .answer(number % 2 ? 'A walrus.' : number === 20 ? `${filler}The last walrus.\n\n${filler}` : 'No.');
    const page = await open();
    await page.getByRole('link', { name: 'Search' }).click();
    await page.getByRole('searchbox').fill('walrus');
    await page.getByRole('button', { name: 'Show up to' }).click();
    const result = page.locator('.match', { hasText: 'The last walrus' });
    await result.click();
    await until(() => isOnScreen(page.locator('[data-found]').getByText('The last walrus.')));
    assert.equal(await highlighted(page), 'walrus');
    await page.goBack();
    await until(() => result.evaluate((button) => button === document.activeElement));
    assert.ok(await isOnScreen(result));
  });

  it('keeps within a narrow view, where a wide table scrolls and is not squeezed', async () => {
    const row = (cell) => `|${` ${cell} |`.repeat(5)}\n`;
    const table = row('Heading') + row('---') + row('a cell of several words');
    writeTalk(sandbox.session())
      .prompt(`Compare ${'x'.repeat(300)}`)
      .answer(table)
      .announce('idle');
    const page = await openConversation('Round the cart total');
    await page.setViewportSize({ width: 320, height: 800 });
    const overflowing = () =>
      page
        .locator('html, .scroller, .top, .wide')
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className));
    assert.ok((await page.getByRole('cell', { name: 'several words' }).first().boundingBox()).height < 50);
    assert.deepEqual([...new Set(await overflowing())], ['wide']);
    await assertAccessible(page);
    await page.getByRole('button', { name: 'Search Sessions' }).click();
    await page.getByRole('searchbox').fill('xxx');
    await page.locator('.match').waitFor();
    assert.deepEqual(await overflowing(), []);
  });

  it('makes no HTML, command link or request of what an agent wrote', async () => {
    sandbox.session().title('<i>Odd</i>').prompt(HOSTILE).answer(HOSTILE).announce('idle');
    const page = await openConversation('Odd');
    await page.getByRole('link', { name: 'docs' }).waitFor();
    assert.deepEqual(await page.locator('main a').evaluateAll((links) => links.map(({ href }) => href)), [
      'http://127.0.0.1:9/pixel.png',
      'https://example.com/docs',
    ]);
    assert.equal(await page.locator('main :is(img, script, i)').count(), 0);
    assert.equal(await page.title(), '<i>Odd</i>');
  });
});

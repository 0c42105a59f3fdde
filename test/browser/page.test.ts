import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { assertAccessible, launchBrowser, screenshot } from '../support/browser';
import { lookout, startLookout } from '../support/cli';
import { until, useSandbox } from '../support/sandbox';

describe('the web page', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  async function open(args = [], options = {}) {
    const { child, lines } = await startLookout(sandbox, ['serve', ...args], { TMPDIR: sandbox.folder('tmp') });
    const browser = await launchBrowser(sandbox);
    sandbox.onDispose(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 300, height: 700 }, deviceScaleFactor: 2, ...options });
    await page.goto(lines[0]);
    await page.locator('.card').first().waitFor();
    return { page, child };
  }
  const plain = (title, cwd) => sandbox.session({ cwd }).prompt(title).answer('All 212 tests pass.').announce('idle');

  for (const [name, options] of Object.entries({
    dark: { colorScheme: 'dark' },
    light: { colorScheme: 'light' },
    forced: { forcedColors: 'active' },
  })) {
    it(`shows a labelled demo, accessibly, in ${name} colours`, async () => {
      const { page } = await open(['--demo'], options);
      await page.getByText('Demo: these sessions are invented.').waitFor();
      await page.getByRole('button', { name: 'Closed today (1)' }).click();
      await screenshot(page, `page-${name}`);
      await assertAccessible(page);
      assert.equal(await page.title(), '(2) Lookout');
    });
  }

  it('notifies of a block while it is in the background, and not of what it found on opening', async () => {
    const waiting = { waitingFor: 'permission prompt' };
    sandbox.session().prompt('Earlier').announce('waiting', waiting);
    const session = sandbox.session().prompt('Migrate').announce('busy');
    const { page } = await open();
    // A headless browser shows no notification, and always has the focus.
    await page.evaluate(`shown = []; document.hasFocus = () => false;
      Notification = class { static permission = 'granted'; constructor(title, { body }) { shown.push([title, body]); } }`);
    session.call('Bash', { command: 'npm run migrate' });
    session.announce('waiting', waiting);
    await until(() => page.evaluate('shown.length'));
    assert.deepEqual(await page.evaluate('shown'), [['Migrate needs you', 'Allow npm run migrate?']]);
    assert.equal(await page.title(), '(2) Lookout');
  });

  it('floats a compact, live board in picture-in-picture', async () => {
    const session = sandbox.session().prompt('Migrate').announce('busy');
    const { page } = await open();
    await page.getByRole('button', { name: 'Float on top' }).click();
    session.call('Bash', { command: 'npm test' });
    await until(async () =>
      /Running npm test/.test(await page.evaluate('documentPictureInPicture.window.document.body.innerText')),
    );
    assert.doesNotMatch(await page.evaluate('documentPictureInPicture.window.document.body.innerText'), /Opus/);
  });

  it('fits ten plain cards from three projects in 700 px', async () => {
    for (let n = 0; n < 10; n++) plain(`Add invoice export ${n}`, `/work/project-${n % 3}`);
    const { page } = await open([], { viewport: { width: 210, height: 700 } });
    const { y, height } = await page.locator('.card').nth(9).boundingBox();
    await screenshot(page, 'page-ten');
    assert.ok(y + height <= 700, `the tenth card ends at ${y + height}`);
  });

  it('follows a session, and keeps a finish unread until it is opened', async () => {
    const session = sandbox.session().prompt('Export invoices').announce('busy');
    const { page } = await open();
    const call = session.call('Bash', { command: 'npm test' });
    await until(async () => /Running npm test\s+[12]s/.test(await page.locator('.line').innerText()));
    session.result(call).answer('Export works.').announce('idle');
    await page.locator('[data-icon=unread]').click();
    await page.locator('[data-icon=idle]').waitFor();
    await page.getByText(`Runs in another terminal (pid ${process.pid})`).waitFor();
  });

  it('shows today’s spend as lookout usage does, deleted sessions included', async () => {
    const tokens = { input: 1e6, output: 0, cacheRead: 0 };
    const [deleted, old, live] = [sandbox.session().answer('Gone.', tokens), sandbox.session(), sandbox.session()];
    old.ago = 48 * 3_600_000;
    old.answer('Old.', tokens);
    lookout(sandbox, ['usage']);
    rmSync(deleted.path);
    live.answer('One.', tokens).announce('idle');
    const { page } = await open();
    await page.getByText('$8.00 today').waitFor();
    live.answer('Two.', tokens);
    await page.getByText('$12.00 today').waitFor();
    assert.equal(lookout(sandbox, ['usage', '--json']).json().rows.at(-1).costUsd, 12);
  });

  it('moves with the keyboard across groups and into the fold', async () => {
    plain('First', '/work/a');
    plain('Second', '/work/b');
    plain('Gone', '/work/b').exit();
    const { page } = await open();
    await page.getByRole('button', { name: 'Closed today' }).waitFor();
    const visited = [];
    for (const key of ['Tab', 'ArrowDown', 'ArrowDown', 'Enter', 'End', 'Home']) {
      await page.keyboard.press(key);
      visited.push((await page.locator(':focus').innerText()).split(/\W/)[0]);
    }
    assert.deepEqual(visited, ['First', 'Second', 'Closed', 'Closed', 'Gone', 'First']);
  });

  it('shows transcript text as text', async () => {
    const hostile = '<img src=x onerror=alert(1)><a href="command:x">y</a>';
    const session = sandbox
      .session({ cwd: `/work/<img src=x>`, branch: hostile, model: hostile })
      .prompt(hostile)
      .announce('waiting');
    session.spawn(hostile).call('Bash', { command: hostile });
    const { page } = await open();
    assert.equal(await page.locator('.title').innerText(), hostile);
    assert.equal(await page.locator('code').innerText(), hostile);
    assert.equal(await page.locator('main img').count(), 0);
    const links = await page.locator('main a').evaluateAll((all) => all.map((link) => new URL(link.href).pathname));
    assert.deepEqual(links, ['/dashboard', '/reader']);
  });

  it('pulses only a waiting card, and nothing under reduced motion', async () => {
    const { page } = await open(['--demo']);
    const animated = (name) =>
      page.evaluate(
        (prefix) =>
          document
            .getAnimations()
            .filter(({ animationName }) => animationName.startsWith(prefix))
            .map(({ effect }) => effect.target.dataset.icon),
        name,
      );
    await until(async () => (await animated('pulse')).sort().join() === 'permission,question');
    await page.emulateMedia({ reducedMotion: 'reduce' });
    assert.deepEqual(await animated(''), []);
  });

  it('says so when the server has gone', async () => {
    plain('First', '/work/a');
    const { page, child } = await open();
    child.kill();
    await page.getByRole('alert').getByText('out of date').waitFor();
  });
});

import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { contributes } from '../../package.json';
import { playDemo } from '../../src/core/providers/claude/demo';
import { assertAccessible, screenshot } from '../support/browser';
import { Editor } from '../support/editor';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';

/** In a browser, the editor takes its default keys from the user agent. */
const SYSTEMS = { Linux: 'X11; Linux x86_64', macOS: 'Macintosh; Intel Mac OS X 10_15_7', Windows: 'Windows NT 10.0' };
const PERMISSION = { waitingFor: 'permission prompt' };

describe('alerts, pull requests, the floating panel and the tour in a real VS Code', () => {
  stopAtFirstFailure();
  let sandbox, editor, sidebar, shop;
  const log = (name) =>
    existsSync(join(sandbox.home, name)) ? readFileSync(join(sandbox.home, name), 'utf8').trim().split('\n') : [];
  const sounds = () => log('played').map((path) => basename(path));
  const working = (title, script) =>
    sandbox
      .session({ cwd: shop, ...script })
      .title(title)
      .prompt('Go')
      .announce('busy');
  const shown = (title, look) => sidebar.locator(`.card[data-look=${look}]`, { hasText: title }).waitFor();
  const block = (session) => (
    session.call('Bash', { command: 'npm run [a](command:b)' }),
    session.announce('waiting', PERMISSION)
  );
  async function quiet(...editors) {
    await sleep(2500);
    for (const one of [editor, ...editors]) assert.deepEqual(await one.toasts.allInnerTexts(), []);
    assert.deepEqual(sounds(), []);
  }
  async function forget() {
    await editor.command('Notifications: Clear All Notifications');
    rmSync(join(sandbox.home, 'played'), { force: true });
  }

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    const bin = sandbox.folder('bin');
    const program = (name, body) => writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    program('pw-play', 'echo "$1" >> "$HOME/played"');
    program('gh', 'echo "$*" >> "$HOME/asked"; cat "$HOME/pull.json"');
    writeFileSync(join(sandbox.home, '.profile'), `PATH=${bin}${delimiter}$PATH\n`);
    block(working('Blocked before'));
    working('Failed before').fail(400, 'Bad request').announce('idle');
    editor = await Editor.start(sandbox, { folder: shop, offersTour: true });
  });
  after(() => sandbox.dispose());

  it('says nothing on start-up', async () => {
    await until(async () => (await editor.badge()) === '2');
    await quiet();
  });

  it('offers the tour when the sidebar is first opened, and shows it', async () => {
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('.card');
    await editor.toasts.getByRole('button', { name: 'Show Tour' }).click();
    await editor.page.getByRole('heading', { name: 'Lookout in 30 seconds', level: 2 }).waitFor();
    await editor.page.setViewportSize({ width: 1600, height: 860 });
    await editor.page.getByText('Start and steer without the mouse').first().click();
    await editor.webview('svg :text("New agent")');
    await screenshot(editor.page, 'tour');
    await editor.command('View: Close All Editors');
  });

  it('tells of a block with its question and a sound, and Show goes to the card', async () => {
    block(working('Migrate'));
    await editor.toasts.getByText(/Migrate needs you: Allow npm run \[a\]/).waitFor();
    assert.equal(await editor.toasts.locator('.notification-list-item-message a').count(), 0);
    await until(() => sounds().join() === 'blocked.wav');
    await editor.toasts.getByRole('button', { name: 'Show', exact: true }).click();
    await sidebar.locator('.card:focus', { hasText: 'Migrate' }).waitFor();
    await forget();
  });

  it('makes one toast with a picker of several at once', async () => {
    const [first, second] = [working('Export'), working('Import')];
    await shown('Import', 'working');
    first.answer('Export works.').announce('idle');
    second.answer('Import works.').announce('idle');
    await editor.toasts.getByText('2 sessions: 2 finished.').waitFor();
    await until(() => sounds().join() === 'finished.wav');
    await editor.toasts.getByRole('button', { name: 'Show', exact: true }).click();
    await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: 'Import works.' }).click();
    await sidebar.locator('.card:focus', { hasText: 'Import' }).waitFor();
    await forget();
  });

  it('says nothing of a false idle, while sub-agents run, or of a kind that is turned off', async () => {
    editor.configure({ 'lookout.alerts.failed': false, 'lookout.alerts.blockedSound': false });
    const [flicker, delegating, failing] = ['Flicker', 'Delegating', 'Failing'].map((title) => working(title));
    await shown('Failing', 'working');
    delegating.spawn('Look around');
    delegating.answer('Started.');
    flicker.answer('Nearly.').announce('idle');
    await sleep(200);
    flicker.prompt('<task-notification></task-notification>').announce('busy');
    await quiet();
    failing.fail(400, 'Bad request').announce('idle');
    await shown('Failing', 'error');
    await quiet();
    editor.configure({ 'lookout.alerts.failed': undefined, 'lookout.alerts.blockedSound': undefined });
  });

  it('tells once however many windows are open, and not of the session that the user is looking at', async () => {
    const other = await editor.newWindow(sandbox.folder('api'));
    await until(() => other.badge());
    await editor.page.bringToFront();
    await editor.newTerminal();
    await editor.type('echo pid=$$');
    const [, pid] = await editor.terminalShows(/pid=(\d+)/);
    const here = working('In view', { pid: Number(pid) });
    await sidebar.locator('.card[aria-current]', { hasText: 'In view' }).waitFor();
    await other.blur();
    block(here);
    await shown('In view', 'permission');
    await quiet(other);

    here.prompt('Go on').announce('busy');
    await shown('In view', 'working');
    await editor.command('Lookout: Open Dashboard');
    await editor.webview('.toolbar');
    block(here);
    await editor.toasts.getByText('In view needs you').waitFor();
    await until(() => sounds().length === 1);
    await editor.command('View: Close All Editors');
    await forget();

    block(working('Out of view'));
    await editor.toasts.getByText('Out of view needs you').waitFor();
    await sleep(2000);
    assert.equal(await other.toasts.count(), 0);
    assert.deepEqual(sounds(), ['blocked.wav']);
    await other.command('Lookout: Show Sessions');
    await (await other.webview('.card')).locator('.card[title*="Runs in the window “shop”"]').waitFor();
    await other.page.close();
    await forget();
  });

  it('asks gh only once opted in, and again after the agent has run gh pr', async () => {
    const answer = (state) =>
      writeFileSync(
        join(sandbox.home, 'pull.json'),
        JSON.stringify({
          number: 482,
          state,
          reviewDecision: 'REVIEW_REQUIRED',
          statusCheckRollup: [{ name: 'ci', conclusion: 'SUCCESS' }],
        }),
      );
    const session = working('With a pull request').answer('Pushed.').announce('idle');
    const row = (words) =>
      sidebar.locator('.card', { hasText: 'With a pull request' }).getByText(words).waitFor({ timeout: 15_000 });
    await shown('With a pull request', 'idle');
    assert.deepEqual(log('asked'), []);
    answer('OPEN');
    editor.configure({ 'lookout.pullRequests': true });
    await row('#482 · checks pass · review needed');
    await screenshot(editor.page.locator('.part.sidebar'), 'pull-request');
    answer('MERGED');
    session
      .prompt('Merge it')
      .result(session.call('Bash', { command: 'gh pr merge' }))
      .answer('Merged.');
    await row('#482 · merged');
    await forget();
  });

  it('floats a compact board in a window of its own, whose updates take no focus', async () => {
    editor.configure({ 'lookout.claude.roots': [sandbox.folder('demo')] });
    sandbox.onDispose(playDemo(sandbox.folder('demo'), process.pid));
    const [popup] = await Promise.all([
      editor.page.context().waitForEvent('page'),
      editor.command('Lookout: Open Floating Panel'),
    ]);
    await popup.setViewportSize({ width: 340, height: 900 });
    const floating = await Object.assign(new Editor(), { page: popup }).webview('.subagent');
    assert.equal(await floating.locator('.facts:visible').count(), 0);
    await popup.locator('.tab').waitFor({ state: 'hidden' });
    await editor.page.bringToFront();
    await editor.page.locator('.xterm:visible').click();
    working('Just started');
    await floating.getByText('Just started').waitFor();
    assert.ok(await editor.page.evaluate("document.activeElement.classList.contains('xterm-helper-textarea')"));
    await screenshot(popup, 'floating');
    await assertAccessible(floating);
    await popup.close();
  });

  for (const [system, agent] of Object.entries(SYSTEMS)) {
    it(`takes none of the editor’s own keys on ${system}`, async () => {
      const context = await editor.page
        .context()
        .browser()
        .newContext({ userAgent: `Mozilla/5.0 (${agent}) Chrome/130` });
      const page = await context.newPage();
      const other = Object.assign(new Editor(), { host: editor.host, page });
      await other.open(shop);
      await other.command('Preferences: Open Keyboard Shortcuts');
      const rows = () => page.locator('.keybindings-table-container .monaco-list-row').allInnerTexts();
      for (const { key, mac, command } of contributes.keybindings) {
        const { title } = contributes.commands.find((other) => other.command === command);
        await page.locator('.keybindings-header input').fill(`"${system === 'macOS' ? mac : key}"`);
        await until(async () => (await rows()).some((row) => row.includes(title)) && (await rows()).length < 8);
        assert.deepEqual(
          (await rows()).filter((row) => !row.includes(title)),
          [],
        );
      }
      await context.close();
    });
  }
});

describe('an untrusted workspace', () => {
  it('is only observed', async () => {
    const sandbox = new Sandbox();
    try {
      sandbox.session().prompt('Watched').announce('busy');
      const editor = await Editor.start(sandbox, { folder: sandbox.folder('shop'), trusts: false });
      await editor.page.locator('.statusbar').getByText('Restricted Mode').waitFor();
      await editor.activityIcon.click();
      const sidebar = await editor.webview('.card');
      await sidebar.locator('.card').press('g');
      await editor.toasts.getByText('Lookout only observes until you trust this workspace.').waitFor();
      assert.equal(await sidebar.locator('.card').count(), 1);
    } finally {
      await sandbox.dispose();
    }
  });
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertAccessible, screenshot } from '../support/browser';
import { Editor } from '../support/editor';
import { driveFleet, isAlive, KILLS } from '../support/fleet';
import { gate, startMessagesApi, text, tool } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';

describe('a fleet started from Lookout, with the real Claude Code in a real VS Code', () => {
  stopAtFirstFailure();
  const titles = { one: 'Fix the cart', two: 'Plan the schema', block: 'Migrate the data', slow: 'Take your time' };
  const script = {
    one: [{ blocks: [text('The bug is in "src/the cart.ts:2:7" as I thought.')] }],
    block: [{ blocks: [tool('Bash', { command: 'touch migrated.txt' })] }],
    slow: [{ when: gate().opened, blocks: [text('Never.')] }],
    state: [{ blocks: [tool('mcp__lookout__update_state', { title: 'Named by the agent' })] }],
    cut: [
      {
        blocks: [text('Nearly full.')],
        usage: { input_tokens: 10, cache_read_input_tokens: 300_000, output_tokens: 9 },
      },
    ],
  };
  const requests = [];
  let sandbox, editor, claude, sidebar, shop, resumedId;

  const driver = driveFleet(() => ({ editor, sidebar, claude }));
  const { card, shows, cardsAre, activeIs, pids, inTerminal, inList, press, prompt, followLinkOnRow } = driver;

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    execFileSync('git', ['init', '-q', '-b', 'main', shop], { env: sandbox.env });
    writeFileSync(join(sandbox.folder('shop', 'src'), 'the cart.ts'), '// The cart.\nconst total = 0;\n');
    const api = await startMessagesApi(sandbox, script, titles, {
      onRequest: (body) => requests.push(JSON.stringify(body)),
    });
    claude = setUpClaude(sandbox, api, [shop], { state: { hasSeenAutoDefaultNudge: true } });
    writeFileSync(join(sandbox.folder('.claude'), 'settings.json'), '{ "permissions": { "defaultMode": "default" } }');
    const quiet = { 'lookout.alerts.blocked': false, 'lookout.alerts.finished': false, 'lookout.alerts.failed': false };
    editor = await Editor.start(sandbox, {
      folder: shop,
      env: claude.env,
      settings: quiet,
    });
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
  });
  after(() => sandbox.dispose());

  it('starts nothing on opening, and shows a missing CLI as a failed card with the fix', async () => {
    await sidebar.getByRole('button', { name: 'New Session' }).waitFor();
    assert.equal(await editor.page.locator('.xterm').count(), 0);
    await sidebar.getByRole('button', { name: 'New Session' }).click();
    await shows('New session', 'error', /\/no\/such\/claude.*Set lookout\.claude\.command/);
    await screenshot(editor.page.locator('.part.sidebar'), 'fleet-missing');
  });

  it('shows a launch that exits at once as failed, and tries again on Enter', async () => {
    const broken = join(sandbox.home, 'broken');
    writeFileSync(broken, '#!/bin/sh\necho "No licence found"\nexit 3\n', { mode: 0o755 });
    editor.configure({ 'lookout.claude.command': broken });
    await until(
      async () => (
        await card('New session').click(),
        await sleep(1000),
        /exited at once, with code 3: No licence found/.test(await card('New session').innerText())
      ),
    );
    editor.configure({ 'lookout.claude.command': claude.program, 'lookout.claude.updateState': true });
    await sleep(2000);
    await editor.command('Notifications: Clear All Notifications');
    await press('New session', 'Enter');
    await prompt('Fix it #one', titles.one, 'idle');
    await editor.page.locator('.part.panel').getByText(titles.one).first().waitFor();
  });

  it('makes a link of a file in the output, with its line and column', async () => {
    await editor.terminalShows(/the cart\.ts:2:7/);
    await until(async () => {
      await followLinkOnRow('cart.ts');
      await editor.page.locator('.statusbar').getByText('Ln 2, Col 7').waitFor({ timeout: 3000 });
      return true;
    });
    await editor.command('View: Close All Editors');
  });

  it('starts more by each key: from a terminal, from the list, and by the focus key twice', async () => {
    await card(titles.one).click();
    await inTerminal();
    await editor.page.keyboard.press('Control+Alt+p');
    await prompt('Plan it #two', titles.two, 'idle');
    await press(titles.two, 'g');
    await prompt('Migrate #block', titles.block, 'permission');
    await press(titles.block, 'Control+Alt+h');
    await shows('New session', 'idle', /Waiting for a prompt/);
    await press(titles.one, 't');
    await cardsAre(titles.one, titles.two, titles.block, 'New session', 'Shell');
    await editor.terminalShows(/[#$] /);
    await editor.type('echo hello');
    await shows('echo hello', 'shell');
    assert.equal(pids().length, 4);
  });

  it('goes from terminal to terminal, and the selection follows', async () => {
    for (const [key, title] of [
      ['j', titles.one],
      ['j', titles.two],
      ['k', titles.one],
      ['u', titles.block],
    ]) {
      await inTerminal();
      await editor.page.keyboard.press(`Control+Alt+${key}`);
      await activeIs(title);
    }
    await editor.terminalShows(/touch migrated\.txt/);
  });

  it('holds a rename while a permission prompt is open, and approves nothing', async () => {
    await press(titles.block, 'r');
    await editor.page.keyboard.type('Dropped');
    await editor.page.keyboard.press('Escape');
    await inList();
    await editor.page.keyboard.press('r');
    await assertAccessible(sidebar);
    await editor.page.keyboard.type('Migration');
    await editor.page.keyboard.press('Enter');
    await shows('Migration', 'permission', /Held, since the agent is waiting for your answer: \/rename Migration/);
    await sleep(1500);
    assert.ok(!existsSync(join(shop, 'migrated.txt')));
    await screenshot(editor.page, 'fleet');
    await assertAccessible(sidebar);
    await editor.press('Escape');
    await until(() => claude.registry().some(({ name }) => name === 'Migration'));
    assert.ok(!existsSync(join(shop, 'migrated.txt')));
    await editor.type('Again #block');
    await shows('Migration', 'permission');
  });

  it('holds a toolbar command over half-typed input, and sends it afterwards', async () => {
    await press(titles.two, 'Enter');
    await activeIs(titles.two);
    await inTerminal();
    await editor.page.keyboard.type('half a thou');
    await editor.terminalShows(/half a thou/);
    await editor.page.getByRole('button', { name: 'Show Context Use' }).click();
    await shows(titles.two, 'idle', /Held, since there is text in the input box: \/context/);
    await editor.press('Control+u');
    await editor.terminalShows(/Context Usage|Free space|Autocompact/);
    assert.ok(!requests.some((request) => request.includes('half a thou')));
  });

  it('asks before /compact, drops held text on Cancel, and offers to read what /usage shows', async () => {
    await editor.press('x');
    await editor.page.getByRole('button', { name: 'Send /compact' }).click();
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Send', exact: true }).click();
    await card(titles.two).getByText('Cancel').click();
    await card(titles.two).locator('.held').waitFor({ state: 'detached' });
    await editor.press('Backspace');
    await editor.page.getByRole('button', { name: 'Show Plan Usage' }).click();
    await editor.toasts.getByRole('button', { name: 'Read Clipboard' }).waitFor();
    await shows(titles.two, 'dialog');
    await editor.command('Notifications: Clear All Notifications');
    await editor.page.getByRole('button', { name: 'Send a Slash Command' }).click();
    await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: '/model' }).click();
    await shows(titles.two, 'dialog', /Held.*\/model/);
    await editor.press('Escape');
    await editor.terminalShows(/Select model/);
    await until(
      async () => (
        await editor.press('Escape'),
        await sleep(1000),
        (await card(titles.two).getAttribute('data-look')) === 'idle'
      ),
    );
    assert.ok(!(await editor.terminalText()).includes('Compact'));
  });

  it('pins, reorders by key and by dragging, and lists its keys', async () => {
    await press(titles.two, 'p');
    await card(titles.two).getByText('Press p again to pin').waitFor();
    await editor.page.keyboard.press('p');
    await cardsAre(titles.two, titles.one, 'Migration', 'New session', 'echo hello');
    await inList();
    await editor.page.keyboard.press('Control+Backspace');
    await editor.toasts.getByText('This card is pinned').waitFor();
    await editor.page.keyboard.press('ArrowDown');
    await editor.page.keyboard.press('Alt+ArrowDown');
    await cardsAre(titles.two, 'Migration', titles.one, 'New session', 'echo hello');
    await card('echo hello').dragTo(card('New session'));
    await cardsAre(titles.two, 'Migration', titles.one, 'echo hello', 'New session');
    await card(titles.one).focus();
    await editor.page.keyboard.press('?');
    await sidebar.getByText('Interrupt and clear').waitFor();
    await screenshot(editor.page.locator('.part.sidebar'), 'fleet-keys');
    await assertAccessible(sidebar);
    await editor.page.keyboard.press('Escape');
    await sidebar.getByText('Interrupt and clear').waitFor({ state: 'detached' });
    await editor.page.keyboard.press('f');
    await until(async () => (await editor.page.locator('.part.panel').boundingBox()).height > 700);
  });

  it('keeps every process, card and place through Reload Window, and Enter reaches the right terminal', async () => {
    const before = pids();
    await sleep(1500);
    await editor.reload();
    sidebar = await editor.webview('.card');
    await cardsAre(titles.two, 'Migration', titles.one, 'echo hello', 'New session');
    await shows('Migration', 'permission');
    assert.deepEqual(pids(), before);
    for (const [title, screen] of [
      [titles.one, /The bug is in/],
      ['Migration', /touch migrated\.txt/],
    ]) {
      await card(title).focus();
      await editor.page.keyboard.press('Enter');
      await editor.terminalShows(screen);
      await inTerminal();
    }
    assert.equal(await editor.toasts.count(), 0);
  });

  it('renames on a double click until the session is cleared, which also interrupts it and keeps its pin', async () => {
    await card(titles.two).locator('.title').dblclick();
    await sidebar.locator('.rename').waitFor();
    await editor.page.keyboard.type('Mine');
    await editor.page.keyboard.press('Enter');
    await until(() => claude.registry().some(({ name }) => name === 'Mine'));
    await editor.page.keyboard.press('Enter');
    await activeIs('Mine');
    await editor.type('Think #slow');
    await shows('Mine', 'working');
    await press('Mine', 'c', 'c');
    await cardsAre('New session', 'Migration', titles.one, 'echo hello', 'New session');
    await sidebar.locator('.card').first().locator('[data-icon=pinned]').waitFor();
  });

  it('restarts a session that was just cleared, and keeps its pin', async () => {
    const before = pids();
    await sidebar.locator('.card[aria-selected=true][data-look=idle]').waitFor();
    await editor.page.keyboard.press('Enter');
    await inTerminal();
    await editor.command('Lookout: Restart Session');
    await until(() => pids().length === before.length && pids().join() !== before.join());
    await sidebar
      .locator('.card[aria-current]', { hasText: 'Waiting for a prompt' })
      .locator('[data-icon=pinned]')
      .waitFor();
    await editor.terminalShows(/❯/);
  });

  it('tells the session the title that its agent chose, and sends it an advisor’s prompt', async () => {
    await editor.type('Name it #state');
    await until(() => claude.registry().some(({ name }) => name === 'Named by the agent'));
    await shows('Named by the agent', 'idle');
    await editor.type('Fill it #cut');
    await shows('Named by the agent', 'idle', /Nearly full/);
    await press('Named by the agent', 'Space');
    await sidebar.locator('[data-rule=context-pressure]').getByText('Send to session').click();
    await until(() => requests.some((request) => request.includes('This conversation is at 300k tokens')));
    await editor.page.keyboard.press('Escape');
  });

  it('asks before it closes a session at work, and leaves no process', async () => {
    const { pid } = claude.registry().find(({ name }) => name === 'Migration');
    await card('Migration').focus();
    await editor.page.keyboard.press('Control+Backspace');
    await editor.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Close', exact: true }).click();
    await cardsAre('Named by the agent', titles.one, 'echo hello', 'New session');
    await until(() => !isAlive(pid));
  });

  it('restarts a session into the same conversation', async () => {
    const { pid, sessionId } = claude.registry().find(({ name }) => name === titles.one);
    await card(titles.one).click();
    await activeIs(titles.one);
    await editor.command('Lookout: Restart Session');
    await until(() => claude.registry().some((entry) => entry.sessionId === sessionId && entry.pid !== pid));
    assert.ok(!isAlive(pid));
    resumedId = sessionId;
    await editor.terminalShows(/The bug is in/);
    await cardsAre('Named by the agent', titles.one, 'echo hello', 'New session');
  });

  for (const [victim, pidOf, words] of KILLS)
    it(`shows a killed ${victim} as failed, and resumes it on Enter`, async () => {
      const { pid } = claude.registry().find(({ sessionId, pid }) => sessionId === resumedId && isAlive(pid));
      process.kill(pidOf(pid), 'SIGKILL');
      await until(() => !isAlive(pid));
      await sleep(1500);
      await shows(titles.one, 'error', words);
      await editor.command('Notifications: Clear All Notifications');
      await press(titles.one, 'Enter');
      await shows(titles.one, 'idle', /The bug is in/);
    });

  it('restarts them all, each in its place', async () => {
    const before = pids();
    await editor.command('Lookout: Restart All Sessions');
    await until(() => pids().length === before.length && !before.some(isAlive));
    await shows(titles.one, 'idle', /The bug is in/);
    await cardsAre('Named by the agent', titles.one, 'echo hello', 'New session');
  });

  it('brings the cards back dormant after a restart, and resumes one on a click', async () => {
    await sleep(1500);
    await editor.restart();
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('.card');
    await cardsAre('Named by the agent', titles.one);
    await shows(titles.one, 'dormant', /resume/);
    await sleep(2000);
    assert.deepEqual(pids(), []);
    await screenshot(editor.page.locator('.part.sidebar'), 'fleet-dormant');
    await card(titles.one).locator('.line').click({ clickCount: 2 });
    await shows(titles.one, 'idle', /The bug is in/);
    await editor.terminalShows(/The bug is in/);
    assert.equal(pids().length, 1);
  });

  it('starts one with a model, an effort and a first message, as an editor tab', async () => {
    editor.configure({ 'lookout.terminalLocation': 'editor' });
    const pick = (label) =>
      editor.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click();
    await editor.command('Lookout: New Session With');
    for (const label of ['Model', 'Sonnet', 'Effort', 'Quick answers', 'Attach Files']) await pick(label);
    await editor.page.locator('.quick-input-box input').fill(join(shop, 'src', 'the cart.ts'));
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'Attach' }).click();
    await pick('First Message');
    await editor.page.getByText('The first message').waitFor();
    await editor.page.keyboard.type('Look #two $(touch x)');
    await editor.page.keyboard.press('Enter');
    await pick('Start');
    await shows(titles.two, 'idle', /Sonnet/);
    assert.ok(
      requests.some(
        (request) =>
          /Look #two \$\(touch x\)/.test(request) &&
          request.includes('const total = 0') &&
          request.includes('"effort":"low"'),
      ),
    );
    await editor.page.locator('.tab', { hasText: titles.two }).waitFor();
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Switch Permission Mode' }).click();
    await editor.terminalShows(/accept edits on/);
  });

  it('starts the agent directly where the relay cannot run, and lets go of it on /exit', async () => {
    const [installed] = readdirSync(sandbox.folder('extensions')).filter((name) => name.startsWith('agent-lookout'));
    const binaries = join(sandbox.folder('extensions'), installed, 'dist', 'node-pty');
    renameSync(binaries, `${binaries}-away`);
    await editor.page.keyboard.press('Control+Alt+p');
    await editor.toasts.getByText(/relay cannot run here.*types nothing/).waitFor();
    await shows('New session', 'idle', /Waiting for a prompt/);
    await press('New session', 'c', 'c');
    await editor.toasts.getByText('Lookout cannot see this terminal’s prompt').waitFor();
    await editor.command('Notifications: Clear All Notifications');
    await press('New session', 'Enter');
    await inTerminal();
    await editor.page.keyboard.type('/exit', { delay: 100 });
    await editor.page.keyboard.press('Enter');
    await cardsAre('Named by the agent', titles.one, titles.two);
    renameSync(`${binaries}-away`, binaries);
  });

  it('asks for the folder among several, shows a start-up dialog as needing you, and a deleted folder as failed', async () => {
    await editor.command('Lookout: Close All Sessions');
    await cardsAre('Named by the agent');
    const [api, gone] = ['api', 'gone'].map((name) => sandbox.folder(name));
    const workspace = join(sandbox.home, 'both.code-workspace');
    writeFileSync(workspace, JSON.stringify({ folders: [{ path: api }, { path: gone }] }));
    await editor.open(workspace);
    const startIn = async (name) => {
      await editor.command('Lookout: New Session');
      await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: name }).click();
    };
    // Before the sidebar opens: a webview that is still loading takes the focus, which closes a picker.
    await startIn('api');
    await inTerminal();
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
    await shows('New session', 'dialog', /start-up dialog/);
    await until(async () => (await editor.badge()) === '1');
    rmSync(gone, { recursive: true });
    await startIn('gone');
    await until(async () => /gone.*(not exist|no longer)/.test(await sidebar.locator('[data-look=error]').innerText()));
    assert.ok(
      !readFileSync(join(sandbox.home, '.claude.json'), 'utf8').includes(`"${api}":{"hasTrustDialogAccepted":true`),
    );
  });
});

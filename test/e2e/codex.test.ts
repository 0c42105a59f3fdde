import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertAccessible, screenshot } from '../support/browser';
import { lookout } from '../support/cli';
import { Editor } from '../support/editor';
import { driveFleet } from '../support/fleet';
import { startMessagesApi, text } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { setUpCodex } from '../support/realCodex';
import { asksToRun, says, startResponsesApi, uses } from '../support/responsesApi';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';

describe('the real Codex beside the real Claude Code, in a real VS Code', () => {
  stopAtFirstFailure();
  const [CART, MARKER, RENAMED, NEXT] = ['Fix the cart', 'Make a marker', 'Marker work', 'Think #plan'];
  const script = {
    marker: [
      { items: [asksToRun('touch marker.txt')] },
      { items: [says('The marker is there.')], inputTokens: 100_000 },
    ],
    state: [{ items: [uses('mcp__lookout__update_state', { progress: { value: 0.5, label: 'Half way' } })] }],
    plan: [{ items: [says('<proposed_plan>\n# Ship on Monday\n1. Test\n</proposed_plan>')] }],
  };
  let sandbox, editor, claude, codex, sidebar, shop;
  const { card, shows, cardsAre, activeIs, press, prompt } = driveFleet(() => ({ editor, sidebar, claude }));
  const statusShows = (id, pattern) => until(async () => pattern.test(await editor.statusItem(id).innerText()));
  const openCodex = () =>
    lookout(sandbox, ['sessions', '--json'])
      .json()
      .sessions.filter(({ agent }) => agent === 'codex');

  async function start(agent) {
    await editor.command('Lookout: New Session');
    await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: agent }).click();
  }

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    execFileSync('git', ['init', '-q', '-b', 'main', shop], { env: sandbox.env });
    const claudeApi = await startMessagesApi(sandbox, { cart: [{ blocks: [text('Fixed.')] }] }, { cart: CART });
    claude = setUpClaude(sandbox, claudeApi, [shop], { state: { hasSeenAutoDefaultNudge: true } });
    sandbox.folder('.claude');
    const api = await startResponsesApi(sandbox, script, { marker: MARKER });
    codex = setUpCodex(sandbox, api.url, shop);
    editor = await Editor.start(sandbox, {
      folder: shop,
      env: { ...claude.env, ...codex.env },
      settings: {
        'lookout.alerts.blocked': false,
        'lookout.alerts.finished': false,
        'lookout.claude.command': claude.program,
        'lookout.codex.command': codex.program,
      },
    });
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
  });
  after(() => sandbox.dispose());

  it('has a live card for each, and shows Codex’s approval as needing the user', async () => {
    await start('Claude Code');
    await prompt('Fix it #cart', CART, 'idle');
    await start('Codex');
    await shows('New session', 'idle', /Waiting for a prompt/);
    await editor.terminalShows(/Context 100% left/);
    await editor.type('Make it #marker');
    await shows(MARKER, 'permission', /(?<!~ )Allow touch marker\.txt\?/);
    await cardsAre(CART, MARKER);
    await statusShows('attention', /1 needs you/);
    await screenshot(editor.page, 'codex-approval');
    await editor.press('Enter');
    await shows(MARKER, 'idle', /The marker is there/);
    assert.ok(existsSync(join(shop, 'marker.txt')));
  });

  it('agrees with Codex on the context, and shows its limits unless they are hidden', async () => {
    await editor.terminalShows(/Context 64% left/);
    await shows(MARKER, 'idle', /main · GPT-6\.3 Astra[^]*36%/);
    await statusShows('limits', /Codex 5h 12% · wk 41%/);
    assert.match(await sidebar.locator('.limits').innerText(), /Codex[^]*12%[^]*41%/);
    await assertAccessible(sidebar);
    await screenshot(editor.page, 'codex-beside-claude');
    editor.configure({ 'lookout.codex.showLimits': false });
    await editor.statusItem('limits').waitFor({ state: 'hidden' });
    await sidebar.locator('.limits').waitFor({ state: 'hidden' });
  });

  it('follows the active terminal in the status bar, and gives each its own toolbar', async () => {
    const button = (name) => editor.page.getByRole('button', { name });
    await card(CART).click();
    await statusShows('session', new RegExp(CART));
    await button('Show Plan Usage').waitFor();
    await card(MARKER).click();
    await statusShows('session', new RegExp(`${MARKER} · 36%`));
    await button('Show Plan Usage').waitFor({ state: 'hidden' });
    await button('Show Context Use').click();
    await editor.terminalShows(/Session status/);
    await editor.press('Escape');
  });

  it('tells Codex of a rename', async () => {
    await press(MARKER, 'r');
    await sidebar.locator('input:focus').fill(RENAMED);
    await editor.page.keyboard.press('Enter');
    await editor.terminalShows(new RegExp(`left · ${RENAMED}`));
    await until(() => openCodex()[0].title === RENAMED);
  });

  it('keeps the session and its terminal through a reload', async () => {
    const [before] = openCodex();
    editor.configure({ 'lookout.codex.updateState': true });
    await editor.reload();
    sidebar = await editor.webview('h1');
    await cardsAre(CART, RENAMED);
    await card(RENAMED).click();
    await activeIs(RENAMED);
    await editor.terminalShows(new RegExp(`left · ${RENAMED}`));
    assert.equal(openCodex()[0].process.pid, before.process.pid);
  });

  it('resumes the same thread on a restart, and takes update_state', async () => {
    const [before] = openCodex();
    await editor.command('Lookout: Restart Session');
    await until(() => openCodex().some(({ id, process }) => id === before.id && process.pid !== before.process.pid));
    await editor.terminalShows(new RegExp(`left · ${RENAMED}`));
    await editor.type('Report #state');
    await shows(RENAMED, 'idle', /Half way/);
  });

  it('follows the terminal to a new thread, and sees a plan offered and put aside', async () => {
    // A thread that opens within two seconds of another is taken for its reviewer until it has a prompt.
    await sleep(2000);
    await editor.type('/new');
    await editor.terminalShows(/Where should the new conversation run/);
    await editor.press('Enter');
    await activeIs('New session');
    await editor.page.getByRole('button', { name: 'Send a Slash Command…' }).click();
    await editor.page.locator('.quick-input-list .monaco-list-row', { hasText: '/plan' }).click();
    await editor.terminalShows(/Plan mode/);
    await editor.type(NEXT);
    await shows(NEXT, 'plan', /(?<!~ )Review the plan: Ship on Monday/);
    await activeIs(NEXT);
    await editor.press('Escape');
    await shows(NEXT, 'idle');
  });

  it('closes its threads with the terminal, and has started no daemon', async () => {
    await editor.command('Lookout: Close Session');
    await cardsAre(CART);
    assert.deepEqual([openCodex(), codex.daemonPids()], [[], []]);
  });
});

import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { name, version } from '../../package.json';
import { assertAccessible, screenshot } from '../support/browser';
import { ClaudeTerminal } from '../support/claudeTerminal';
import { lookout } from '../support/cli';
import { Editor, THEMES } from '../support/editor';
import { gate, limitHeaders, startMessagesApi, text, tool } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { Sandbox, until } from '../support/sandbox';
import { commandEntry } from '../support/setup';
import { stopAtFirstFailure } from '../support/steps';

const TOOL = 'mcp__lookout__update_state';
const NEXT_MINUTE = Math.ceil(Date.now() / 60_000) * 60;
const WINDOWS = [
  { used: 0.83, resetsAt: NEXT_MINUTE + 7200 },
  { used: 0.49, resetsAt: NEXT_MINUTE + 3 * 86_400 },
];
const ORIGINAL = `{\n\t"statusLine": ${JSON.stringify(commandEntry('echo my own line'))}\n}\n`;
const answer = (words, output) => [
  { blocks: [text(words)], usage: { input_tokens: 10, cache_read_input_tokens: 123_990, output_tokens: output } },
];
const stating = (input) => ({ blocks: [tool(TOOL, input)] });

describe('opt-in live fields, with the real Claude Code in a real VS Code', () => {
  stopAtFirstFailure();
  const holds = { manual: gate(), plan: gate() };
  const reporting = (mode) => [
    stating({ title: `Port in ${mode} mode`, tldr: 'Reading the code', progress: { value: 0.25, label: '1 of 4' } }),
    {
      ...stating({ progress: { value: 0.75, label: '3 of 4' }, needsInput: 'Which tax rate?' }),
      when: holds[mode].opened,
    },
    { blocks: [text('Reported.')] },
  ];
  const script = {
    one: answer('First answer.', 1000),
    two: answer('Second answer.', 20_000),
    three: answer('Third answer.', 30_000),
    touch: [{ blocks: [tool('Bash', { command: 'touch made.txt' })] }],
    manual: reporting('manual'),
    plan: reporting('plan'),
  };
  const titles = { one: 'Fix the cart', two: 'Export invoices', three: 'Audit the login' };
  let sandbox, editor, claude, sidebar, dashboard, shop, settingsFile, first;

  const start = (options) => ClaudeTerminal.start(sandbox, claude, shop, options);
  const card = (title) => sidebar.locator('.card', { hasText: title });
  const toast = (words) => editor.page.locator('.notification-toast', { hasText: words });
  const press = (words, button) => toast(words).getByRole('button', { name: button, exact: true }).click();
  const pick = (label) => editor.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).click();
  const shows = (locator, pattern) =>
    until(async () => pattern.test((await locator.allInnerTexts()).join('\n').replaceAll('\u00a0', ' ')));
  const settings = () => readFileSync(settingsFile, 'utf8');
  const limits = () => lookout(sandbox, ['limits', '--json']).json().limits;
  const copy = (words) => editor.page.evaluate((copied) => navigator.clipboard.writeText(copied), words);

  before(async () => {
    sandbox = new Sandbox();
    shop = sandbox.folder('shop');
    settingsFile = join(sandbox.folder('.claude'), 'settings.json');
    writeFileSync(settingsFile, ORIGINAL);
    const api = await startMessagesApi(sandbox, script, titles, { headers: limitHeaders(...WINDOWS) });
    claude = setUpClaude(sandbox, api, [shop], { subscriber: true });
    editor = await Editor.start(sandbox, { folder: shop, settings: { 'lookout.alerts.finished': false } });
    await editor.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await editor.command('Lookout: Show Sessions');
    sidebar = await editor.webview('h1');
    await sidebar.getByText('No open sessions').waitFor();
  });
  after(() => sandbox.dispose());

  it('shows no limits and makes no offer until a turn has ended', async () => {
    first = await start();
    await card('New session').waitFor();
    assert.equal((await sidebar.locator('.limits').count()) + (await toast('').count()), 0);
    await first.say('Answer #one', /First answer/);
    await press('not offered again', 'No Thanks');
    await shows(card(titles.one).locator('.cost'), /^~\$/);
    assert.equal(await editor.statusItem('limits').count(), 0);
  });

  it('says so when the clipboard is not /usage, and pastes the real screen', async () => {
    await copy('my shopping list');
    await editor.command('Lookout: Paste Claude Limits');
    await toast('not the text of /usage').waitFor();
    await editor.command('Notifications: Clear All Notifications');

    await first.type('/usage');
    await first.shows(/49% used\s+Resets/);
    await copy(first.screen());
    first.press('Escape');
    await editor.command('Lookout: Paste Claude Limits');
    const dialog = editor.page.locator('.monaco-dialog-box');
    await shows(dialog, /5h: 83% used, resets [^]*wk: 49% used, resets /);
    await screenshot(editor.page, 'fields-paste');
    assert.deepEqual(limits(), []);
    await dialog.getByRole('button', { name: 'Save' }).click();
    await shows(editor.statusItem('limits'), /Claude 5h 83% · wk 49%/);
    assert.deepEqual(
      limits().map(({ usedPercent, resetsAt, source }) => [usedPercent / 100, Date.parse(resetsAt) / 1000, source]),
      WINDOWS.map(({ used, resetsAt }) => [used, resetsAt, 'pasted']),
    );
  });

  it('shows the change and the script before wrapping, and undoes it', async () => {
    const wrap = async () => {
      await pick('Wrap the status line');
      await toast('The status line is wrapped').waitFor();
    };
    await editor.command('Lookout: Wrap Status Line');
    await shows(editor.page.locator('.editor-instance .view-lines'), /^\+\s+"statusLine"[^]*Lookout keeps the latest/m);
    await screenshot(editor.page, 'fields-preview');
    assert.deepEqual([settings(), existsSync(join(sandbox.home, '.lookout', 'bin'))], [ORIGINAL, false]);
    await wrap();
    await press('The status line is wrapped', 'Undo');
    await until(() => settings() === ORIGINAL);
    await editor.command('Lookout: Wrap Status Line');
    await wrap();
    assert.equal(await editor.page.locator('.tabs-container .tab').count(), 0);
    await editor.command('Notifications: Clear All Notifications');
  });

  it('shows three sessions’ own exact costs, and the limits that the API sent', async () => {
    const terminals = { one: first, two: await start(), three: await start() };
    const costs = [];
    for (const [tag, terminal] of Object.entries(terminals)) {
      await terminal.say(`Go on #${tag}`, /Go on #\w+\s+\S+ \w+ answer\.[^]*my own line/);
      await shows(card(titles[tag]).locator('.cost'), /^\$/);
      await shows(card(titles[tag]).locator('.percent'), /^31%$/);
    }
    assert.deepEqual(
      limits().map(({ usedPercent, source }) => [usedPercent, source]),
      [
        [83, 'statusline'],
        [49, 'statusline'],
      ],
    );
    await until(async () =>
      /from the status line/.test(await sidebar.locator('.limits li').first().getAttribute('title')),
    );
    await editor.statusItem('limits').hover();
    await shows(
      editor.page.locator('.monaco-hover:visible'),
      /Claude 5h 83%[^]*at this pace, full .* before the reset; from the status line/,
    );
    await screenshot(editor.page, 'fields-cards');

    await card(titles.two).press('ArrowRight');
    await sidebar.getByText('From the status line: context, cost, cache').waitFor();
    await sidebar.getByText('The cache lasts 1 h.').waitFor();
    await screenshot(editor.page.locator('.part.sidebar'), 'fields-detail');
    await assertAccessible(sidebar);
    await editor.command('Lookout: Show Sessions');

    for (const tag of ['two', 'three', 'one']) {
      const terminal = terminals[tag];
      const shown = await card(titles[tag]).locator('.cost').innerText();
      const { reportedCostUsd, costUsd } = lookout(sandbox, ['show', terminal.id, '--json']).json();
      await terminal.exit();
      const { totalCostUSD } = await until(() => terminal.transcript().findLast(({ type }) => type === 'cost-state'));
      assert.deepEqual([shown, reportedCostUsd], [`$${totalCostUSD.toFixed(2)}`, totalCostUSD]);
      assert.ok(costUsd < totalCostUSD, 'the transcript alone would have done');
      costs.push(shown);
    }
    assert.equal(new Set(costs).size, 3);
  });

  for (const mode of ['manual', 'plan']) {
    it(`moves the progress bar with update_state in ${mode} mode`, async () => {
      const program = join(sandbox.home, 'extensions', `${name}.${name}-${version}`, 'dist', 'lookout.cjs');
      const servers = { mcpServers: { lookout: { command: process.execPath, args: [program, 'mcp'] } } };
      const terminal = await start({ mode, args: ['--mcp-config', JSON.stringify(servers), '--allowedTools', TOOL] });
      const own = card(`Port in ${mode} mode`);
      const barIs = (width) => own.locator(`.progress .meter > [style*="width: ${width}"]`).waitFor();
      await terminal.say('/mcp', /lookout.*(connected|1 tool)/, 'Escape');
      await terminal.type(`Report #${mode}`);
      await barIs('25%');
      await shows(own, /Reading the code\s+1 of 4/);
      holds[mode].open();
      await barIs('75%');
      await terminal.shows(/Reported\./);
      await shows(own.and(sidebar.locator('[data-look=question]')), /Which tax rate\?/);
      await terminal.say('Twenty #one', /First answer/);
      await shows(own.and(sidebar.locator('[data-look=idle]')), /3 of 4/);
      await terminal.type('/clear');
      await card('New session').waitFor();
      assert.equal(await sidebar.locator('.card .progress').count(), 0);
      terminal.tmux('kill-pane');
      await sidebar.getByText('No open sessions').waitFor();
    });
  }

  it('installs hooks, which know of a prompt without the registry and let go of it after Esc', async () => {
    await editor.command('Lookout: Install Hooks');
    await pick('Install hooks');
    await toast('hooks are installed').waitFor();
    await editor.command('Notifications: Clear All Notifications');
    // The agent cannot keep its registry where a file is in the way.
    rmSync(join(sandbox.root, 'sessions'), { recursive: true });
    writeFileSync(join(sandbox.root, 'sessions'), '');
    const terminal = await start({ hasRegistry: false });
    await terminal.type('Make a file #touch');
    await shows(sidebar.locator('.card[data-look=permission]'), /Allow touch made\.txt\?/);
    await terminal.shows(/Do you want to proceed/);
    await until(() => {
      if (/Do you want to proceed/.test(terminal.screen())) terminal.press('Escape');
      return /Interrupted/.test(terminal.screen());
    });
    await shows(sidebar.locator('.card[data-look=idle]'), /Interrupted/);
    terminal.tmux('kill-pane');
    await sidebar.getByText('No open sessions').waitFor();
    rmSync(join(sandbox.root, 'sessions'));
  });

  it('tells once when a project shadows the wrapper, and once when it is replaced', async () => {
    const session = sandbox.session({ cwd: shop }).prompt('Scripted');
    let turns = 0;
    const finishTurn = async () => {
      session.prompt('Again').answer(`Turn ${++turns}.`).announce('idle');
      await card(`Turn ${turns}.`).waitFor();
    };
    await finishTurn();
    const [projectFile, wrapped] = [join(sandbox.folder('shop', '.claude'), 'settings.json'), settings()];
    writeFileSync(projectFile, ORIGINAL);
    await finishTurn();
    await toast('keeps Lookout’s status line wrapper from running').waitFor();
    await editor.command('Notifications: Clear All Notifications');
    await finishTurn();
    writeFileSync(settingsFile, ORIGINAL);
    await finishTurn();
    await toast('Something replaced').waitFor();
    assert.equal(await toast('').count(), 1);
    await editor.command('Notifications: Clear All Notifications');
    await finishTurn();
    writeFileSync(settingsFile, wrapped);
    rmSync(projectFile);
    await editor.command('Lookout: Open Dashboard');
    dashboard = await editor.webview('.limit-tiles');
    assert.equal(await toast('').count(), 0);
  });

  it('edits a setting in either scope, says where it comes from, and undoes it', async () => {
    const button = (label) => dashboard.getByRole('button', { name: label, exact: true });
    const row = (label) => dashboard.locator('.setting', { hasText: label });
    const before = settings();
    await button('Claude settings').click();
    await dashboard.getByLabel('Effort').selectOption('high');
    await shows(dashboard.locator('.preview'), /\+.*"effortLevel": "high"/);
    assert.equal(settings(), before);
    await button('Apply').click();
    await shows(row('Effort'), /high, from the user scope/);
    await dashboard.getByLabel('Scope', { exact: true }).selectOption({ label: 'Project, shared' });
    await dashboard.getByLabel('Effort').selectOption('low');
    await button('Apply').click();
    await shows(row('Effort'), /low, from the project scope/);
    await button('Undo').click();
    await shows(row('Effort'), /high, from the user scope/);
    await button('Undo').click();
    await shows(row('Effort'), /default/);
    assert.deepEqual([settings(), existsSync(join(shop, '.claude', 'settings.json'))], [before, false]);

    await dashboard.getByLabel('Days to keep transcripts').fill('0');
    await dashboard.getByLabel('Days to keep transcripts').press('Enter');
    await shows(dashboard.getByRole('alert'), /must be a whole number of days/);
    await dashboard.getByLabel('Hooks').click();
    await button('Apply').click();
    await until(async () => !settings().includes('hooks') && !(await dashboard.getByLabel('Hooks').isChecked()));
  });

  for (const [theme, kind] of Object.entries(THEMES)) {
    it(`is readable and accessible in ${theme}`, async () => {
      editor.configure({ 'workbench.colorTheme': theme });
      for (const frame of [sidebar, dashboard]) await frame.locator(`body[data-vscode-theme-kind="${kind}"]`).waitFor();
      for (const [width, tab, selector] of [
        [210, 'Overview', '.limit-tiles'],
        [300, 'Claude settings', '.preview'],
      ]) {
        await editor.setSidebarWidth(width);
        await dashboard.getByRole('button', { name: tab }).click();
        if (tab !== 'Overview') await dashboard.getByLabel('Status line wrapper').click();
        await dashboard.locator(selector).waitFor();
        await screenshot(editor.page, `fields-${kind}-${width}`);
        for (const frame of [sidebar, dashboard]) await assertAccessible(frame);
      }
    });
  }

  it('shares its staleness setting with the CLI', async () => {
    editor.configure({ 'lookout.limits.staleMinutes': 5 });
    await until(
      () => JSON.parse(readFileSync(join(sandbox.home, '.lookout', 'config.json'), 'utf8')).limits.staleMinutes === 5,
    );
  });

  it('refuses settings that Claude could not parse, and restores the original bytes', async () => {
    const wrapped = settings();
    writeFileSync(settingsFile, wrapped.replace(/\n}/, ',\n}'));
    await editor.command('Lookout: Restore Status Line');
    await toast(/line \d.*comma/).waitFor();
    writeFileSync(settingsFile, wrapped);
    await editor.command('Lookout: Remove Hooks');
    await toast('nothing was changed').waitFor();
    await editor.command('Lookout: Restore Status Line');
    await pick('Restore the status line');
    await until(() => settings() === ORIGINAL);
  });

  it('brings its scripts up to date after a reload, and says nothing', async () => {
    const path = join(sandbox.home, '.lookout', 'bin', 'lookout-hook.sh');
    const current = readFileSync(path, 'utf8');
    writeFileSync(path, '# an older version');
    await editor.reload();
    await until(() => readFileSync(path, 'utf8') === current);
    assert.equal(await toast('').count(), 0);
  });
});

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LedgerStore } from '../../src/core/history/store';
import { providers } from '../../src/core/providers';
import { screenshot } from '../support/browser';
import { lookout } from '../support/cli';
import { Editor } from '../support/editor';
import { gate, startMessagesApi, text, tool } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';

const question = {
  question: 'Which currency?',
  header: 'Currency',
  multiSelect: false,
  options: ['EUR', 'USD'].map((label) => ({ label, description: label })),
};
const agent = (description, prompt) => tool('Agent', { description, prompt, subagent_type: 'general-purpose' });
const using = (tokens) => ({ input_tokens: 10, cache_read_input_tokens: tokens - 10, output_tokens: 900 });

describe('live cards, with the real Claude Code in a real VS Code and no hooks', () => {
  stopAtFirstFailure();
  const slowAgent = gate();
  const script = {
    hello: [{ blocks: [text('The total now **includes tax**.')], usage: using(151_000) }],
    permission: [{ blocks: [tool('Bash', { command: 'touch migrated.txt' })] }],
    hosted: [{ blocks: [tool('Bash', { command: 'touch hosted.txt' })] }],
    question: [{ blocks: [tool('AskUserQuestion', { questions: [question] })] }],
    error: [{ status: 400, message: 'Bad request' }],
    agents: [
      { blocks: [agent('Map session handling', 'Map it #quick'), agent('Review token refresh', 'Review it #slow')] },
    ],
    slow: [{ when: slowAgent.opened, blocks: [text('Reviewed.')] }],
    full: [{ blocks: [text('Nearly full.')], usage: using(300_000) }],
  };
  const titles = { hello: 'Fix the cart total', elsewhere: 'Plan the v3 schema', hosted: 'Asked by a host' };
  let sandbox, editor, claude, sidebar, shop, api;

  const card = (title = titles.hello) => sidebar.locator('.card', { hasText: title });
  const shows = (look, pattern, title) =>
    until(
      async () =>
        (await card(title).getAttribute('data-look', { timeout: 500 })) === look &&
        pattern.test(await card(title).innerText()),
    );
  const badgeIs = (count) => until(async () => (await editor.badge()) === count);
  const statusShows = (id, pattern) =>
    until(async () => pattern.test(await editor.statusItem(id).innerText({ timeout: 500 })));
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', join(sandbox.home, 'tmux'), ...args], {
      env: { ...sandbox.env, ...claude.env },
      encoding: 'utf8',
    });

  before(async () => {
    sandbox = new Sandbox();
    [shop, api] = ['shop', 'api'].map((name) => sandbox.folder(name));
    for (const folder of [shop, api]) execFileSync('git', ['init', '-q', '-b', 'main', folder], { env: sandbox.env });
    claude = setUpClaude(sandbox, await startMessagesApi(sandbox, script, titles), [shop, api]);
    editor = await Editor.start(sandbox, { folder: shop, env: claude.env });
  });
  after(() => sandbox.dispose());

  it('raises the badge for a session in tmux before the sidebar was ever opened', async () => {
    sandbox.onDispose(() => tmux('kill-server'));
    tmux(
      'new-session',
      '-d',
      '-s',
      'work',
      '-c',
      api,
      claude.program,
      '--permission-mode',
      'manual',
      'Plan it #elsewhere',
    );
    await until(() => tmux('capture-pane', '-p').includes('Done.'));
    tmux('send-keys', '-l', 'Ask me #question');
    await until(() => tmux('capture-pane', '-p').includes('Ask me'));
    tmux('send-keys', 'Enter');
    await badgeIs('1');
    await statusShows('attention', /1 needs you/);
    assert.equal(await editor.statusItem('session').count(), 0, 'another repository’s session is in the status bar');
  });

  it('goes from the status bar to the question, and says where it runs', async () => {
    await editor.statusItem('attention').click();
    sidebar = await editor.webview('.card');
    await shows('question', /Which currency\?[^]*Runs in tmux session work/, titles.elsewhere);
    tmux('send-keys', 'Enter');
    await shows('idle', /Finished, unread/, titles.elsewhere);
    await badgeIs('');
  });

  it('gives a hand-started session a card, with the workspace’s project first', async () => {
    await editor.newTerminal();
    await editor.type(`${claude.program} --permission-mode manual`);
    await shows('idle', /Waiting for a prompt/, 'New session');
    await editor.terminalShows(/❯/);
    await editor.type('Fix it #hello');
    await shows('idle', /The total now includes tax\.[^]*main · Opus 5\.6[^]*38%\s+~\$0\.05/);
    assert.deepEqual(await sidebar.locator('h2').allInnerTexts(), ['shop', 'api']);
    assert.doesNotMatch(await card().innerText(), /unread/);
  });

  it('shows the percent of /context in the status bar, with a tooltip', async () => {
    await editor.type('/context');
    const transcript = join(
      sandbox.root,
      'projects',
      shop.replace(/[^A-Za-z0-9]/g, '-'),
      `${claude.registry().find(({ cwd }) => cwd === shop).sessionId}.jsonl`,
    );
    const shown = await editor.statusItem('session').innerText();
    const [, percent] = await until(() =>
      /\*\*Tokens:\*\* \S+ \/ \S+ \((\d+%)\)/.exec(readFileSync(transcript, 'utf8')),
    );
    assert.equal(shown.trim(), `${titles.hello} · ${percent} · ~$0.05`);
    await editor.press('Escape');
    await shows('idle', /./);
    await editor.statusItem('session').hover();
    await until(async () =>
      /█.*38% of context[^]*151k of 400k[^]*tokens a minute/.test(
        await editor.page.locator('.monaco-hover:visible').innerText(),
      ),
    );
    await screenshot(editor.page, 'status-bar-tooltip');
  });

  it('turns amber with the command on a permission prompt, and clears on Esc', async () => {
    await editor.type('Migrate #permission');
    await shows('permission', /Allow touch migrated\.txt\?/);
    await badgeIs('1');
    await editor.terminalShows(/Do you want to proceed/);
    await screenshot(editor.page, 'permission');
    await editor.press('Escape');
    await shows('idle', /Interrupted/);
    await badgeIs('');
    assert.equal(existsSync(join(shop, 'migrated.txt')), false);
  });

  it('shows an API error with its cause', async () => {
    await editor.type('Break #error');
    await shows('error', /400 Bad request/);
    await badgeIs('1');
    await statusShows('attention', /1 failed/);
  });

  it('keeps working while a sub-agent outlives the turn', async () => {
    await editor.type('Split it #agents');
    await shows(
      'working',
      /Waiting on 1 of 2 sub-agents[^]*Map session handling\s+done\s+\$0\.01\s+Review token refresh\s+running/,
    );
    await screenshot(editor.page, 'sub-agents');
    slowAgent.open();
    await shows('idle', /Finished[^]*Review token refresh\s+done/);
  });

  it('turns the status bar amber near a compaction', async () => {
    await editor.type('Fill up #full');
    await statusShows('session', /75%/);
    assert.match(await editor.statusItem('session').getAttribute('class'), /warning-kind/);
  });

  it('sees a session that a host runs', async () => {
    const flags =
      '-p --input-format stream-json --output-format stream-json --verbose --permission-mode manual --permission-prompt-tool stdio';
    const hosted = sandbox.spawn(claude.program, flags.split(' '), {
      cwd: api,
      env: claude.env,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    hosted.stdin.write(
      `${JSON.stringify({ type: 'user', message: { role: 'user', content: 'Make a file #hosted' } })}\n`,
    );
    await shows('permission', /Allow touch hosted\.txt\?/, 'hosted.txt');
    hosted.kill();
    await badgeIs('');
  });

  it('has its cards back after Reload Window, unread dot included', async () => {
    await editor.reload();
    sidebar = await editor.webview('.card');
    await shows('idle', /Nearly full\./);
    await shows('idle', /Finished, unread/, titles.elsewhere);
  });

  it('goes by keyboard from Show Sessions to the session’s terminal', async () => {
    await editor.terminalShows(/Nearly full/);
    await editor.newTerminal();
    await editor.command('Lookout: Show Sessions');
    const focused = (title) =>
      until(() => card(title).evaluate((element) => element.matches(':focus') && element.ownerDocument.hasFocus()));
    await focused(titles.hello);
    await editor.page.keyboard.press('ArrowDown');
    await focused(titles.elsewhere);
    await editor.page.keyboard.press('Enter');
    await shows('idle', /Finished,\s+(?!unread)[^]*Runs in tmux/, titles.elsewhere);
    await editor.page.keyboard.press('ArrowUp');
    await editor.page.keyboard.press('Enter');
    await editor.terminalShows(/Nearly full/);
    await until(() => editor.page.locator('.xterm.focus').count());
  });

  it('starts a new card on /clear, and shows the old one with Claude Code’s own total', async () => {
    await editor.type('/clear');
    await shows('idle', /Waiting for a prompt\s+main/, 'New session');
    await sidebar.getByRole('button', { name: /Closed today/ }).click();
    await shows('closed', /\s\$0\.\d\d\s+grade/);
  });

  it('shows today’s spend as lookout usage does', async () => {
    const { total } = lookout(sandbox, ['usage', '--json'], { LOOKOUT_HOME: sandbox.folder('second-opinion') }).json();
    await sidebar.getByText(`$${total.costUsd.toFixed(2)} today`).waitFor();
  });

  it('has kept the history by itself, so that it outlives the transcripts', async () => {
    const expected = lookout(sandbox, ['usage', '--json'], { LOOKOUT_HOME: sandbox.folder('second-opinion') }).json()
      .total.usage;
    await editor.command('Lookout: Refresh');
    const stored = () =>
      new LedgerStore(join(sandbox.home, '.lookout'), { provider: providers[0], path: sandbox.root }).load();
    await until(() => stored().table.size === expected.requests);
  });

  it('closes a blocked session on kill -9', async () => {
    await editor.type('Again #permission');
    await badgeIs('1');
    process.kill(claude.registry().find(({ cwd }) => cwd === shop).pid, 'SIGKILL');
    await badgeIs('');
    await until(async () => (await sidebar.locator('[data-look=closed]').count()) === 3);
    assert.deepEqual(await sidebar.locator('h2').allInnerTexts(), ['api']);
  });
});

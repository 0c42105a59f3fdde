import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Favourites } from '../../src/core/projects/favourites';
import { DAY, HOUR } from '../../src/format';
import { assertAccessible, screenshot } from '../support/browser';
import { lookout } from '../support/cli';
import { Editor, THEMES } from '../support/editor';
import { isAlive } from '../support/fleet';
import { startMessagesApi, text } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';
import { Tree } from '../support/tree';

describe('the Projects view, with the real Claude Code in a workspace of two repositories', () => {
  stopAtFirstFailure();
  const [FIRST, RENAMED] = ['Speed up the search', 'Tuesday’s "search" work'];
  let sandbox, editor, page, tree, claude, shop, api, blog, id, transcript, elsewhere, doomed;

  const git = (cwd, ...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { cwd, env: sandbox.env });
  const running = () => claude.registry().filter(({ pid }) => pid !== process.pid && isAlive(pid));
  const choices = () => page.locator('.quick-input-list .monaco-list-row');
  const dialog = () => page.locator('.monaco-dialog-box');
  const answer = (name) => dialog().getByRole('button', { name, exact: true }).click();
  const toast = (hasText) => editor.toasts.filter({ hasText }).waitFor();
  function past(cwd, title, ago, cacheRead = 60_000) {
    const session = Object.assign(sandbox.session({ cwd }), { ago });
    session.prompt(`Please: ${title}`).answer('Done.', { cacheRead, output: 9000 });
    if (!title.startsWith('untitled')) session.title(title);
    utimesSync(session.path, new Date(Date.now() - ago), new Date(Date.now() - ago));
    return session;
  }
  async function openLink(link) {
    await editor.command('Developer: Open URL');
    await page.locator('.quick-input-message', { hasText: 'URL' }).waitFor();
    await page.locator('.quick-input-box input').fill(`code-oss://agent-lookout.agent-lookout${link}`);
    await page.keyboard.press('Enter');
  }

  before(async () => {
    sandbox = new Sandbox();
    [shop, api, blog] = ['shop', 'api', 'blog'].map((name) => sandbox.folder(name));
    for (const repository of [shop, api]) {
      git(repository, 'init', '-q', '-b', 'main');
      git(repository, 'commit', '-q', '--allow-empty', '-m', 'Begin');
    }
    git(api, 'worktree', 'add', '-q', '-b', 'fix/auth', '.worktrees/auth');
    const workspace = join(sandbox.home, 'both.code-workspace');
    writeFileSync(workspace, JSON.stringify({ folders: [{ path: shop }, { path: api }] }));

    past(shop, 'Fix the cart total', 2 * HOUR + 600_000, 320_000);
    past(shop, 'untitled, $(bug) and all', 3 * DAY);
    doomed = [past(shop, 'Old spike', 20 * DAY), past(shop, 'Older spike', 21 * DAY)];
    past(join(api, '.worktrees', 'auth'), 'Rotate the tokens', 4 * DAY);
    for (let count = 1; count <= 12; count++) past(blog, `Post ${count}`, (9 + count) * DAY);
    elsewhere = past(shop, 'Migrate the data', 0).announce('idle');
    await new Favourites(join(sandbox.home, '.lookout')).add(sandbox.folder('notes'));
    sandbox.folder('notes', 'drafts');
    renameSync(join(sandbox.home, 'notes'), join(sandbox.home, 'journal'));

    const script = { one: [{ blocks: [text('The index was missing.')] }] };
    const url = await startMessagesApi(sandbox, script, { one: FIRST });
    claude = setUpClaude(sandbox, url, [shop, api, blog], { state: { hasSeenAutoDefaultNudge: true } });
    writeFileSync(join(sandbox.root, 'settings.json'), '{ "permissions": { "defaultMode": "default" } }');
    const settings = {
      'lookout.claude.command': claude.program,
      'lookout.defaultAgent': 'claude',
      'lookout.alerts.finished': false,
      'git.enabled': false,
    };
    editor = await Editor.start(sandbox, { folder: workspace, env: claude.env, settings });
    ({ page } = editor);
    tree = new Tree(editor);
    await editor.command('Lookout: Show Projects');
    await page.locator('.pane-header[aria-label^="Sessions"]').click();
  });
  after(() => sandbox.dispose());

  it('has every folder, with its worktrees and its sessions', async () => {
    await tree.shows(/Favourites\n {2}notes \(missing\)\nWorkspace\n {2}shop \| 1 open · main\n/);
    await tree.shows(/ {4}Migrate the data \| Finished.*\n {4}Fix the cart total \| 2h · 80% · ~\$0\.\d\d\n/);
    await tree.shows(/ {4}Please: untitled, \$\u200b\(bug\) and all \| 3d · 15%/);
    await tree.expand('auth');
    await tree.shows(/ {2}api \| main\n {4}auth \| fix\/auth\n {6}Rotate the tokens \| 4d/);
    await tree.expand('blog');
    await tree.shows(/Recent\n {2}blog \| ~\n( {4}Post.*\n){10} {4}Show more \(2\)/);
    await tree.row('Show more (2)').click();
    await tree.shows(/Post 12 .*\n$/);
    await tree.expand('blog', false);
  });

  it('starts a session in the second repository, and highlights it', async () => {
    await tree.inline('api', 'New Session Here');
    await editor.terminalShows(/❯/);
    await tree.shows(/ {4}New session \| Idle/);
    await editor.type('Why is it slow? #one');
    await editor.terminalShows(/The index was missing/);
    await tree.shows(new RegExp(`api \\| 1 open[^]* {4}${FIRST} \\| Finished`));
    assert.match(await tree.row(FIRST).getAttribute('aria-label'), /In the active terminal/);
    assert.equal(running()[0].cwd, api);
    id = running()[0].sessionId;
    transcript = join(sandbox.root, 'projects', api.replace(/[^A-Za-z0-9]/g, '-'), `${id}.jsonl`);
  });

  it('lets no interface delete an open session', async () => {
    for (const title of [FIRST, 'Migrate the data'])
      assert.doesNotMatch((await tree.menu(title)).join(), /Delete|Archive/);
    const refusal = lookout(sandbox, ['delete', id, '--yes']);
    assert.deepEqual([refusal.status, /it is open/.test(refusal.stderr)], [1, true]);

    await editor.command('Lookout: List Sessions');
    await choices().filter({ hasText: 'Fix the cart total' }).waitFor();
    assert.equal(await choices().filter({ hasText: FIRST }).locator('[aria-label^=Delete]').count(), 0);
    await screenshot(page.locator('.quick-input-widget'), 'projects-list');
    await page.getByRole('button', { name: 'Tick Several to Delete' }).click();
    await choices().filter({ hasText: FIRST }).waitFor({ state: 'detached' });
    await page.keyboard.press('Escape');

    // It opens while the question is on the screen.
    await tree.menu('Old spike', 'Delete…');
    await dialog().waitFor();
    doomed[0].announce('idle');
    await answer('Delete');
    await toast(/Cannot delete “Old spike”: it is open/);
    doomed[0].exit();
    assert.ok(existsSync(doomed[0].path) && existsSync(transcript));
    await editor.command('Notifications: Clear All Notifications');
  });

  it('renames, archives and unarchives it once it is closed', async () => {
    await editor.type('/exit');
    await page.locator('.part.panel').waitFor({ state: 'hidden' });
    await tree.shows(new RegExp(`${FIRST} \\| now`));
    await tree.menu(FIRST, 'Rename…');
    await page.locator('.quick-input-box input').fill(RENAMED);
    await page.keyboard.press('Enter');
    await tree.shows(new RegExp(`${RENAMED} \\| now`));

    const bytes = readFileSync(transcript);
    await tree.inline(RENAMED, 'Archive');
    await tree.expand('Archived (1)');
    await tree.shows(new RegExp(`Archived \\(1\\)\n {6}${RENAMED}`));
    assert.ok(!existsSync(transcript));
    await tree.menu(RENAMED, 'Unarchive');
    await tree.shows(new RegExp(`tokens.*\n {4}${RENAMED}.*\nRecent`));
    assert.deepEqual(readFileSync(transcript), bytes);
  });

  it('resumes it once in its own folder, and Claude Code shows the new name and the old conversation', async () => {
    await tree.row(RENAMED).locator('.label-name').dblclick();
    await editor.terminalShows(/Why is it slow\?[^]*The index was missing/);
    await editor.terminalShows(new RegExp(RENAMED));
    await tree.shows(new RegExp(`${RENAMED} \\| Idle`));
    await tree.row(RENAMED).locator('.label-name').click();
    assert.deepEqual(
      running().map(({ sessionId, cwd, name }) => [sessionId, cwd, name]),
      [[id, api, RENAMED]],
    );
    assert.equal(await page.locator('.xterm').count(), 1);
  });

  it('reads well in every theme', async () => {
    await tree.inline('Fix the cart total', 'Archive');
    await tree.shows(/Archived \(1\)/);
    for (const [name, kind] of Object.entries(THEMES).reverse()) {
      editor.configure({ 'workbench.colorTheme': name });
      const workbench = { 'vscode-dark': 'vs-dark', 'vscode-light': 'vs', 'vscode-high-contrast': 'hc-black' };
      await page.locator(`.monaco-workbench.${workbench[kind] ?? 'hc-light'}`).waitFor();
      await page.mouse.move(700, 200);
      await screenshot(page.locator('.part.sidebar'), `projects-${kind}`);
      await assertAccessible(page, '.customview-tree');
    }
  });

  it('deletes several that are ticked, also across a search, and keeps their spend', async () => {
    const spend = () => lookout(sandbox, ['usage', '--json']).json().total;
    const before = spend();
    await editor.command('Lookout: List Sessions');
    await page.getByRole('button', { name: 'Tick Several to Delete' }).click();
    for (const words of ['OLD spike shop', 'older']) {
      await page.locator('.quick-input-box input').fill(words);
      await until(async () => (await choices().count()) === (words === 'older' ? 1 : 2));
      await choices().first().click();
    }
    await page.getByRole('button', { name: 'OK' }).click();
    assert.match(
      await dialog().innerText(),
      /Delete 2 sessions\?[^]*Old spike[^]*Older spike[^]*\.jsonl[^]*spend stays/,
    );
    await screenshot(dialog(), 'projects-delete');
    await answer('Delete');
    await until(async () => !/spike/.test(await tree.text()));
    assert.ok(doomed.every(({ path }) => !existsSync(path)));
    assert.deepEqual(spend(), before);
  });

  it('stars, reorders and locates favourites, and sees what another window stars', async () => {
    await tree.inline('blog', 'Add to Favourites');
    await tree.shows(/^Favourites\n {2}notes.*\n {2}blog.*\nWorkspace/);
    await tree.menu('blog', 'Move Up');
    await tree.shows(/^Favourites\n {2}blog.*\n {2}notes/);
    await tree.row('notes (missing)').dragTo(tree.row('blog'));
    await tree.shows(/^Favourites\n {2}notes.*\n {2}blog/);
    await tree.inline('notes (missing)', 'Locate Folder');
    await choices().filter({ hasText: '.git' }).waitFor();
    await page.locator('.quick-input-box input').fill(`${join(sandbox.home, 'journal')}/`);
    await choices().filter({ hasText: 'drafts' }).waitFor();
    await page.getByRole('button', { name: 'Locate Folder', exact: true }).click();
    await tree.shows(/^Favourites\n {2}journal \| ~\n {2}blog/);
    await new Favourites(join(sandbox.home, '.lookout')).remove(join(sandbox.home, 'journal'));
    await tree.shows(/^Favourites\n {2}blog.*\nWorkspace/);
  });

  it('launches from inside a terminal, reuses a folder’s session, and can start a second', async () => {
    await editor.press('Control+Alt+Shift+p');
    await choices().filter({ hasText: 'Other Folder' }).waitFor();
    const labels = await choices().locator('.quick-input-list-row:first-child .label-name').allInnerTexts();
    const expected = [RENAMED, 'Migrate the data', 'blog', 'shop', 'api', 'auth', 'Other Folder…'];
    assert.deepEqual(
      labels.map((label) => label.trim()),
      expected,
    );
    await screenshot(page.locator('.quick-input-widget'), 'projects-launcher');
    const reusing = choices().filter({ hasText: 'goes to its open session' });
    await reusing.click();
    await page.locator('.quick-input-widget').waitFor({ state: 'hidden' });
    await editor.press('Control+Alt+Shift+p');
    await page.getByPlaceholder('Go to an open session').fill('goes to');
    assert.equal(running().length, 1);
    await reusing.getByRole('button', { name: 'Start Another Session' }).click();
    await tree.shows(/api \| 2 open/);
    // The tree shows a session before its agent has started.
    await until(() => running().length === 2);
  });

  it('asks before it follows a link', async () => {
    await openLink('/launch?folder=blog');
    await dialog().getByRole('button', { name: /^Open/ }).click();
    await toast(/It names no full path/);
    for (const choice of ['Cancel', 'Start']) {
      assert.equal(running().length, 2);
      await openLink(`/launch?folder=${encodeURIComponent(shop)}&agent=claude`);
      await dialog().getByRole('button', { name: /^Open/ }).click();
      await dialog()
        .filter({ hasText: `Start Claude Code in ${shop}?` })
        .waitFor();
      await answer(choice);
    }
    await until(() => running().some(({ cwd }) => cwd === shop));
    // Until it has started, its terminal may take the focus, which closes any menu.
    await editor.terminalShows(/~\/shop[^]*❯/);
  });

  it('starts a session in a new window, where the same command then goes to it', async () => {
    const opened = page.context().waitForEvent('page');
    await tree.menu('blog', 'Open in New Window with a Session');
    const other = Object.assign(new Editor(), { host: editor.host, page: await opened });
    await other.terminalShows(/❯/);
    await other.command('Lookout: Show Projects');
    const otherTree = new Tree(other);
    await otherTree.shows(/blog \| 1 open/);
    await other.newTerminal();
    await otherTree.menu('blog', 'Open in New Window with a Session');
    await other.terminalShows(/❯/);
    assert.equal(running().filter(({ cwd }) => cwd === blog).length, 1);
    await other.page.close();
  });

  it('shows the details of a session that is open elsewhere, and does not resume it', async () => {
    assert.match(await tree.row('Migrate the data').getAttribute('aria-label'), /Open elsewhere/);
    await tree.row('Migrate the data').locator('.label-name').click();
    await (await editor.webview('.parts')).getByText('Migrate the data').first().waitFor();
    assert.ok(running().every(({ sessionId }) => sessionId !== elsewhere.id));
  });

  it('keeps an archived session out of Claude Code’s sight', async () => {
    const { pid } = running().find(({ sessionId }) => sessionId === id);
    process.kill(pid);
    await until(() => !isAlive(pid));
    assert.equal(lookout(sandbox, ['archive', id, '--yes']).status, 0);
    const resumed = () =>
      execFileSync(claude.program, ['-p', '--resume', id, 'Hello'], {
        cwd: api,
        env: { ...sandbox.env, ...claude.env },
        stdio: 'pipe',
      });
    assert.throws(resumed, /No conversation found/);
  });
});

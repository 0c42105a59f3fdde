// The Projects view, the sessions list and the launcher, on 5,000 sessions that are already indexed.
import { setTimeout as sleep } from 'node:timers/promises';
import { lookout } from '../test/support/cli';
import { writeHistory } from '../test/support/history';
import { Sandbox, until } from '../test/support/sandbox';
import { Tree } from '../test/support/tree';
import { percentile, report } from './measure';
import { reportStalls, startProbedEditor } from './probedEditor';

const ROUNDS = 5;
const SESSIONS = 5000;

/** Notes when the editor first shows each of these, by its own clock. */
const WATCH_EDITOR = `{
  window.shownAt = {};
  const texts = (selector) => [...document.querySelectorAll(selector + ' .monaco-list-row')].map((row) => row.textContent);
  new MutationObserver(() => {
    const rows = texts('.customview-tree').filter((text) => text.includes('$'));
    const choices = texts('.quick-input-list');
    const seen = {
      rows: rows.length > 0,
      context: rows.length > 0 && rows.every((text) => text.includes('%')),
      list: choices.some((text) => text.includes('Closed')),
      launcher: choices.some((text) => text.includes('~/project-')),
    };
    for (const key in seen) if (seen[key]) shownAt[key] ??= performance.timeOrigin + performance.now();
  }).observe(document, { subtree: true, childList: true, characterData: true });
}`;

export async function benchProjects(seed) {
  const sandbox = new Sandbox();
  try {
    const { sessions } = writeHistory(sandbox.root, { megabytes: 600, count: SESSIONS, seed, parent: sandbox.home });
    for (const { cwd } of sessions) sandbox.folder(cwd.slice(sandbox.home.length));
    const folder = sandbox.folder('project-0');
    const [own, bytes] = [
      sessions.filter(({ cwd }) => cwd === folder),
      sessions.reduce((sum, one) => sum + one.bytes, 0),
    ];
    console.log(`\nProjects: ${SESSIONS} sessions of ${Math.round(bytes / 1e6)} MB, ${own.length} in the open folder`);
    lookout(sandbox, ['usage']);
    await benchEditor(sandbox, folder);
    const start = performance.now();
    if (lookout(sandbox, ['delete', own[0].id, '--yes']).status !== 0) throw new Error('the delete failed');
    report('CLI: lookout delete', performance.now() - start, 'ms');
  } finally {
    await sandbox.dispose();
  }
}

async function benchEditor(sandbox, folder) {
  const { editor, finish, activate } = await startProbedEditor(sandbox, '', folder);
  const { page } = editor;
  const tree = new Tree(editor);
  await page.addInitScript(WATCH_EDITOR);
  const rounds = { Projects: [], List: [], Launcher: [] };
  async function time(action, ...keys) {
    await editor.command(`Benchmark: ${action}`);
    await sleep(2000);
    const times = {};
    for (const key of keys) times[key] = await until(() => page.evaluate((name) => window.shownAt[name], key));
    // The list is still reading its rows' transcripts, and is redrawn as they come.
    if (action === 'List') await sleep(2000);
    const { startedAt, ...stalls } = await finish();
    for (const key of keys) times[key] -= startedAt;
    rounds[action].push({ ...times, ...stalls });
  }

  // Each round has a new engine, which has never been asked.
  for (let round = 0; round < ROUNDS; round++) {
    await editor.reload();
    await sleep(5000);
    await activate(4000);
    await time('Projects', 'rows', 'context');
    await time('List', 'list');
    await time('Launcher', 'launcher');
    if (round < ROUNDS - 1) await tree.pane.locator('.pane-header').click();
  }
  const median = (action, key) =>
    percentile(
      rounds[action].map((round) => round[key]),
      50,
    );
  report('Tree: until it shows the open folder’s sessions, median', median('Projects', 'rows'), 'ms', 300);
  report('Tree: the same, slowest', Math.max(...rounds.Projects.map(({ rows }) => rows)), 'ms');
  report('Tree: until each also has its context, median', median('Projects', 'context'), 'ms');
  report('List: until it shows sessions, median', median('List', 'list'), 'ms', 300);
  report('Launcher: until it shows folders, median', median('Launcher', 'launcher'), 'ms', 300);
  for (const action in rounds) reportStalls(action, ...rounds[action]);

  await page.locator('.pane-header[aria-label^="Sessions"]').click();
  await tree.expand('Recent', false);
  await editor.command('Benchmark: Projects');
  for (let more = 0; more < 4; more++) {
    await tree.pane.locator('.monaco-list').press('End');
    await tree.pane.getByText(/^Show more/).click();
    await sleep(2500);
  }
  reportStalls('A folder paged to its limit', await finish());
}

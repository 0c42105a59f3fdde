// The dashboard on a large history that is already indexed, and the detail of one session of 100 MB.
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../test/support/browser';
import { lookout, startLookout } from '../test/support/cli';
import { writeHistory } from '../test/support/history';
import { percentile, report, shownAt } from './measure';
import { reportStalls, startProbedEditor } from './probedEditor';

const ROUNDS = 5;

/** Notes when the page first has each of these, by its own clock. */
const WATCH_PAGE = `{
  window.shownAt = {};
  const timer = setInterval(() => {
    if (!document.querySelector('main')) return;
    clearInterval(timer);
    const look = () => {
      const seen = { page: true, data: document.querySelector('.tiles'), detail: document.querySelector('.parts') };
      seen.chart = document.querySelector('canvas[width]');
      seen.findings = seen.data && !seen.data.textContent.includes('so far');
      for (const key in seen) if (seen[key]) shownAt[key] ??= performance.timeOrigin + performance.now();
    };
    new MutationObserver(look).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ['width'] });
    look();
  }, 4);
}`;

export async function benchDashboard(sandbox, seed) {
  const [{ id }] = writeHistory(sandbox.root, { megabytes: 100, seed: seed + 1, single: true }).sessions;
  lookout(sandbox, ['usage']);
  console.log('\nThe dashboard and the detail');
  for (const [what, args] of Object.entries({
    'show, 100 MB': ['show', id],
    'advise, 30 days': ['advise', '--days', '30'],
  })) {
    const start = performance.now();
    lookout(sandbox, args);
    report(`CLI: lookout ${what}`, performance.now() - start, 'ms');
  }
  await benchExtension(sandbox, `claude:${id}`);
  await benchPage(sandbox);
}

async function benchExtension(sandbox, session) {
  const { editor, finish, activate } = await startProbedEditor(sandbox, session);
  await editor.page.addInitScript(WATCH_PAGE);
  const rounds = [];
  // Each round has a new engine, which has never been asked.
  for (let round = 0; round < ROUNDS; round++) {
    await editor.reload();
    await sleep(6000);
    await activate(5000);
    await editor.command('Benchmark: Dashboard');
    await sleep(2000);
    const frame = await editor.webview('.tiles');
    const times = {};
    for (const key of ['page', 'data', 'chart', 'findings']) times[key] = await shownAt(frame, key);
    const { startedAt, ...stalls } = await finish();
    for (const key in times) times[key] -= startedAt;
    rounds.push({ ...times, ...stalls });
    await editor.command('View: Close All Editors');
  }
  const median = (key) =>
    percentile(
      rounds.map((round) => round[key]),
      50,
    );
  report('Dashboard: until VS Code has loaded the webview, median', median('page'), 'ms');
  report('Dashboard: until it shows data, median', median('data'), 'ms', 300);
  report('Dashboard: until its chart is drawn, median', median('chart'), 'ms');
  report('Dashboard: until all findings are in, median', median('findings'), 'ms');
  reportStalls('Dashboard', ...rounds);

  const sidebar = await editor.webview('h1');
  await editor.command('Benchmark: Detail');
  const detailAt = await shownAt(sidebar, 'detail');
  const probed = await finish();
  report('Detail: of an old session of 100 MB', detailAt - probed.startedAt, 'ms');
  reportStalls('Detail', probed);
  await editor.page.close();
}

async function benchPage(sandbox) {
  const { lines, child } = await startLookout(sandbox, ['serve']);
  const browser = await launchBrowser(sandbox);
  const page = await browser.newPage();
  await page.addInitScript(WATCH_PAGE);
  await sleep(5000);
  const startedAt = Date.now();
  await page.goto(lines[0].replace('/?', '/dashboard?'));
  report('Page: until the dashboard shows data', (await shownAt(page, 'data')) - startedAt, 'ms', 300);
  await browser.close();
  child.kill();
}

// Live cards: 50 open sessions on top of a large history, through the extension, the web page and the CLI.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../test/support/browser';
import { lookout, startLookout } from '../test/support/cli';
import { PROJECT, until } from '../test/support/sandbox';
import { idleCpuPercent, percentile, report, shownAt } from './measure';
import { reportStalls, startProbedEditor } from './probedEditor';

const OPEN_SESSIONS = 50;
const ROUNDS = 100;
/** Long enough for the once-a-minute survey, and then for the history's update every five. */
const IDLE_SECONDS = 310;
/** V8 goes on collecting garbage for a while after any burst of work. */
const SETTLE_SECONDS = 25;

/** Notes when each card first shows each text and look, by the page's own clock. */
const WATCH_CARDS = `{
  window.shownAt = {};
  const note = (key) => (shownAt[key] ??= performance.timeOrigin + performance.now());
  const look = () => {
    const cards = [...document.querySelectorAll('.card')];
    if (cards.length > 0) note('first');
    if (cards.length >= ${OPEN_SESSIONS} && cards.every((card) => card.querySelector('.cost').textContent !== '—')) note('numbers');
    for (const card of cards) note(card.dataset.look + ' ' + card.querySelector('.line .text').textContent);
  };
  // A webview replaces its document after this script has run, so wait for the page's own.
  const timer = setInterval(() => {
    if (!document.querySelector('main')) return;
    clearInterval(timer);
    note('page');
    new MutationObserver(look).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ['data-look'] });
    look();
  }, 4);
}`;

export async function benchLive(sandbox, history) {
  const chosen = history.sessions.slice(0, OPEN_SESSIONS);
  const sessions = chosen.map(({ id, cwd }) => {
    const { pid } = sandbox.spawn('sleep', ['3600']);
    return sandbox.session({ id, cwd, pid, slot: pid }).prompt('Carry on').answer('Ready.').announce('idle');
  });
  console.log(
    `\n${sessions.length} open sessions with ${Math.round(chosen.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6)} MB of transcripts`,
  );

  const bundle = ['sidebar.js', 'sidebar.css'].reduce(
    (sum, name) => sum + statSync(join(PROJECT, 'dist', name)).size,
    0,
  );
  report('Sidebar bundle, script and styles', bundle / 1000, 'KB', 80);
  const runs = Array.from({ length: 5 }, () => {
    const start = performance.now();
    lookout(sandbox, ['sessions', '--json']);
    return performance.now() - start;
  });
  report('CLI: lookout sessions, median', percentile(runs, 50), 'ms');
  await benchExtension(sandbox, sessions);
  await benchPage(sandbox, sessions);
}

async function benchExtension(sandbox, sessions) {
  const { editor, probed, finish } = await startProbedEditor(sandbox);
  // Lookout never starts in this second window. Its host shows what the editor uses by itself in the same minutes.
  const ownPid = await until(() => probed().pid);
  const control = await editor.newWindow(sandbox.folder('control'));
  const controlPid = await until(() => probed().pid !== ownPid && probed().pid);
  await editor.page.bringToFront();
  await sleep(2 * SETTLE_SECONDS * 1000);

  // Lookout starts in a window that has just loaded, as it does for a user.
  await editor.page.addInitScript(WATCH_CARDS);
  await editor.reload();
  await editor.activityIcon.click();
  await sleep(8000);
  await editor.command('Benchmark: Start');
  // The page keeps its own times. Looking for it meanwhile would take a core from what is being timed.
  await sleep(4000);
  const frame = await editor.webview('.card');
  const numbersAt = await shownAt(frame, 'numbers');
  await measureChanges('Extension', frame, sessions);

  const { startedAt, actionMs, pid, ...stalls } = await finish();
  report('Extension: load and activate', actionMs, 'ms', 50);
  report(
    'Extension: activation until VS Code has loaded the webview',
    (await shownAt(frame, 'page')) - startedAt,
    'ms',
  );
  report('Extension: activation to first cards', (await shownAt(frame, 'first')) - startedAt, 'ms', 300);
  report('Extension: activation to every card’s numbers', numbersAt - startedAt, 'ms');
  reportStalls('Extension', stalls);
  await sleep(SETTLE_SECONDS * 1000);
  const [host, editorAlone] = await Promise.all([pid, controlPid].map((one) => idleCpuPercent(one, IDLE_SECONDS)));
  report('Extension: idle CPU of the whole host', host, '%', 0.5);
  report('Extension: the same in a window without Lookout', editorAlone, '%');
  report('Extension: idle CPU that Lookout adds', host - editorAlone, '%', 0.5);
  for (const { page } of [editor, control]) await page.close();
}

async function benchPage(sandbox, sessions) {
  const browser = await launchBrowser(sandbox);
  sandbox.onDispose(() => browser.close());
  const page = await browser.newPage();
  await page.addInitScript(WATCH_CARDS);
  await sleep(2000);
  const startedAt = Date.now();
  const { lines } = await startLookout(sandbox, ['serve']);
  await page.goto(lines[0]);
  report('Page: lookout serve to first cards', (await shownAt(page, 'first')) - startedAt, 'ms');
  await shownAt(page, 'numbers');
  await measureChanges('Page', page, sessions);
}

/** From just before a file is written until the page's DOM shows the change. */
async function measureChanges(surface, frame, sessions) {
  const [appended, blocked] = [[], []];
  const timed = async (samples, key, change) => {
    await sleep(30);
    const start = performance.timeOrigin + performance.now();
    change();
    await sleep(60);
    samples.push((await shownAt(frame, key)) - start);
  };
  for (let round = 0; round < ROUNDS; round++) {
    const session = sessions[round % sessions.length].prompt('Go on').announce('busy');
    const command = `step ${surface} ${round}`;
    await timed(appended, `working Running ${command}`, () => session.call('Bash', { command }));
    await timed(blocked, `permission Allow ${command}?`, () =>
      session.announce('waiting', { waitingFor: 'permission prompt' }),
    );
    session.answer('Done.').announce('idle');
  }
  report(`${surface}: appended line to card, p95`, percentile(appended, 95), 'ms', 100);
  report(`${surface}: blocked to shown, p95`, percentile(blocked, 95), 'ms', 250);
}

// Search of a large history, and a conversation of 100 MB, through the CLI, the extension and the page.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../test/support/browser';
import { CLI, lookout, startLookout } from '../test/support/cli';
import { writeHistory } from '../test/support/history';
import { DAY } from '../src/format';
import { percentile, report, shownAt, watchFor } from './measure';
import { reportStalls, startProbedEditor } from './probedEditor';
import { ccusageReport, timed } from './report';

const ROUNDS = 5;
const PLANTED = 'the Invoice is “überfällig”';
const SEARCHES = {
  'a rare phrase': PLANTED.toUpperCase(),
  'a common word': 'the',
  'common words that never stand together': 'the the the the the the the',
  'a JSON key': 'sessionId',
  'a value of every reply': 'assistant',
  'Cyrillic that is not there': 'Привет',
};
const WATCH_PAGE = watchFor({ page: 'main', items: '.thread li', match: '.match' });

export async function benchReader(sandbox, seed) {
  const planted = sandbox.session();
  planted.ago = DAY;
  planted.prompt(`Tell them ${PLANTED} now`);
  console.log('\nSearch and the conversation');
  const median = (samples) => percentile(samples, 50);
  for (const [what, text] of Object.entries(SEARCHES)) {
    const ratios = Array.from({ length: 3 }, () => {
      const peer = ccusageReport({ ...sandbox.env, CLAUDE_CONFIG_DIR: sandbox.root });
      return timed(sandbox.env, process.execPath, CLI, 'search', text, '--json').wall / peer.wall;
    });
    report(`CLI: all of ${what}, against ccusage`, median(ratios), '×', 1.5);
  }
  const firsts = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const { child, lines } = await startLookout(sandbox, ['search', PLANTED]);
    firsts.push(performance.now() - start);
    assert.ok(lines[0].includes(planted.id));
    child.kill();
  }
  report('CLI: first match, from a day ago', median(firsts), 'ms', 200);

  const [{ id }] = writeHistory(sandbox.root, { megabytes: 100, seed: seed + 2, single: true }).sessions;
  lookout(sandbox, ['usage']);
  await benchExtension(sandbox, `claude:${id}`);
  await benchPage(sandbox, `claude:${id}`);
}

/** From the last key until the first match is in the page. */
async function timeSearch(surface, frame) {
  const box = frame.getByRole('searchbox');
  await box.waitFor();
  await sleep(500);
  await frame.evaluate("addEventListener('input', () => (shownAt.typed = performance.timeOrigin + performance.now()))");
  await box.fill(PLANTED);
  await sleep(500);
  const [match, typed] = [await shownAt(frame, 'match'), await shownAt(frame, 'typed')];
  report(`${surface}: first match, from a day ago`, match - typed, 'ms', 200);
  await frame.getByText('1 result', { exact: true }).waitFor();
  await box.fill('the');
  await frame.getByText('The newest 100 results', { exact: true }).waitFor();
}

async function benchExtension(sandbox, session) {
  const { editor, finish, activate } = await startProbedEditor(sandbox, session);
  await editor.page.addInitScript(WATCH_PAGE);
  await activate(8000);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    await editor.command('Benchmark: Conversation');
    await sleep(2000);
    const itemsAt = await shownAt(await editor.webview('.thread'), 'items');
    const { startedAt, ...stalls } = await finish();
    rounds.push({ ms: itemsAt - startedAt, ...stalls });
    await editor.command('View: Close All Editors');
  }
  const times = rounds.map(({ ms }) => ms);
  report('Extension: a conversation of 100 MB opens, median', percentile(times, 50), 'ms', 500);
  reportStalls('Conversation', ...rounds);
  await editor.command('Benchmark: Search');
  await timeSearch('Extension', await editor.webview('.needle'));
  reportStalls('Search', await finish());
  await editor.page.close();
}

async function benchPage(sandbox, id) {
  const { lines, child } = await startLookout(sandbox, ['serve']);
  const browser = await launchBrowser(sandbox);
  const page = await browser.newPage();
  await page.addInitScript(WATCH_PAGE);
  await sleep(5000);
  const address = lines[0].replace('/?', '/reader?');
  const startedAt = Date.now();
  await page.goto(`${address}#${JSON.stringify({ view: 'conversation', id, agentId: null, found: null })}`);
  report('Page: a conversation of 100 MB opens', (await shownAt(page, 'items')) - startedAt, 'ms', 500);
  await page.goto(address);
  await timeSearch('Page', page);
  await browser.close();
  child.kill();
}

import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from './sandbox';

export const isAlive = (pid) => existsSync(`/proc/${pid}`);

const parentOf = (pid) => Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

/** What can be killed behind a card, its pid from the agent's, and what the card then says. */
export const KILLS = [
  ['agent', (pid) => pid, /killed by signal 9/],
  ['relay', parentOf, /Its terminal was killed/],
];

/** Drives the list as a user would. `current` gives the `editor`, its `sidebar` and `claude`, which a reload replaces. */
export function driveFleet(current) {
  const card = (title) =>
    current().sidebar.locator('.card', { has: current().sidebar.locator('.title', { hasText: title }) });
  const shows = (title, look, pattern = /./) =>
    until(
      async () =>
        (await card(title).getAttribute('data-look', { timeout: 500 })) === look &&
        pattern.test(await card(title).innerText()),
    );
  const cardsAre = (...expected) =>
    until(
      async () => (await current().sidebar.locator('[role=listbox] .title').allInnerTexts()).join() === expected.join(),
    );
  const activeIs = (title) =>
    until(
      async () =>
        (await current()
          .sidebar.locator('.card[aria-current][aria-selected=true] .title')
          .innerText({ timeout: 500 })) === title,
    );
  const pids = () =>
    current()
      .claude.registry()
      .map(({ pid }) => pid)
      .filter(isAlive)
      .sort();
  const inTerminal = () =>
    until(() => current().editor.page.evaluate("document.activeElement.classList.contains('xterm-helper-textarea')"));
  const inList = () =>
    until(() => current().sidebar.evaluate("document.hasFocus() && document.activeElement.matches('.card, .start')"));
  async function press(title, ...keys) {
    if (!(await current().sidebar.evaluate('document.hasFocus()')))
      await current().editor.page.keyboard.press('Control+Alt+h');
    await inList();
    await card(title).focus();
    for (const key of keys) await current().editor.page.keyboard.press(key);
  }
  async function prompt(words, title, look) {
    await shows('New session', 'idle', /Waiting for a prompt/);
    await current().editor.terminalShows(/❯/);
    await current().editor.type(words);
    await shows(title, look);
  }
  async function followLinkOnRow(text) {
    const { page } = current().editor;
    const { x, y } = await page.locator('.xterm-rows:visible > div', { hasText: text }).boundingBox();
    await page.mouse.move(x + 600, y + 30);
    await sleep(700);
    await page.mouse.move(x + 200, y + 8, { steps: 4 });
    await sleep(300);
    await page.keyboard.down('Control');
    await page.mouse.down();
    await page.mouse.up();
    await page.keyboard.up('Control');
  }

  return { card, shows, cardsAre, activeIs, pids, inTerminal, inList, press, prompt, followLinkOnRow };
}

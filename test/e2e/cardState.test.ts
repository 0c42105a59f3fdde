import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Editor } from '../support/editor';
import { scaled, SEED } from '../support/fuzz';
import { Dice } from '../support/history';
import { until, useSandbox } from '../support/sandbox';

describe('card state in a real VS Code', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('keeps each pin that was shown when the extension host is killed at random', async function () {
    const [dice, rounds, folder] = [new Dice(SEED), scaled(4), sandbox.folder('shop')];
    this.timeout(60_000 + rounds * 30_000);
    const ids = Array.from(
      { length: 2 * rounds },
      () => `claude:${sandbox.session({ cwd: folder }).prompt('Go').announce('idle').id}`,
    );
    const editor = await Editor.start(sandbox, { folder });
    await editor.command('Lookout: Show Sessions');
    let sidebar = await editor.webview('.card');
    const pinned = () =>
      sidebar
        .locator('.card:has([data-icon=pinned])')
        .evaluateAll((cards) => cards.map((card) => card.dataset.id).sort());
    async function pin(id) {
      const card = sidebar.locator(`.card[data-id="${id}"]`);
      for (const key of 'pp') await card.press(key);
    }

    let kept = [];
    for (let round = 0; round < rounds; round++) {
      const [shown, underWay] = ids.slice(2 * round);
      const hosts = execFileSync('pgrep', ['-g', String(editor.server.pid), '-f', 'type=extensionHost']);
      await pin(shown);
      await until(async () => (await pinned()).includes(shown));
      await pin(underWay);
      await sleep(dice.below(8));
      for (const pid of hosts.toString().match(/\d+/g)) process.kill(Number(pid), 'SIGKILL');

      await editor.reload();
      sidebar = await editor.webview('.card');
      await until(async () => (await sidebar.locator('.card').count()) === ids.length);
      const now = await pinned();
      assert.deepEqual(
        now.filter((id) => id !== underWay),
        [...kept, shown].sort(),
      );
      kept = now;
    }
  });
});

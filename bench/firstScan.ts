// The extension host while a large history is scanned for the first time, with no session open.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../test/support/sandbox';
import { reportStalls, startProbedEditor } from './probedEditor';

const ROUNDS = 3;

export async function benchFirstScan(sandbox) {
  const { editor, finish } = await startProbedEditor(sandbox);
  const history = join(sandbox.home, '.lookout', 'history');
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    await editor.reload();
    await sleep(6000);
    await editor.command('Benchmark: Start');
    await until(() => existsSync(history), 60_000);
    // The engine has yet to take in what was stored.
    await sleep(1500);
    rounds.push(await finish());
    rmSync(history, { recursive: true });
  }
  await editor.page.close();
  console.log('\nA first scan in the extension');
  reportStalls('Scan', ...rounds);
}

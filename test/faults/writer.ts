// A process that changes one of Lookout's stores, step after step, and prints each step's number once it is stored.
import { mkdirSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Favourites } from '../../src/core/projects/favourites';
import { applyPlan, planDisable, planEnable, planSetting, writeOptions } from '../../src/hooks/setup';
import { sh } from '../../src/hooks/install/shells';
import { reply, tokens, writeTranscript } from '../support/lines';

const { store, writer, from, until, user, assets, option } = JSON.parse(process.argv[2]);
const [home, root] = [join(user, '.lookout'), join(user, '.claude')];
const [context, target] = [
  { home, assets, shell: sh },
  { agent: 'claude', root },
];

const STEPS = {
  /** The transcript goes once it is stored, so that only the ledger can give its request back. */
  async history(step) {
    const { updateHistory } = await import('../../src/core/history/update');
    const { claude } = await import('../../src/core/providers/claude');
    const path = writeTranscript(root, `${writer}-${step}.jsonl`, [reply(`${writer}-${step}`, tokens(1, step))]);
    const { warnings } = await updateHistory({ provider: claude, path: root, named: false }, { home });
    if (warnings.length > 0) throw new Error(warnings.join('\n'));
    rmSync(path);
  },

  async settings(step) {
    const toggle = (feature) => (step % 2 ? planEnable : planDisable)(context, target, feature);
    const set = (name, value) => planSetting(home, target, { name, value, scope: 'user' });
    const plans = [
      () => toggle('hooks'),
      () => toggle('statusline'),
      () => set('cleanupPeriodDays', step),
      () => set('model', `model-${step}`),
    ];
    await applyPlan(plans[writer]());
  },

  options: (step) => writeOptions(home, new Map([[option, 5000 + step]])),

  async favourites(step) {
    const [path, favourites] = [join(user, `${writer}-${step}`), new Favourites(home)];
    mkdirSync(path, { recursive: true });
    await favourites.add(path);
    await favourites.move(path, favourites.list()[0]);
  },
};

/** A writer that is told that another came first has stored nothing, and tries again as a user would. */
async function take(step) {
  try {
    await STEPS[store](step);
  } catch (error) {
    if (!/something else changed it|already being held/.test(error.message)) throw error;
    await take(step);
  }
}

async function main() {
  for (let step = from; step <= until; step++) {
    await take(step);
    writeSync(1, `${step}\n`);
    // Without a pause, the holder of a lock would take it again before any other could.
    await sleep(store === 'settings' ? 15 : 3);
  }
}

// A limit on a file's size is to act as a full disk does.
process.on('SIGXFSZ', () => undefined);
void main();

// A seeded Codex history of any size, with the exact totals that a reader must report for it.
import { utimesSync } from 'node:fs';
import { DAY } from '../../src/format';
import { Dice, END, History } from './history';
import { Rollout, usageOf, used } from './rollout';

const MODELS = ['gpt-6.3-astra', 'gpt-6.1-sol', 'gpt-5.6-sol', 'gpt-5.5'];

/** Codex writes some 80 KB of instructions at the start of each thread. */
function brief(history, rollout) {
  const part = (length) => [{ type: 'input_text', text: history.pool.slice(0, length) }];
  for (const length of [22_000, 16_000, 6000, 2000])
    rollout.write('response_item', { type: 'message', role: 'developer', content: part(length) });
  return rollout.write('world_state', { full: true, state: { agents_md: part(8000) } });
}

function limitsAt({ at }) {
  const window = (minutes) => ({
    used_percent: Math.floor(at / 6e5) % 100,
    window_minutes: minutes,
    resets_at: Math.ceil(at / (minutes * 6e4)) * minutes * 60,
  });
  const credits = { has_credits: false, unlimited: false, balance: '0' };
  return {
    limit_id: 'codex',
    limit_name: null,
    primary: window(300),
    secondary: window(10_080),
    credits,
    plan_type: 'plus',
  };
}

function work(history, rollout, bytes) {
  const { dice } = history;
  let context = 15_000;
  const nextUsage = () => {
    const cached = dice.chance(0.95) ? context : 0;
    context = context > 230_000 ? 20_000 : context + dice.size(1200, 1, 20_000);
    const output = dice.size(250, 1, 20_000);
    const written = rollout.old ? 0 : dice.below(1000);
    return used(context, output, {
      cached: Math.min(cached, context - written),
      written,
      reasoning: dice.below(output),
    });
  };
  do {
    rollout.at += dice.size(120_000, 1, DAY);
    rollout.prompt(history.text(150, 5000), { instructions: history.pool.slice(0, 1300) });
    for (let steps = dice.size(6, 1, 100); steps > 0; steps--) {
      rollout.at += dice.size(5000, 1, 300_000);
      if (dice.chance(0.6))
        rollout.write('response_item', {
          type: 'reasoning',
          summary: [],
          encrypted_content: dice.hex(40).repeat(dice.size(30, 0.8, 500)),
        });
      if (dice.chance(0.3)) rollout.say(history.text(150, 3000));
      const [cmd, output] = [history.text(80, 8000), history.text(1500, 40_000)];
      if (rollout.old) rollout.call('exec_command', { cmd }).record(nextUsage());
      else
        rollout
          .script(`text(await tools.exec_command(${JSON.stringify({ cmd })}))`)
          .record(nextUsage())
          .ran(cmd, output);
      rollout.output(output).count(limitsAt(rollout));
      if (rollout.old && dice.chance(0.5)) rollout.count(limitsAt(rollout));
    }
    rollout.answer(history.text(600, 10_000), nextUsage(), limitsAt(rollout));
  } while (rollout.bytes < bytes);
}

/** A quarter of the threads are of an older version. Some have sub-agents, and some a fork that replays them. */
export function writeCodexHistory(root, { seed, megabytes, single = false }) {
  const dice = new Dice(seed);
  const history = new History(dice);
  const served = [];
  const finish = (rollout) => {
    rollout.flush();
    utimesSync(rollout.path, new Date(rollout.at), new Date(rollout.at));
    history.bytes += rollout.bytes;
    served.push(rollout.served);
  };
  const instructions = history.pool.slice(0, 18_000);
  while (history.bytes < megabytes * 1e6) {
    const rollout = new Rollout(root, {
      at: END - dice.below(180 * DAY) - (single ? 3000 * DAY : 0),
      old: !single && dice.chance(0.25),
      model: dice.pick(MODELS),
      cwd: `/work/project-${dice.below(12)}`,
      uuid: dice.uuid,
      batches: true,
      instructions,
    });
    brief(history, rollout);
    work(history, rollout, single ? megabytes * 1e6 : dice.size(400_000, 1.2, megabytes * 5e4));
    if (!single && dice.chance(0.15)) {
      const child = brief(history, rollout.spawn('scout', { instructions }));
      work(history, child, dice.size(200_000, 0.8, 2e6));
      finish(child);
    }
    if (rollout.old && rollout.lines.length < 200 && dice.chance(0.2)) {
      const fork = rollout.fork({ instructions }).replay(rollout);
      work(history, fork, 0);
      finish(fork);
    }
    finish(rollout);
  }
  return { total: usageOf(served.flat()) };
}

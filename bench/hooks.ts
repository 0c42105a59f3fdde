// What the status line wrapper and a hook add, beside a bare start of Node.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lookout } from '../test/support/cli';
import { hookPayload, savedPayloads, statusPayload } from '../test/support/payloads';
import { percentile, report } from './measure';

const ROUNDS = 200;
const OWN_COMMAND = 'cat';
const TARGET = 0.333;

export function benchHooks(sandbox) {
  const env = { ...sandbox.env, CLAUDE_CONFIG_DIR: sandbox.folder('hooked'), LOOKOUT_HOME: sandbox.folder('hooks') };
  const file = join(env.CLAUDE_CONFIG_DIR, 'settings.json');
  const enable = (feature, settings) => {
    writeFileSync(file, JSON.stringify(settings));
    assert.equal(lookout(sandbox, ['setup', 'enable', feature, '--yes'], env).status, 0);
    return JSON.parse(readFileSync(file, 'utf8'));
  };
  const wrapped = enable('statusline', { statusLine: { type: 'command', command: OWN_COMMAND } }).statusLine.command;
  const alone = enable('statusline', {}).statusLine.command;
  const hook = enable('hooks', {}).hooks.PreToolUse[0].hooks[0].command;

  const shell = (command, payload) => ['/bin/sh', ['-c', command], payload && `${JSON.stringify(payload)}\n`];
  const runs = {
    node: () => [process.execPath, ['-e', '0']],
    unwrapped: () => shell(OWN_COMMAND, statusPayload('steady')),
    wrapped: () => shell(wrapped, statusPayload('steady')),
    alone: () => shell(alone, statusPayload('steady')),
    hook: () => shell(hook, hookPayload('steady', 'PreToolUse')),
    first: (round) => shell(hook, hookPayload(`new-${round}`, 'PreToolUse')),
  };
  const times = Object.fromEntries(Object.keys(runs).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const name in runs) {
      const [program, args, input] = runs[name](round);
      const start = performance.now();
      const { status } = spawnSync(program, args, { env, input });
      times[name].push(performance.now() - start);
      assert.equal(status, 0);
    }
  }
  assert.equal(savedPayloads(env.LOOKOUT_HOME, 'status').length, 1);
  assert.equal(savedPayloads(env.LOOKOUT_HOME, 'hooks').length, ROUNDS + 1);

  const median = (name) => percentile(times[name], 50);
  console.log(`\nScripts: medians of ${ROUNDS} runs`);
  report('A bare node -e 0', median('node'), 'ms');
  for (const [what, ms] of [
    ['The wrapper, added to a command', median('wrapped') - median('unwrapped')],
    ['The wrapper alone, with its shell', median('alone')],
    ['A hook, with its shell', median('hook')],
    ['A session’s first hook, with its shell', median('first')],
  ]) {
    report(`${what} (${ms.toFixed(1)} ms), against that`, ms / median('node'), '×', TARGET);
  }
}

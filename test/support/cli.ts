import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PROJECT } from './sandbox';

export const CLI = join(PROJECT, 'dist', 'lookout.cjs');

export function lookout(sandbox, args, env = {}) {
  const options = { env: { ...sandbox.env, ...env }, encoding: 'utf8', maxBuffer: 2 ** 28, timeout: 50_000 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** Starts a command that keeps running, and collects the lines that it prints. */
export async function startLookout(sandbox, args, env = {}) {
  const child = sandbox.spawn(process.execPath, [CLI, ...args], { env });
  const lines = [];
  await once(
    createInterface(child.stdout).on('line', (line) => lines.push(line)),
    'line',
  );
  return { child, lines };
}

/** Runs a command until its `step`th change to the disk, and kills it there. False if it had ended by then. */
export function killedAtStep(sandbox, args, step) {
  const options = { env: { ...sandbox.env, STEP: step } };
  const killer = join(import.meta.dirname, 'killer.cjs');
  return spawnSync(process.execPath, ['-r', killer, CLI, ...args], options).signal === 'SIGKILL';
}

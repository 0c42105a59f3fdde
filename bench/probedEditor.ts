import { copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Editor } from '../test/support/editor';
import { PROJECT, until } from '../test/support/sandbox';
import { report } from './measure';

/** An editor whose extension host runs probe.cjs in Lookout's place. `session` is the key whose detail it can open. */
export async function startProbedEditor(sandbox, session = '', folder = sandbox.folder('shop')) {
  const results = join(sandbox.home, 'probe.json');
  // An earlier editor's would name a process that is gone.
  writeFileSync(results, '{}');
  const probed = () => JSON.parse(readFileSync(results, 'utf8'));
  const env = { LOOKOUT_PROBE: results, LOOKOUT_PROBE_SESSION: session };
  const editor = await Editor.start(sandbox, { folder, env, prepare: installProbe });
  async function finish() {
    await editor.command('Benchmark: End');
    return until(() => probed().startedAt && probed());
  }
  /** Starts Lookout and shows its cards, outside any measurement. */
  async function activate(settleMs) {
    await editor.command('Benchmark: Start');
    await finish();
    await editor.command('Lookout: Show Sessions');
    await sleep(settleMs);
  }
  return { editor, probed, finish, activate };
}

/** The worst of all rounds counts. */
export function reportStalls(what, ...rounds) {
  const worst = (key) => Math.max(...rounds.map((round) => round[key]));
  report(`${what}: longest stretch of work in the host`, worst('workMs'), 'ms', 16);
  report(`${what}: longest gap in the host, waiting for a core too`, worst('gapMs'), 'ms', 16);
}

function installProbe(extension) {
  renameSync(join(extension, 'dist/extension.cjs'), join(extension, 'dist/lookout-extension.cjs'));
  copyFileSync(join(PROJECT, 'bench/probe.cjs'), join(extension, 'dist/extension.cjs'));
  const manifest = JSON.parse(readFileSync(join(extension, 'package.json'), 'utf8'));
  for (const name of [
    'Start',
    'Dashboard',
    'Detail',
    'Projects',
    'List',
    'Launcher',
    'Search',
    'Conversation',
    'End',
  ]) {
    manifest.contributes.commands.push({ command: `lookout.benchmark${name}`, title: `Benchmark: ${name}` });
  }
  writeFileSync(join(extension, 'package.json'), JSON.stringify(manifest));
}

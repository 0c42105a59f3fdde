import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND } from '../../format';
import { Processes } from '../../core/io/processes';
import { RelayClient, type RelayListener } from './client';
import type { RelayFolder } from './folder';
import { LONGEST_RECORD, type RelayLaunch } from './protocol';

const LONGEST_START = 20 * SECOND;
const TRY_EVERY = 40;

/** The part of an editor's terminal options that says what to run. */
export interface TerminalCommand {
  shellPath: string;
  shellArgs: string[];
  cwd: string;
  env: Record<string, string | null>;
}

/**
 * `node` may be Electron. The launch travels in a file, because the editor expands `${…}` in a terminal's arguments and
 * environment, and runs them again after a restart. `launchId` is for `RelayFolder.takeExit`.
 */
export function throughRelay(
  launch: RelayLaunch,
  { folder, node, script }: { folder: RelayFolder; node: string; script: string },
): { launchId: string; command: TerminalCommand } {
  if (JSON.stringify([launch.record]).length > LONGEST_RECORD)
    throw new Error(`A launch's record is longer than ${LONGEST_RECORD} characters.`);
  const launchId = folder.leaveLaunch(launch);
  folder.sweep();
  const shellArgs = [script, folder.path, launchId];
  return { launchId, command: { shellPath: node, shellArgs, cwd: launch.cwd, env: { ELECTRON_RUN_AS_NODE: '1' } } };
}

/** For where the relay cannot run. Nothing may be typed into such a terminal. */
export function withoutRelay({ program, args, cwd, env }: RelayLaunch): TerminalCommand {
  const expanded = [program, ...args, cwd].find((word) => /\$\{.*\}/.test(word));
  if (expanded) throw new Error(`The editor would replace the \${…} in ${expanded}. Rename it, or leave it out.`);
  return { shellPath: program, shellArgs: args, cwd, env };
}

/** Connects to a relay that has just been started. Null if it ends first, or never listens. */
export async function awaitRelay(
  folder: RelayFolder,
  pid: number,
  listener?: RelayListener,
): Promise<RelayClient | null> {
  const processes = new Processes();
  const deadline = performance.now() + LONGEST_START;
  while (processes.stillRuns(pid, null) && performance.now() < deadline) {
    const client = await RelayClient.connect(folder, pid, listener);
    if (client) return client;
    await sleep(TRY_EVERY);
  }
  return null;
}

import { readFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { attempt } from '../edit/files';
import type { Script } from '../edit/plan';
import type { Shell } from './shells';

/** What a host knows of its surroundings. */
export interface SetupContext {
  /** Lookout's own folder. */
  home: string;
  /** The folder of the built files, which has `scripts/`. */
  assets: string;
  shell: Shell;
}

/** A script as it is installed: one file, at a path that outlives updates and uninstalling. */
export function scriptNamed({ home, assets, shell }: SetupContext, name: string): Script {
  const parts = ['save', name].map((part) => join(assets, 'scripts', part + shell.extension));
  return {
    // Git Bash eats backslashes, and every Windows shell takes forward ones.
    path: resolve(home, 'bin', `lookout-${name}${shell.extension}`).replaceAll(sep, '/'),
    text: parts.map((part) => attempt(`read ${part}`, () => readFileSync(part, 'utf8'))).join('\n'),
  };
}

/** Whether a command runs the script, from whichever home and in whichever shell. */
export function runsScript(command: unknown, name: string): boolean {
  return typeof command === 'string' && new RegExp(String.raw`/bin/lookout-${name}\.(sh|ps1)\b`).test(command);
}

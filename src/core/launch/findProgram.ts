import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { Launcher } from '../../api';
import { expandHome } from '../io/paths';
import { printable } from '../model/text';
import type { Environment } from '../providers/provider';
import { faultOfProgram } from './checks';

export interface Machine {
  env: Environment;
  platform: NodeJS.Platform;
}

export interface Search extends Machine {
  home: string;
  /** The user's own choice, and the name under which errors tell them to change it. Null if there is none. */
  setting: { name: string; value: string | null | undefined } | null;
  /** Where the extension named by `Launcher.extension` is installed, if it is. */
  extensionFolder?: string | null;
}

/** A file to run, and the arguments that come before any others. */
export interface Program {
  path: string;
  args: string[];
}

/** Looks at the setting alone if it has a value. Otherwise: the install folders, the agent's extension, PATH. */
export function findCli(launcher: Launcher, search: Search): Program {
  const { command, installFolders = [], extension, installAdvice = 'Install it' } = launcher;
  const { setting, home, extensionFolder } = search;
  const chosen = setting?.value?.trim() || (isAbsolute(command) && command);
  if (chosen) return seeThroughShim(findChosen(expandHome(chosen, home), search), search);

  const folders = installFolders.map((folder) => join(home, folder));
  if (extension && extensionFolder) folders.push(join(extensionFolder, extension.folder));
  const path = findIn(folders, command, search) ?? findOnPath(command, search);
  if (path) return seeThroughShim(path, search);
  const places = folders.length > 0 ? `in ${folders.join(', ')} or on PATH` : 'on PATH';
  throw new Error(
    `Cannot find ${command} ${places}. ${installAdvice}${setting ? `, or set ${setting.name} to its path` : ''}.`,
  );
}

/** Never looks in the working folder, as Windows would: a repository could put a program there. */
export function findOnPath(name: string, machine: Machine): string | null {
  const isPath = (key: string) => (machine.platform === 'win32' ? key.toUpperCase() : key) === 'PATH';
  const folders = machine.env[Object.keys(machine.env).find(isPath) ?? 'PATH']?.split(delimiter) ?? [];
  return findIn(folders.filter(isAbsolute), name, machine);
}

function findIn(folders: string[], name: string, { platform }: Machine): string | null {
  const names = platform === 'win32' && !/\.(exe|cmd|bat)$/i.test(name) ? [`${name}.exe`, `${name}.cmd`] : [name];
  const paths = folders.flatMap((folder) => names.map((file) => join(folder, file)));
  return paths.find((path) => !faultOfProgram(path)) ?? null;
}

function findChosen(chosen: string, search: Search): string {
  const fail = (cause: string) =>
    new Error(printable(cause) + adviceToSet(search, "the program's full path, or empty it"));
  if (isAbsolute(chosen)) {
    const path = findIn([''], chosen, search);
    if (path) return path;
    throw fail(faultOfProgram(chosen) ?? `${chosen} is not a program.`);
  }
  const path = /[\\/]/.test(chosen) ? null : findOnPath(chosen, search);
  if (path) return path;
  throw fail(`"${chosen}" is neither a full path nor a program on PATH, and it cannot have arguments.`);
}

function adviceToSet({ setting }: Search, value: string): string {
  return setting ? ` Set ${setting.name} to ${value}.` : '';
}

/** A batch file hands its arguments to cmd.exe, which would interpret them. So run what npm's shim would run. */
function seeThroughShim(path: string, search: Search): Program {
  if (search.platform !== 'win32' || !/\.(cmd|bat)$/i.test(path)) return { path, args: [] };
  const way = /"%~?dp0%?\\([^"%]+\.(?:exe|[cm]?js))"\s+%\*/i.exec(readFileSync(path, 'utf8'))?.[1];
  const target = way && join(dirname(path), ...way.split('\\'));
  const fix = adviceToSet(search, 'an .exe file');
  if (!target || !existsSync(target)) throw new Error(`Cannot tell which program the batch file ${path} runs.${fix}`);
  if (/\.exe$/i.test(target)) return { path: target, args: [] };
  const node = findIn([dirname(path)], 'node.exe', search) ?? findOnPath('node.exe', search);
  if (!node) throw new Error(`${path} needs Node, which is not on PATH.${fix}`);
  return { path: node, args: [target] };
}

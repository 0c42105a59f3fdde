import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findOnPath } from '../../core/launch/findProgram';
import type { Environment } from '../../core/providers/provider';

/** The command lines that run Lookout's scripts in one kind of shell. A path or a user's command is only ever text. */
export interface Shell {
  extension: string;
  /** For Git Bash, the shell of an agent that does not use it. */
  native?: Shell;
  /** Runs a hook, and succeeds even if the script is gone. `pidVariable` holds the agent's process id. */
  hook(script: string, agent: string, pidVariable: string | null): string;
  /** For an agent that gives a line to the user's own shell, which may be fish or another that is unlike this one. */
  fromAnyShell(line: string): string;
  /** Runs the status line wrapper around the user's command, or alone. */
  wrap(script: string, command: string | null): string;
  /** The command that `wrap` was given; undefined for a line that it did not write. */
  unwrap(line: string): string | null | undefined;
}

const shQuote = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
const readIfPresent = (script: string) => `lookout=${shQuote(script)}; [ ! -r "$lookout" ] || . "$lookout"`;
const SH_WRAPPER =
  /^(?:set -- alone; )?lookout='(?:[^']|'\\'')*'; \[ ! -r "\$lookout" \] \|\| \. "\$lookout"(?:$|; ?([^]*))/;

export const sh: Shell = {
  extension: '.sh',
  hook: (script, agent, pidVariable) =>
    `set -- ${agent}${pidVariable ? ` "$${pidVariable}"` : ''}; ${readIfPresent(script)}`,
  fromAnyShell: (line) => `sh -c ${shQuote(line)}`,
  // The user's command stays as it was typed, in the same shell, and still runs if Lookout's folder is deleted.
  wrap: (script, command) =>
    command === null ? `set -- alone; ${readIfPresent(script)}` : `${readIfPresent(script)}; ${command}`,
  unwrap(line) {
    const match = SH_WRAPPER.exec(line);
    return match ? (match[1] ?? null) : undefined;
  },
};

const RUN_FILE = 'powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File';
/** PowerShell ends a string at a typographic quote too. */
const runFile = (script: string) => `${RUN_FILE} '${script.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
const POWERSHELL_WRAPPER = new RegExp(String.raw`^${RUN_FILE} '.*-statusline\.ps1' (?:alone|([A-Za-z0-9+/=]*))$`);

export const powershell: Shell = {
  extension: '.ps1',
  hook: (script, agent, pidVariable) => `${runFile(script)} ${agent} ${pidVariable ?? 'none'} 2>&1 | Out-Null; exit 0`,
  fromAnyShell: (line) => line,
  wrap: (script, command) =>
    `${runFile(script)} ${command === null ? 'alone' : Buffer.from(command, 'utf16le').toString('base64')}`,
  unwrap(line) {
    const match = POWERSHELL_WRAPPER.exec(line);
    return match ? (match[1] === undefined ? null : Buffer.from(match[1], 'base64').toString('utf16le')) : undefined;
  },
};

const gitBash: Shell = { ...sh, native: powershell };

/** On Windows, Git Bash if it is installed where Claude Code looks for it, and PowerShell if not. */
export function shellFor(platform: NodeJS.Platform, env: Environment): Shell {
  if (platform !== 'win32') return sh;
  const usual = [env.ProgramFiles, env['ProgramFiles(x86)']].flatMap((folder) => (folder ? join(folder, 'Git') : []));
  const git = findOnPath('git.exe', { env, platform });
  const folders = [...usual, ...(git ? [join(git, '../..'), join(git, '../../..')] : [])];
  const bashes = [env.CLAUDE_CODE_GIT_BASH_PATH ?? '', ...folders.map((folder) => join(folder, 'bin', 'bash.exe'))];
  return bashes.some(existsSync) ? gitBash : powershell;
}

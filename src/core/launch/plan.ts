import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Launcher, LaunchRequest, StateServer } from '../../api';
import type { RelayExit, RelayLaunch } from '../../hooks/relay/protocol';
import { oneLine, printable } from '../model/text';
import { faultOfFolder } from './checks';
import type { Program } from './findProgram';

const LONGEST_TITLE = 100;
/** Never something that a CLI could take for an option or a path. */
export const SESSION_ID = /^\w[\w.:-]{0,199}$/;
/** Wide enough for an alias, a cloud's resource name and a suffix such as "[1m]". */
const MODEL = /^\w[\w.:/@[\]-]{0,299}$/;

/** Checks a request, and says what to run for it. `record` comes back in the relay's status. */
export function planLaunch(launcher: Launcher, program: Program, request: LaunchRequest, record: unknown): RelayLaunch {
  const fault = faultOfFolder(request.cwd) ?? faultOfChoices(launcher, request) ?? faultOfFiles(request.files ?? []);
  const message = request.message?.split(/\r?\n/).map(printable).join('\n').trim();
  const refusal = fault ?? launcher.faultOf?.({ ...request, message });
  if (refusal) throw new Error(printable(refusal));
  return {
    program: program.path,
    args: [...program.args, ...launcher.argsFor({ ...request, message })],
    cwd: request.cwd,
    env: Object.fromEntries((launcher.parentVariables ?? []).map((name) => [name, null])),
    prompt: launcher.prompt ?? null,
    record,
  };
}

/** `node` may be Electron, and `program` is the path of `mcp.cjs`. */
export function stateServer(node: string, program: string): StateServer {
  return { command: node, args: [program], env: { ELECTRON_RUN_AS_NODE: '1' } };
}

/** Null when the agent has no such command, or nothing of the title can be shown. */
export function renameLine(launcher: Launcher, title: string): string | null {
  const line = oneLine(title, LONGEST_TITLE);
  return (line && launcher.renameLine?.(line)) || null;
}

/** Words for a failed card. Null for a session that ran and then ended well. */
export function describeExit({ failed, code, early, lines }: RelayExit): string | null {
  const lastWords = oneLine(lines.slice(-3).join(' '), 400);
  if (failed) return lastWords;
  if (code === 0 && !early) return null;
  if (code > 128 && !early) return `It was killed by signal ${code - 128}. Enter starts it again.`;
  return `It exited ${early ? 'at once, ' : ''}with code ${code}${lastWords ? `: ${lastWords}` : '.'}`;
}

function faultOfChoices({ efforts = [] }: Launcher, { sessionId, model, effort }: LaunchRequest): string | null {
  if (!SESSION_ID.test(sessionId)) return `"${sessionId}" is not a session's id.`;
  if (model && !MODEL.test(model)) return `"${model}" is not a model's name.`;
  const known = efforts.map(({ value }) => value);
  return effort && !known.includes(effort) ? `"${effort}" is not an effort. Choose from ${known.join(', ')}.` : null;
}

function faultOfFiles(files: readonly string[]): string | null {
  for (const path of files) {
    if (printable(path) !== path) return `Cannot attach ${path}: its name holds a control character.`;
    if (!isAbsolute(path)) return `Cannot attach ${path}: it is not a full path.`;
    if (!existsSync(path)) return `Cannot attach ${path}: it does not exist.`;
  }
  return null;
}

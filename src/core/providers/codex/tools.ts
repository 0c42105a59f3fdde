import { posix, win32 } from 'node:path';
import type { LineChange, Task, ToolCall, ToolKind } from '../../model/events';
import { asObject, asObjects, asText, type JsonObject } from '../../model/json';
import { toolCall } from '../../model/toolCall';
import { oneLine } from '../../model/text';

const SHELLS = new Set(['exec_command', 'shell', 'shell_command', 'local_shell', 'container.exec', 'Bash']);
/** Codex has no tool for reading, and shows a file with one of these. */
const READS_FILE =
  /^(?:cat|nl -ba|(?:head|tail)(?: -n)?(?: -?\d+)?|sed -n '?\d+,\d+p'?) (?:'([^']+)'|([\w./@+][\w./@+-]*))$/;

/** Each other tool's kind, and the input that says what a call is about. */
const TOOLS = new Map<string, [ToolKind, string]>([
  ['request_user_input', ['question', 'question']],
  ['spawn_agent', ['agent', 'task_name']],
  ['wait_agent', ['agent', 'task_name']],
  ['view_image', ['read', 'path']],
  ['read_file', ['read', 'file_path']],
  ['grep_files', ['search', 'pattern']],
  ['web_search', ['web', 'query']],
]);

/** A patch is a call for each file that it touches. Relative paths start from `cwd`. */
export function toolCallsOf(id: string, name: string, given: unknown, cwd: string | null): ToolCall[] {
  const input = asObject(given);
  if (name === 'apply_patch') {
    const edits = editsIn(asText(given) ?? asText(input.input) ?? asText(input.command) ?? '');
    if (edits.length > 0) return edits.map((edit, n) => editOf(n ? `${id}.${n}` : id, inFolder(cwd, edit.path), edit));
    return [toolCall({ id, name: 'Edit', kind: 'edit', target: null })];
  }
  if (SHELLS.has(name)) {
    const command = commandIn(input.cmd ?? input.command);
    // What the user is asked to allow is shown as it will run.
    const asksLeave = input.sandbox_permissions ?? input.description;
    const [, quoted, bare] = (!asksLeave && READS_FILE.exec(command ?? '')) || [];
    const file = quoted ?? bare;
    if (!file) return [toolCall({ id, name: 'Shell', kind: 'command', target: command })];
    const path = inFolder(inFolder(cwd, asText(input.workdir) ?? '.'), file);
    return [toolCall({ id, name: 'Read', kind: 'read', target: path, path, asks: `${path} ${command ?? ''}` })];
  }
  const [kind, field] = TOOLS.get(name) ?? ['other', 'description'];
  const target = asText(input[field]) ?? asText(asObjects(input.questions)[0]?.question);
  const path = kind === 'read' && target !== null ? inFolder(cwd, target) : null;
  return [toolCall({ id, name, kind, target: path ?? target, path, asks: given })];
}

export function editOf(id: string, path: string, { added, removed, text }: LineChange & { text: string }): ToolCall {
  const change = { added, removed };
  return toolCall({ id, name: 'Edit', kind: 'edit', target: path, path, change, asks: path + text });
}

/** A command comes as one line, or as the shell and its arguments. */
export function commandIn(command: unknown): string | null {
  if (!Array.isArray(command)) return asText(command);
  const isScript = command.length >= 3 && /^-(l?c|Command)$/.test(asText(command.at(-2)) ?? '');
  return asText(isScript ? command.at(-1) : command.flatMap((word) => asText(word) ?? []).join(' '));
}

export function tasksIn({ plan }: JsonObject): Task[] {
  return asObjects(plan).map(({ step, status }, index) => ({
    id: String(index),
    label: oneLine(asText(step)) ?? '',
    status: status === 'completed' ? 'done' : status === 'in_progress' ? 'active' : 'pending',
  }));
}

/** One entry of a finished patch's `changes`. */
export function changeIn({ type, content, unified_diff }: JsonObject): LineChange & { text: string } {
  const text = asText(unified_diff) ?? asText(content) ?? '';
  if (type === 'update') return { ...signsIn(text.slice(Math.max(0, text.indexOf('@@')))), text };
  const lines = text ? text.replace(/\n$/, '').split('\n').length : 0;
  return type === 'delete' ? { added: 0, removed: lines, text } : { added: lines, removed: 0, text };
}

function editsIn(patch: string): (LineChange & { path: string; text: string })[] {
  const [, ...parts] = patch.split(/^\*\*\* (?:Add|Update|Delete) File: /m);
  return parts.map((text) => ({ path: text.split('\n', 1)[0]?.trim() ?? '', ...signsIn(text), text }));
}

function signsIn(diff: string): LineChange {
  return { added: diff.split('\n+').length - 1, removed: diff.split('\n-').length - 1 };
}

/** The rollout may be from another system than this one. */
function inFolder(folder: string | null, path: string): string {
  const system = folder?.startsWith('/') ? posix : win32;
  return folder === null || system.isAbsolute(path) ? path : system.join(folder, path);
}

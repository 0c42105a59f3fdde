import type { Task, ThreadEvent, ToolCall, ToolKind } from '../../model/events';
import { asNumber, asObjects, asText, type JsonObject } from '../../model/json';
import { eventsOfStatement } from '../../model/statement';
import { gist, oneLine } from '../../model/text';
import { fingerprintOf } from '../../usage/hasher';
import { changeAskedIn } from './toolResults';

const TARGET_LENGTH = 500;

/** Each tool's kind, and the input that says what a call is about. */
const TOOLS = new Map<string, [ToolKind, string]>([
  ['Bash', ['command', 'command']],
  ['PowerShell', ['command', 'command']],
  ['Edit', ['edit', 'file_path']],
  ['MultiEdit', ['edit', 'file_path']],
  ['Write', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Read', ['read', 'file_path']],
  ['LS', ['read', 'path']],
  ['Grep', ['search', 'pattern']],
  ['Glob', ['search', 'pattern']],
  ['WebFetch', ['web', 'url']],
  ['WebSearch', ['web', 'query']],
  ['Agent', ['agent', 'description']],
  ['Task', ['agent', 'description']],
  ['AskUserQuestion', ['question', 'question']],
  ['ExitPlanMode', ['plan', 'plan']],
  ['Skill', ['other', 'skill']],
]);

export function toolCallOf(id: string, name: string, input: JsonObject): ToolCall {
  const [kind, field] = TOOLS.get(name) ?? ['other', 'description'];
  const target = asText(input[field]) ?? asText(asObjects(input.questions)[0]?.question);
  return {
    id,
    name: oneLine(name.replace(/^mcp__(.+?)__/, '$1: ')) ?? 'a tool',
    kind,
    target:
      kind === 'plan'
        ? gist(target?.trim().split('\n', 1)[0] ?? '')
        : oneLine(kind === 'command' ? withBreaksShown(target) : target, TARGET_LENGTH),
    path: (kind === 'read' || kind === 'edit') && field !== 'path' ? target : null,
    // A command is the same however it is described, and however long it is given.
    fingerprint: fingerprintOf(name + (kind === 'command' ? (target ?? '') : inputText(input))),
    change: kind === 'edit' ? changeAskedIn(input) : null,
  };
}

/** JSON.parse takes deeper nesting than JSON.stringify can give back. */
function inputText(input: JsonObject): string {
  try {
    return JSON.stringify(input);
  } catch {
    return '';
  }
}

/** Joined by a space, a command that follows a comment would read as part of it. */
function withBreaksShown(command: string | null): string | undefined {
  return command?.trim().replace(/[\r\n]+/g, ' ⏎ ');
}

/** What a call says besides being a call. `TaskCreate` waits for its result, which has the id. */
export function eventsOfCall(name: string, input: JsonObject): ThreadEvent[] {
  switch (name) {
    case 'Skill':
      return [{ type: 'settings', settings: { skill: oneLine(asText(input.skill)) } }];
    case 'mcp__lookout__update_state':
      return eventsOfStatement(input);
    case 'TodoWrite':
      return [
        { type: 'tasks-listed', tasks: asObjects(input.todos).map((todo, index) => taskOf(String(index), todo)) },
      ];
    case 'TaskUpdate': {
      const id = taskIdIn(input.taskId) ?? '';
      if (input.status === 'deleted') return [{ type: 'task-changed', id, change: 'removed' }];
      const { label, status } = taskOf(id, input);
      return [{ type: 'task-changed', id, change: { ...(label && { label }), ...('status' in input && { status }) } }];
    }
    default:
      return [];
  }
}

export function taskIdIn(value: unknown): string | null {
  return asText(value) ?? asNumber(value)?.toString() ?? null;
}

export function taskOf(id: string, input: JsonObject): Task {
  const label = oneLine(asText(input.activeForm) ?? asText(input.subject) ?? asText(input.content)) ?? '';
  if (input.status === 'completed') return { id, label, status: 'done' };
  return { id, label, status: input.status === 'in_progress' ? 'active' : 'pending' };
}

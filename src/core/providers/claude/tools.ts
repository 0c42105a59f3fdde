import type { Task, ThreadEvent, ToolCall, ToolKind } from '../../model/events';
import { asNumber, asObjects, asText, type JsonObject } from '../../model/json';
import { eventsOfStatement } from '../../model/statement';
import { oneLine } from '../../model/text';
import { toolCall } from '../../model/toolCall';
import { changeAskedIn } from './toolResults';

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
  const path = (kind === 'read' || kind === 'edit') && field !== 'path' ? target : null;
  return toolCall({ id, name, kind, target, path, change: kind === 'edit' ? changeAskedIn(input) : null, asks: input });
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

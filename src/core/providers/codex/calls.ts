import type { LineChange, ThreadEvent, ToolCall } from '../../model/events';
import { asNumber, asObject, asObjects, asText, parseObject, type JsonObject } from '../../model/json';
import { eventsOfStatement } from '../../model/statement';
import { estimateTokens, toolCall } from '../../model/toolCall';
import { callsInScript } from './script';
import { changeIn, commandIn, editOf, tasksIn, toolCallsOf } from './tools';

/** Codex logs a command's whole output, and gives the model no more than this. */
const LARGEST_RESULT = 10_000;
const MOST_REMEMBERED = 100;
const STATE_TOOL = 'mcp__lookout__update_state';
const NEVER_ASK = new Set(['update_plan', 'wait', 'wait_agent', 'spawn_agent', 'request_user_input_async', STATE_TOOL]);
const HEADER = /^(?:Chunk ID|Script \w+|Exit code|Wall time)[^]{0,300}?\nOutput:\n/;
const FAILURE = /^(?:Script failed|apply_patch verification failed|(?:Process exited with code|Exit code:) -?[1-9])/m;

interface Open {
  call: ToolCall;
  /** The id of the model's own call, which may be a script that makes many. */
  within: string;
  /** What it says besides being a call, once it has gone well. */
  effects: ThreadEvent[];
  /** The model has had its answer, though Codex's own account of it may be still to come. */
  answered: boolean;
}

interface Outcome {
  status: 'done' | 'failed' | 'declined';
  output: string;
  change?: LineChange;
}

/**
 * Tells one thread's tool calls. A call is written twice: as the model made it, and as Codex ran it. In a script the
 * two share no id, and older versions write only the first.
 */
export class Calls {
  cwd: string | null = null;
  private open: Open[] = [];

  made(item: JsonObject): ThreadEvent[] {
    const within = asText(item.call_id);
    if (within === null) return [];
    return callsIn(item).flatMap(({ name, input }, index) =>
      toolCallsOf(index ? `${within}:${index}` : within, name, input, this.cwd).map((call): ThreadEvent => {
        this.open = [
          ...this.open.slice(-MOST_REMEMBERED),
          { call, within, effects: effectsOf(name, input), answered: false },
        ];
        return { type: 'tool-called', call, cleared: NEVER_ASK.has(name) };
      }),
    );
  }

  answered({ call_id, output }: JsonObject): ThreadEvent[] {
    const outcome = outcomeIn(output);
    if (outcome.goesOn) return [];
    const calls = this.open.filter(({ within, answered }) => within === call_id && !answered);
    return calls.flatMap((open, index) => {
      open.answered = true;
      return ended(open, index === calls.length - 1 ? outcome : { ...outcome, output: '' });
    });
  }

  commandRan(id: string, run: JsonObject): ThreadEvent[] {
    const [call] = toolCallsOf(id, 'shell', { command: run.command }, this.cwd);
    const asTyped = toolCall({ id, name: 'Shell', kind: 'command', target: commandIn(run.command) });
    const status =
      run.status === 'declined' ? 'declined' : run.status === 'failed' || asNumber(run.exit_code) ? 'failed' : 'done';
    const isIt = (other: ToolCall) =>
      other.fingerprint === asTyped.fingerprint || other.fingerprint === call?.fingerprint;
    const mayBeIt = ({ name, target }: ToolCall) =>
      (name === 'Shell' && target === null) || (name === 'Read' && call?.name === name);
    return this.ran(call ?? asTyped, { status, output: asText(run.aggregated_output) ?? '' }, isIt, mayBeIt);
  }

  patchRan(id: string, run: JsonObject): ThreadEvent[] {
    const status =
      run.status === 'declined' ? 'declined' : run.status === 'failed' || run.success === false ? 'failed' : 'done';
    return Object.entries(asObject(run.changes)).flatMap(([path, entry], index) => {
      const call = editOf(`${id}.${index}`, path, changeIn(asObject(entry)));
      const outcome = { status, output: asText(run.stderr) ?? '', change: call.change ?? undefined } as const;
      return this.ran(call, outcome, (other) => other.kind === 'edit' && other.path === path);
    });
  }

  toolRan(id: string, run: JsonObject): ThreadEvent[] {
    const name = `mcp__${asText(run.server) ?? ''}__${asText(run.tool) ?? ''}`;
    const call = toolCall({ id, name, kind: 'other', target: null, asks: run.arguments });
    const outcome = {
      status: run.status === 'failed' ? 'failed' : 'done',
      output: textIn(asObject(run.result).content),
    } as const;
    const effects = outcome.status === 'done' ? effectsOf(name, run.arguments) : [];
    return [...this.ran(call, outcome, (other) => other.name === call.name), ...effects];
  }

  /** A search is run by the API, so it is only ever seen when it is over. */
  searched(id: string, { action }: JsonObject): ThreadEvent[] {
    const { query, url } = asObject(action);
    const call = toolCall({ id, name: 'Web search', kind: 'web', target: asText(query) ?? asText(url), asks: action });
    return this.ran(call, { status: 'done', output: '' });
  }

  forget(): void {
    this.open = this.open.filter(({ answered }) => answered);
  }

  /** Ends the first open call that one of `tests` accepts. With none, this is the first that is heard of it. */
  private ran(call: ToolCall, outcome: Outcome, ...tests: ((other: ToolCall) => boolean)[]): ThreadEvent[] {
    const among = (answered: boolean) =>
      [(other: ToolCall) => other.id === call.id, ...tests].flatMap(
        (test) => this.open.find((open) => open.answered === answered && test(open.call)) ?? [],
      );
    const [open] = [...among(false), ...among(true)];
    this.open = this.open.filter((other) => other !== open);
    if (open?.answered) return [];
    if (open && (open.call.target !== null || call.target === null)) return ended(open, outcome);
    const known = { ...call, id: open?.call.id ?? call.id };
    return [{ type: 'call-recalled', call: known }, ...ended({ call: known, effects: [] }, outcome)];
  }
}

function effectsOf(name: string, input: unknown): ThreadEvent[] {
  if (name === STATE_TOOL) return eventsOfStatement(asObject(input));
  return name === 'update_plan' && input ? [{ type: 'tasks-listed', tasks: tasksIn(asObject(input)) }] : [];
}

function ended({ call, effects }: Pick<Open, 'call' | 'effects'>, { status, output, change }: Outcome): ThreadEvent[] {
  const tokens = Math.min(estimateTokens(output), LARGEST_RESULT);
  const hasMedia = call.name === 'view_image';
  const result = { content: output, tokens, hasMedia, declined: status === 'declined', change: change ?? null };
  const outcome = status !== 'done' ? 'failed' : call.kind === 'agent' ? 'detached' : 'done';
  return [
    { type: 'tool-ended', callId: call.id, outcome, agentId: null, result },
    ...(status === 'done' ? effects : []),
  ];
}

/** The tools that one of the model's calls asks for: itself, or those that its script names. */
export function callsIn(item: JsonObject): { name: string; input: unknown }[] {
  const namespace = asText(item.namespace)?.replace(/__$/, '');
  const bare = asText(item.name) ?? 'local_shell';
  const name = namespace?.startsWith('mcp__') ? `${namespace}__${bare}` : bare;
  const input = item.input ?? item.action ?? parseObject(asText(item.arguments) ?? '');
  if (name !== 'exec' || typeof input !== 'string') return [{ name, input }];
  const inner = callsInScript(input);
  return inner.length > 0 ? inner : [{ name: 'Script', input }];
}

/** What the model was told of a call, less the ids and times that differ on every run. A slow script `goesOn`. */
export function outcomeIn(given: unknown): Outcome & { goesOn: boolean } {
  const whole = asText(given) ?? asText(asObject(given).content);
  const parts = whole === null ? asObjects(given).flatMap(({ text }) => asText(text) ?? []) : [whole];
  const head = parts.map((part) => part.slice(0, 300)).join('\n');
  const [header = ''] = HEADER.exec(parts[0] ?? '') ?? [];
  const outputs = parts.map((part, index) => {
    const run = part.startsWith('{"chunk_id"') || part.startsWith('{"output"') ? parseObject(part) : null;
    return run
      ? { text: asText(run.output) ?? '', code: run.exit_code ?? asObject(run.metadata).exit_code }
      : { text: index ? part : part.slice(header.length), code: 0 };
  });
  const failed = FAILURE.test(header || head.slice(0, 40)) || outputs.some(({ code }) => code);
  return {
    status: /^(aborted by user|.{0,60}rejected by user)/.test(head) ? 'declined' : failed ? 'failed' : 'done',
    output: outputs.map(({ text }) => text).join(''),
    goesOn: head.startsWith('Script running'),
  };
}

export function textIn(content: unknown, separator = ''): string {
  return asObjects(content)
    .flatMap(({ text }) => asText(text) ?? [])
    .join(separator);
}

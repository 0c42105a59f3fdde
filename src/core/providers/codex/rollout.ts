import type { Decoded, Settings, ThreadEvent, ToolCall } from '../../model/events';
import { asObject, asPath, asText, asTime, isObject, parseObject, type JsonObject } from '../../model/json';
import { gist, oneLine } from '../../model/text';
import { toolCall } from '../../model/toolCall';
import { asCount, promptTokens, type Request } from '../../usage/request';
import type { SessionFile } from '../provider';
import { Calls, textIn } from './calls';
import { parentIn, spawnIn } from './layout';
import { limitsIn } from './limits';
import { Meter } from './meter';

/** Known lines with nothing for a card. `raw_response_completed` repeats a reviewer's usage, which must not count. */
const IRRELEVANT = new Set([
  'inter_agent_communication',
  'inter_agent_communication_metadata',
  'retained_context',
  'token_usage_record',
  'world_state',
  ...['additional_tools', 'agent_message', 'compaction', 'configuration_update', 'context_compaction', 'ghost_snapshot']
    .concat('image_generation_call', 'message', 'reasoning', 'tool_search_call', 'tool_search_output')
    .map((type) => `response_item/${type}`),
  ...['agent_reasoning', 'agent_reasoning_raw_content', 'collab_agent_interaction_end', 'collab_agent_spawn_end']
    .concat('collab_close_end', 'collab_waiting_end', 'context_compacted', 'entered_review_mode', 'error')
    .concat('exited_review_mode', 'guardian_assessment', 'image_generation_end', 'mcp_tool_call_end')
    .concat('raw_response_completed', 'sub_agent_activity', 'thread_goal_updated', 'thread_name_updated')
    .concat('thread_rolled_back', 'view_image_tool_call', 'web_search_end')
    .map((type) => `event_msg/${type}`),
]);

/** "turn_context", or "event_msg/token_count". */
export function kindOf({ type, payload }: JsonObject): string {
  const inner = type === 'event_msg' || type === 'response_item' ? `/${asText(asObject(payload).type) ?? ''}` : '';
  return (asText(type) ?? '') + inner;
}

/** Codex's editor extension puts the open files and the selection before what the user typed. */
export function typedPart(text: string): string {
  return text.replace(/^# (?:Context from my IDE|Files mentioned by)[^]*?\n## My request for Codex:\s*/, '');
}

/** An API's refusal is passed on as its JSON. */
export function causeIn(error: JsonObject): string {
  const message = asText(error.message) ?? '';
  return oneLine(asText(asObject(parseObject(message)?.error).message) ?? message) ?? 'API error';
}

/** Decodes one thread's rollout: a session's own, a sub-agent's or a reviewer's. */
export class RolloutDecoder {
  private readonly meter: Meter;
  private readonly calls = new Calls();
  /** What the reply under way has said or called. A request that does neither is a compaction. */
  private reply: { firstCallId?: string } | null = null;
  private isPrompted = false;
  private contextTokens: number | null = null;
  /** A compaction before any prompt is the user's own, unless one follows. */
  private compaction: { tokens: number | null } | null = null;
  private plan: ToolCall | undefined;

  constructor(private readonly file: SessionFile & { sessionId: string }) {
    this.meter = new Meter(file);
  }

  decode(line: JsonObject): Decoded {
    const [kind, at] = [kindOf(line), asTime(line.timestamp)];
    const nothing = { thread: this.file.thread, at, events: [], requests: [], problem: null };
    if (!kind) return { ...nothing, problem: 'no type' };
    if (this.meter.isCopied(line)) return nothing;
    const request = this.meter.requestIn(line);
    const events = IRRELEVANT.has(kind) ? [] : this.eventsOf(kind, asObject(line.payload), at);
    if (!events) return { ...nothing, problem: `unknown type "${oneLine(kind, 60) ?? ''}"` };
    return request
      ? { ...nothing, events: [...this.answered(request), ...events], requests: [request] }
      : { ...nothing, events };
  }

  private eventsOf(kind: string, payload: JsonObject, at: number | null): ThreadEvent[] | null {
    const id = asText(payload.call_id) ?? `${kind} ${at ?? 0}`;
    switch (kind) {
      case 'session_meta':
        return this.begun(payload);
      case 'turn_context':
        return this.configured(payload, payload.effort);
      case 'event_msg/thread_settings_applied':
        return this.configured(asObject(payload.thread_settings), asObject(payload.thread_settings).reasoning_effort);
      case 'event_msg/task_started':
      case 'event_msg/turn_started':
        this.calls.forget();
        [this.isPrompted, this.plan, this.reply] = [this.file.thread !== null, undefined, null];
        return [{ type: 'prompted', text: null }, ...windowIn(payload)];
      case 'event_msg/task_complete':
      case 'event_msg/turn_complete':
        return isObject(payload.error)
          ? [...this.compacted('auto'), { type: 'failed', cause: causeIn(payload.error) }]
          : [...this.compacted('manual'), { type: 'turn-ended', outcome: 'completed', awaits: this.plan }];
      case 'event_msg/turn_aborted':
        return [...this.compacted('auto'), { type: 'turn-ended', outcome: 'interrupted' }];
      case 'event_msg/token_count':
        return [...this.measured(asObject(payload.info)), ...eventsOfLimits(asObject(payload.rate_limits), at)];
      case 'event_msg/user_message':
        return this.prompted(asText(payload.message) ?? '');
      case 'event_msg/agent_message':
        return this.replied(asText(payload.message) ?? '');
      case 'event_msg/item_completed':
        return this.eventsOfItem(asObject(payload.item));
      case 'event_msg/exec_command_end':
        return this.calls.commandRan(id, payload);
      case 'event_msg/patch_apply_end':
        return this.calls.patchRan(id, payload);
      case 'response_item/function_call':
      case 'response_item/custom_tool_call':
      case 'response_item/local_shell_call':
        (this.reply ??= {}).firstCallId ??= id;
        return this.calls.made(payload);
      case 'response_item/function_call_output':
      case 'response_item/custom_tool_call_output':
        return this.calls.answered(payload);
      case 'response_item/web_search_call':
        return this.calls.searched(asText(payload.id) ?? id, payload);
      case 'compacted':
        this.compaction = { tokens: this.contextTokens };
        return this.isPrompted ? this.compacted('auto') : [];
      default:
        return null;
    }
  }

  /** Any other item is also written as the model's call, or says nothing that a card shows. */
  private eventsOfItem(item: JsonObject): ThreadEvent[] {
    const id = asText(item.id) ?? '';
    switch (item.type) {
      case 'UserMessage':
        return this.prompted(textIn(item.content, '\n'));
      case 'AgentMessage':
        return this.replied(textIn(item.content));
      case 'Plan':
        this.plan = toolCall({ id, name: 'Plan', kind: 'plan', target: asText(item.text) });
        return this.replied(asText(item.text) ?? '');
      case 'CommandExecution':
        return this.calls.commandRan(id, item);
      case 'FileChange':
        return this.calls.patchRan(id, item);
      case 'McpToolCall':
        return this.calls.toolRan(id, item);
      default:
        return [];
    }
  }

  private begun(meta: JsonObject): ThreadEvent[] {
    const { thread, sessionId } = this.file;
    const [cwd, version] = [asPath(meta.cwd), oneLine(asText(meta.cli_version))];
    this.calls.cwd = cwd;
    const located: ThreadEvent = { type: 'located', cwd, branch: this.meter.tally.branch, version };
    const from = asText(meta.forked_from_id);
    if (thread === null) return from ? [located, { type: 'inherited', from, restartsTotal: true }] : [located];
    const [spawn, parent] = [{ ...spawnIn(meta), ...meta }, parentIn(meta)];
    const isReviewer = meta.thread_source === 'guardian_review';
    const task = asText(spawn.agent_path)?.split('/').at(-1) ?? asText(spawn.agent_nickname);
    const facts = {
      description: isReviewer ? 'Review of approvals' : oneLine(task),
      type: isReviewer ? 'reviewer' : oneLine(asText(spawn.agent_role)),
      parentId: parent === sessionId ? null : parent,
    };
    return [located, { type: 'subagent-described', id: thread, facts }];
  }

  private configured(given: JsonObject, effort: unknown): ThreadEvent[] {
    const mode = asObject(given.collaboration_mode).mode === 'plan' ? 'plan' : asText(given.approval_policy);
    const settings: Partial<Settings> = { effort: oneLine(asText(effort)), permissionMode: oneLine(mode) };
    if (asText(given.model)) settings.model = asText(given.model);
    const cwd = asPath(given.cwd);
    const hasMoved = cwd !== null && cwd !== this.calls.cwd;
    if (hasMoved) this.calls.cwd = cwd;
    return [{ type: 'settings', settings }, ...(hasMoved ? [{ type: 'relocated', cwd } as const] : [])];
  }

  private prompted(text: string): ThreadEvent[] {
    this.isPrompted = true;
    return [...this.compacted('auto'), { type: 'prompted', text: oneLine(typedPart(text)) ?? 'An image' }];
  }

  private replied(text: string): ThreadEvent[] {
    this.reply ??= {};
    return [{ type: 'replied', gist: gist(text) }];
  }

  private answered(request: Request): ThreadEvent[] {
    const { reply } = this;
    this.reply = null;
    const step = { contextTokens: promptTokens(request), stopReason: null, cutOff: false };
    return reply ? [{ type: 'answered', reply: step, ...reply }] : [];
  }

  private compacted(trigger: 'auto' | 'manual'): ThreadEvent[] {
    const { compaction } = this;
    this.compaction = null;
    return compaction ? [{ type: 'compacted', trigger, ...compaction }] : [];
  }

  /** After a compaction, the last usage is all zero but for an estimate of its total. */
  private measured(info: JsonObject): ThreadEvent[] {
    const usage = asObject(info.last_token_usage);
    const tokens = asCount(usage.total_tokens);
    if (tokens === 0) return windowIn(info);
    this.contextTokens = tokens;
    return [{ type: 'context-measured', tokens, estimated: !usage.input_tokens }, ...windowIn(info)];
  }
}

function windowIn({ model_context_window }: JsonObject): ThreadEvent[] {
  const window = asCount(model_context_window);
  return window ? [{ type: 'window-reported', window }] : [];
}

function eventsOfLimits(limits: JsonObject, at: number | null): ThreadEvent[] {
  const windows = limitsIn(limits, at);
  if (windows.length === 0) return [];
  // Only a ChatGPT plan has such limits.
  return [
    { type: 'limits-read', windows },
    { type: 'settings', settings: { billing: 'subscription' } },
  ];
}

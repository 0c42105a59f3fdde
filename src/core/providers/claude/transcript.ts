import type { Decoded, Settings, ThreadEvent, ThreadId } from '../../model/events';
import { asNumber, asObject, asObjects, asPath, asText, asTime, isObject, type JsonObject } from '../../model/json';
import { NO_FLAGS } from '../../model/statement';
import { gist, oneLine } from '../../model/text';
import { promptTokens } from '../../usage/request';
import { eventsOfLimitError } from './limits';
import { canonicalModel } from './models';
import { branchIn, copiedFrom, requestsInReply, SYNTHETIC, tokensIn } from './requests';
import { toolResultOf } from './toolResults';
import { eventsOfCall, taskIdIn, taskOf, toolCallOf } from './tools';
import {
  eventsOfCommand,
  eventsOfNotices,
  eventsOfUserText,
  eventsOfWindowNotice,
  modelChosenIn,
  textIn,
} from './userText';

/** Known lines with nothing for a card. `progress` and `api-request-blob` quote replies, which must not count. */
const IRRELEVANT = new Set([
  'agent-color',
  'agent-name',
  'agent-setting',
  'api-request',
  'api-request-blob',
  'api-request-shape',
  'atis-latch',
  'declined-call',
  'file-history-delta',
  'file-history-snapshot',
  'last-prompt',
  'mode',
  'pr-link',
  'progress',
  'summary',
  'tag',
  'tools-used',
  'worktree-state',
]);
const FINAL_STOPS = new Set<unknown>(['end_turn', 'stop_sequence', 'refusal']);

/** Decodes one session's or sub-agent's transcript. */
export class TranscriptDecoder {
  /** The input of each `TaskCreate` that awaits its result. */
  private readonly newTasks = new Map<string, JsonObject>();
  /** Version 1 writes sub-agents into the session's file with no id. This maps each one's last line to its first. */
  private readonly chainEnds = new Map<string, string>();
  /** The model as it was asked for, which alone keeps the "[1m]" of an extended window. */
  private readonly requestedModels = new Map<ThreadId, string>();

  constructor(
    private readonly sessionId: string,
    private readonly fileThread: ThreadId,
  ) {}

  decode(line: JsonObject): Decoded {
    const type = asText(line.type);
    const thread = this.threadOf(line);
    const decoded: Decoded = { thread, at: null, events: [], requests: [], problem: null };
    if (type !== null && IRRELEVANT.has(type)) return decoded;
    if ((type === 'user' || type === 'assistant') && !isObject(line.message)) {
      return { ...decoded, problem: `${type} line with no message` };
    }
    const events = this.eventsOf(type, line, thread);
    if (!events) return { ...decoded, problem: type ? `unknown type "${oneLine(type, 40) ?? ''}"` : 'no type' };

    const cwd = asPath(line.cwd);
    if (cwd) events.unshift({ type: 'located', cwd, branch: branchIn(line), version: asText(line.version) });
    const requests = type === 'assistant' ? requestsInReply(line, this.sessionId) : [];
    return { thread, at: asTime(line.timestamp), events, requests, problem: null };
  }

  private threadOf(line: JsonObject): ThreadId {
    if (this.fileThread !== null || line.isSidechain !== true) return this.fileThread;
    const [uuid, parent] = [asText(line.uuid) ?? 'sidechain', asText(line.parentUuid) ?? ''];
    const thread = asText(line.agentId) ?? this.chainEnds.get(parent) ?? uuid;
    this.chainEnds.set(uuid, thread);
    return thread;
  }

  private eventsOf(type: string | null, line: JsonObject, thread: ThreadId): ThreadEvent[] | null {
    switch (type) {
      case 'assistant':
        return this.eventsOfReply(line, thread);
      case 'user':
        return this.eventsOfUser(line, thread);
      case 'system':
        return eventsOfSystem(line);
      case 'attachment': {
        const attachment = asObject(line.attachment);
        if (attachment.type === 'plan_mode') return settings({ permissionMode: 'plan' });
        // A prompt that was typed during a turn may leave no other line.
        if (attachment.type === 'queued_command' && attachment.commandMode === 'prompt')
          return [{ type: 'stated', statement: NO_FLAGS }];
        // It does not say which mode follows.
        if (attachment.type === 'plan_mode_exit') return [{ type: 'settings', settings: { permissionMode: null } }];
        return attachment.type === 'model'
          ? this.modelAsked(asText(asObject(attachment.identity).modelId), thread)
          : [];
      }
      case 'relocated': {
        const cwd = asPath(line.relocatedCwd);
        return cwd ? [{ type: 'relocated', cwd }] : [];
      }
      case 'call-started':
        return toolCalled(line.toolUseId, line, true);
      case 'queue-operation':
        return line.operation === 'enqueue' ? eventsOfNotices(textIn(line.content)) : [];
      case 'custom-title':
        return titled('user', line.customTitle);
      case 'ai-title':
        return titled('agent', line.aiTitle);
      case 'permission-mode':
        return settings({ permissionMode: asText(line.permissionMode) });
      case 'api-request-route':
        return settings({ billing: line.credential === 'login' ? 'subscription' : 'api' });
      case 'cost-state': {
        const usd = line.hasUnknownModelCost === true ? null : asNumber(line.totalCostUSD);
        // It is written only on leaving a session.
        return [{ type: 'cost-reported', usd, countedFrom: asTime(line.startTime) }, { type: 'left' }];
      }
      default:
        return null;
    }
  }

  private eventsOfReply(line: JsonObject, thread: ThreadId): ThreadEvent[] {
    const message = asObject(line.message);
    const text = textIn(message.content);
    if (line.isApiErrorMessage === true)
      return [{ type: 'failed', cause: causeOf(line, text) }, ...eventsOfLimitError(line)];
    if (message.model === SYNTHETIC) return [];

    const events = this.modelAsked(asText(line.requestedModel), thread);
    const skill = asText(line.attributionSkill);
    events.push(...settings({ model: asText(message.model), effort: asText(line.effort), skill }));
    const from = copiedFrom(line, this.sessionId);
    if (from) events.push({ type: 'inherited', from, restartsTotal: isObject(line.forkedFrom) });

    // A reply's counts add up its iterations, and only the last one shows the conversation's size.
    const usage = asObject(message.usage);
    const tokens = promptTokens(
      tokensIn(asObjects(usage.iterations).findLast(({ type }) => type === 'message') ?? usage),
    );
    if (tokens > 0) events.push({ type: 'context-measured', tokens, estimated: false });
    const stopReason = oneLine(asText(message.stop_reason), 40);
    events.push({
      type: 'answered',
      reply: { contextTokens: tokens, stopReason, cutOff: stopReason === 'max_tokens' },
    });

    if (text) events.push({ type: 'replied', gist: gist(text) });
    for (const block of asObjects(message.content)) {
      if (block.type !== 'tool_use') continue;
      const input = asObject(block.input);
      if (block.name === 'TaskCreate') this.newTasks.set(asText(block.id) ?? '', input);
      events.push(...toolCalled(block.id, block, false), ...eventsOfCall(asText(block.name) ?? '', input));
    }
    const callsTool = events.some((event) => event.type === 'tool-called');
    if (FINAL_STOPS.has(message.stop_reason) && !callsTool) events.push({ type: 'turn-ended', outcome: 'completed' });
    return events;
  }

  private modelAsked(asked: string | null, thread: ThreadId): ThreadEvent[] {
    const previous = this.requestedModels.get(thread);
    if (asked === null || asked === previous) return [];
    this.requestedModels.set(thread, asked);
    const model = asked.replace(/\[1m\]$/i, '');
    const events: ThreadEvent[] = [{ type: 'window-extended', extended: model !== asked }, ...settings({ model })];
    const same =
      previous === undefined ||
      (canonicalModel(previous) === canonicalModel(asked) && previous.endsWith(']') === asked.endsWith(']'));
    return same ? events : [{ type: 'window-reported', window: null }, ...events];
  }

  private eventsOfUser(line: JsonObject, thread: ThreadId): ThreadEvent[] {
    const { content } = asObject(line.message);
    const results = asObjects(content).filter(({ type }) => type === 'tool_result');
    if (results.length > 0) return results.flatMap((result) => this.eventsOfResult(result, line));

    const text = textIn(content);
    const chosen = modelChosenIn(text);
    if (chosen) return this.modelAsked(chosen, thread);
    const events = eventsOfUserText(text, line);
    const isNotice = events.some((event) => event.type === 'prompted' && event.text === null);
    return [
      ...(isNotice ? eventsOfNotices(text) : []),
      ...events,
      ...settings({ permissionMode: asText(line.permissionMode) }),
    ];
  }

  private eventsOfResult(result: JsonObject, line: JsonObject): ThreadEvent[] {
    const details = asObject(line.toolUseResult);
    const callId = asText(result.tool_use_id) ?? '';
    const finished = result.is_error === true ? 'failed' : 'done';
    const outcome = details.status === 'async_launched' ? 'detached' : finished;
    const events: ThreadEvent[] = [
      { type: 'tool-ended', callId, outcome, agentId: asText(details.agentId), result: toolResultOf(result, line) },
    ];

    const newTask = this.newTasks.get(callId);
    const taskId = taskIdIn(asObject(details.task).id);
    this.newTasks.delete(callId);
    if (newTask && taskId) events.push({ type: 'task-added', task: taskOf(taskId, newTask) });
    return events;
  }
}

function eventsOfSystem(line: JsonObject): ThreadEvent[] {
  switch (line.subtype) {
    case 'turn_duration':
      return [{ type: 'turn-ended', outcome: 'completed' }];
    case 'compact_boundary': {
      const { trigger, preTokens, postTokens } = asObject(line.compactMetadata);
      return [
        { type: 'compacted', trigger: trigger === 'manual' ? 'manual' : 'auto', tokens: asNumber(preTokens) },
        { type: 'context-measured', tokens: asNumber(postTokens), estimated: true },
      ];
    }
    case 'local_command':
      return eventsOfCommand(textIn(line.content));
    case 'informational':
      return line.tag === 'auto_compact_window' ? eventsOfWindowNotice(textIn(line.content)) : [];
    default:
      return [];
  }
}

function causeOf(line: JsonObject, text: string): string {
  if (line.apiErrorStatus === 529) return 'API overloaded (529)';
  return oneLine(text) ?? oneLine(asText(line.error)) ?? 'API error';
}

function toolCalled(callId: unknown, call: JsonObject, cleared: boolean): ThreadEvent[] {
  const [id, name] = [asText(callId), asText(call.name)];
  return id && name ? [{ type: 'tool-called', call: toolCallOf(id, name, asObject(call.input)), cleared }] : [];
}

function titled(by: 'user' | 'agent', text: unknown): ThreadEvent[] {
  const title = oneLine(asText(text));
  return title ? [{ type: 'titled', by, title }] : [];
}

/** A line that does not mention a setting leaves it as it was. */
function settings(mentioned: Partial<Settings>): ThreadEvent[] {
  const stated = Object.entries(mentioned).filter(([, value]) => value !== null);
  return stated.length > 0 ? [{ type: 'settings', settings: Object.fromEntries(stated) }] : [];
}

import { asObject, asObjects, asText, asTime, isObject, type JsonObject } from '../../model/json';
import { fieldsOf, type Narrator, type Passage } from '../../model/passage';
import { callsIn, outcomeIn, textIn } from './calls';
import { causeIn, kindOf, typedPart } from './rollout';
import { toolCallsOf } from './tools';

/** Most things are written twice: as an event, and for the model. Words come from the first, and calls from the second. */
export const narrate: Narrator = (line) => ({
  id: null,
  at: asTime(line.timestamp),
  passages: passagesOf(kindOf(line), asObject(line.payload)),
});

function passagesOf(kind: string, payload: JsonObject): Passage[] {
  const text = asText(payload.message) ?? asText(payload.text) ?? '';
  switch (kind) {
    case 'session_meta':
      // A fork refers to its parent's turns, and holds no copy of them.
      return payload.forked_from_id && payload.history_base && !payload.parent_thread_id
        ? [{ kind: 'notice', text: 'A fork. The turns before it are in the conversation that it was forked from.' }]
        : [];
    case 'event_msg/user_message':
      return [{ kind: 'prompt', text: typedPart(text) }];
    case 'event_msg/agent_message':
      return [{ kind: 'reply', text }];
    case 'event_msg/agent_reasoning':
      return [{ kind: 'thought', text }];
    case 'event_msg/item_completed':
      return passagesOfItem(asObject(payload.item));
    case 'event_msg/task_complete':
      return isObject(payload.error) ? [{ kind: 'failure', text: causeIn(payload.error) }] : [];
    case 'event_msg/turn_aborted':
      return [{ kind: 'notice', text: 'Interrupted' }];
    case 'compacted':
      return [{ kind: 'compaction', label: 'Compacted', text }];
    case 'response_item/message': {
      // A prompt's event names its images only by their paths.
      const images = payload.role === 'user' ? imagesIn(payload.content) : [];
      return images.length > 0 ? [{ kind: 'notice', text: 'Attached to the next prompt', images }] : [];
    }
    case 'response_item/agent_message':
      return [{ kind: 'notice', text: textIn(payload.content) }];
    case 'response_item/function_call':
    case 'response_item/custom_tool_call':
    case 'response_item/local_shell_call':
      return [callOf(payload)];
    case 'response_item/function_call_output':
    case 'response_item/custom_tool_call_output': {
      const { status, output } = outcomeIn(payload.output);
      const call = { id: asText(payload.call_id) ?? '' };
      return [{ kind: 'result', call, text: output, failed: status !== 'done', images: imagesIn(payload.output) }];
    }
    case 'response_item/web_search_call':
      return [
        { kind: 'call', call: { id: asText(payload.id) ?? '', name: 'Web search' }, fields: fieldsOf(payload.action) },
      ];
    default:
      return [];
  }
}

function passagesOfItem({ type, content, text, summary_text }: JsonObject): Passage[] {
  if (type === 'UserMessage') return [{ kind: 'prompt', text: typedPart(textIn(content, '\n')) }];
  if (type === 'AgentMessage') return [{ kind: 'reply', text: textIn(content) }];
  if (type === 'Plan') return [{ kind: 'reply', text: asText(text) ?? '' }];
  return type === 'Reasoning' ? fieldsOf(summary_text).map(([, summary]) => ({ kind: 'thought', text: summary })) : [];
}

/** A script is shown as its call if it plainly makes only one, and otherwise as it was written. */
function callOf(item: JsonObject): Passage {
  const id = asText(item.call_id) ?? '';
  const [first, ...others] = callsIn(item);
  const [call] = first ? toolCallsOf(id, first.name, first.input, null) : [];
  if (!call || others.length > 0 || first?.input === undefined)
    return {
      kind: 'call',
      call: { id, name: 'Script', target: call?.target },
      fields: fieldsOf(item.input ?? item.arguments),
    };
  const patch = call.kind === 'edit' ? asText(first.input) : null;
  if (patch) return { kind: 'call', call, patch: patch.replace(/^\*\*\* (Begin|End) Patch\n?/gm, '').trimEnd() };
  return { kind: 'call', call, fields: fieldsOf(first.input) };
}

function imagesIn(content: unknown): NonNullable<Passage['images']> {
  return asObjects(content).flatMap(({ image_url }) => {
    const url = asText(image_url) ?? '';
    const [head, mediaType] = /^data:([\w/+.-]+);base64,/.exec(url) ?? [];
    return head && mediaType ? { mediaType, data: url.slice(head.length) } : [];
  });
}

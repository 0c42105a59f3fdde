import { compact } from '../../../format';
import { asNumber, asObject, asObjects, asText, asTime, type JsonObject } from '../../model/json';
import { fieldsOf, type Narrator, type Passage } from '../../model/passage';
import type { SessionFile } from '../provider';
import type { Role } from './layout';
import { SYNTHETIC } from './requests';
import { toolCallOf } from './tools';
import { passageOfUserText, textIn } from './userText';

const REMINDER = { open: '<system-reminder>', close: '</system-reminder>' };
const ERROR_TAGS = /^<tool_use_error>|<\/tool_use_error>$/g;

export function narratorOf({ role, thread }: SessionFile): Narrator | null {
  if ((role as Role) !== 'transcript') return null;
  return (line) => {
    const passages = passagesOf(line);
    // Version 1 writes sub-agents into the session's own file, where their tasks would pass for the user's prompts.
    if (thread === null && line.isSidechain === true)
      for (const passage of passages) if (passage.kind === 'prompt') passage.kind = 'notice';
    return { id: asText(line.uuid), at: asTime(line.timestamp), passages };
  };
}

function passagesOf(line: JsonObject): Passage[] {
  const { content, model } = asObject(line.message);
  switch (line.type) {
    case 'assistant':
      if (line.isApiErrorMessage === true) return [{ kind: 'failure', text: textIn(content) }];
      return model === SYNTHETIC ? [] : blocksIn(content).flatMap(passagesOfReply);
    case 'user': {
      const results = asObjects(content).filter(({ type }) => type === 'tool_result');
      return results.length > 0 ? results.map((result) => resultOf(result, line)) : passagesOfUser(content, line);
    }
    case 'attachment': {
      // A prompt that was typed during a turn may leave no other line.
      const attachment = asObject(line.attachment);
      const { type, commandMode, prompt } = attachment;
      return type === 'queued_command' && commandMode === 'prompt' ? passagesOfUser(prompt, attachment) : [];
    }
    case 'system':
      if (line.subtype === 'local_command') return passagesOfUser(line.content, {});
      return line.subtype === 'compact_boundary' ? [compactionOf(asObject(line.compactMetadata))] : [];
    default:
      return [];
  }
}

function passagesOfReply(block: JsonObject): Passage[] {
  if (block.type === 'text') return [{ kind: 'reply', text: asText(block.text) ?? '' }];
  if (block.type === 'thinking') return [{ kind: 'thought', text: asText(block.thinking) ?? '' }];
  if (block.type !== 'tool_use' && block.type !== 'server_tool_use') return [];
  const input = asObject(block.input);
  const call = toolCallOf(asText(block.id) ?? '', asText(block.name) ?? '', input);
  if (call.kind !== 'edit') return [{ kind: 'call', call, fields: fieldsOf(input) }];
  const edits = (Array.isArray(input.edits) ? asObjects(input.edits) : [input]).map((edit) => ({
    before: asText(edit.old_string) ?? '',
    after: asText(edit.new_string ?? edit.content ?? edit.new_source) ?? '',
  }));
  return [{ kind: 'call', call, fields: fieldsOf(call.path), edits }];
}

function passagesOfUser(content: unknown, line: JsonObject): Passage[] {
  const passage = passageOfUserText(textIn(content), line);
  return passage ? [{ ...passage, images: imagesIn(content) }] : [];
}

function resultOf(block: JsonObject, line: JsonObject): Passage {
  const { agentId, content, isAsync } = asObject(line.toolUseResult);
  // The model gets a sub-agent's report inside instructions, or for one in the background, instructions alone.
  const report = asText(agentId) !== null && (isAsync === true ? 'Started in the background' : textIn(content));
  return {
    kind: 'result',
    call: { id: asText(block.tool_use_id) ?? '' },
    text: report || withoutReminders(textIn(block.content)).replace(ERROR_TAGS, ''),
    images: imagesIn(block.content),
    failed: block.is_error === true,
    agentId: asText(agentId),
  };
}

/** The harness adds them to the end of a result, for the model's eyes. */
function withoutReminders(result: string): string {
  let text = result.trimEnd();
  while (text.endsWith(REMINDER.close)) {
    const start = text.lastIndexOf(REMINDER.open);
    if (start < 0) break;
    text = text.slice(0, start).trimEnd();
  }
  return text;
}

function compactionOf({ trigger, preTokens }: JsonObject): Passage {
  const tokens = asNumber(preTokens);
  const how = trigger === 'manual' ? 'Compacted on request' : 'Compacted automatically';
  return { kind: 'compaction', label: tokens === null ? how : `${how}, at ${compact(tokens)} tokens` };
}

function blocksIn(content: unknown): JsonObject[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asObjects(content);
}

function imagesIn(content: unknown): Passage['images'] {
  return asObjects(content).flatMap(({ type, source }) => {
    const [mediaType, data] = [asText(asObject(source).media_type), asText(asObject(source).data)];
    return type === 'image' && mediaType && data ? { mediaType, data } : [];
  });
}

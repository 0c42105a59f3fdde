import { compact } from '../../../format';
import { asNumber, asObject, asObjects, asText, asTime, type JsonObject } from '../../model/json';
import { fieldsOf, type Narrator, type Passage } from '../../model/passage';
import type { SessionFile } from '../provider';
import type { Role } from './layout';
import { SYNTHETIC } from './requests';
import { toolCallOf } from './tools';
import { passageOfUserText, textIn } from './userText';

/** What the harness adds to a result for the model's eyes. */
const FOR_THE_MODEL = /\n*<system-reminder>[^]{0,5000}?<\/system-reminder>\s*$|^<tool_use_error>|<\/tool_use_error>$/g;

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
      const { type, commandMode, prompt } = asObject(line.attachment);
      return type === 'queued_command' && commandMode === 'prompt' ? passagesOfUser(prompt, line) : [];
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
  return {
    kind: 'result',
    call: { id: asText(block.tool_use_id) ?? '' },
    text: textIn(block.content).replace(FOR_THE_MODEL, ''),
    images: imagesIn(block.content),
    failed: block.is_error === true,
    agentId: asText(asObject(line.toolUseResult).agentId),
  };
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

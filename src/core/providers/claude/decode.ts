import type { Decoded } from '../../model/events';
import { asObject, asText, type JsonObject } from '../../model/json';
import { oneLine } from '../../model/text';
import type { Decoder, SessionFile } from '../provider';
import type { Role } from './layout';
import { requestOf } from './requests';
import { TranscriptDecoder } from './transcript';

const NOTHING: Decoded = { thread: null, at: null, events: [], requests: [], problem: null };

export function createDecoder({ role, sessionId, thread }: SessionFile & { sessionId: string }): Decoder {
  switch (role as Role) {
    case 'transcript': {
      const decoder = new TranscriptDecoder(sessionId, thread);
      return (line) => decoder.decode(line);
    }
    case 'agent-meta':
      return (meta) => decodeAgentMeta(meta, thread ?? '');
    case 'title-note':
      return decodeTitleNote;
    case 'model-calls':
      return createModelCallDecoder(sessionId);
  }
}

/** `/clear` copies a title to the next conversation, whose transcript cannot tell it from one that the user gave. */
function decodeTitleNote({ by, customTitle }: JsonObject): Decoded {
  const title = oneLine(asText(customTitle));
  return by === 'carried' && title ? { ...NOTHING, events: [{ type: 'title-carried', title }] } : NOTHING;
}

/** `finished` says little: it is set on failure too, and never when Claude Code is hung up on. */
function decodeAgentMeta(meta: JsonObject, id: string): Decoded {
  const facts = {
    description: oneLine(asText(meta.description)),
    type: oneLine(asText(meta.agentType)),
    parentId: asText(meta.parentAgentId),
    callId: asText(meta.toolUseId),
    stopped: meta.finished === true,
  };
  return { ...NOTHING, thread: id, events: [{ type: 'subagent-described', id, facts }] };
}

/** A compaction call leaves no reply line. One line here names its model, and a later one has its usage. */
function createModelCallDecoder(sessionId: string): Decoder {
  let model: string | null = null;
  return (line) => {
    const attachment = asObject(line.attachment);
    const came = asObject(attachment.came);
    model = asText(asObject(attachment.sent).model) ?? model;
    const id = asText(came.requestId) ?? asText(line.uuid);
    if (!id || !came.usage) return NOTHING;
    return { ...NOTHING, requests: [requestOf(id, model, asObject(came.usage), line, sessionId)] };
  };
}

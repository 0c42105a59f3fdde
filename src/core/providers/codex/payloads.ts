import { isAbsolute } from 'node:path';
import { asPath, asText } from '../../model/json';
import type { HookEvent } from '../../model/signals';
import type { Provider } from '../provider';
import { toolCallsOf } from './tools';

const HOOK_TYPES = new Map<unknown, HookEvent['type']>([
  ['UserPromptSubmit', 'prompted'],
  ['PermissionRequest', 'asking'],
  ['PostToolUse', 'called'],
]);

export const decodePayload: NonNullable<Provider['decodePayload']> = ({ event, payload, at }) => {
  const [type, sessionId] = [HOOK_TYPES.get(event), asText(payload.session_id)];
  const root = /^(.+)[\\/]sessions(?:[\\/]\d+){3}[\\/][^\\/]+$/.exec(asText(payload.transcript_path) ?? '')?.[1];
  if (!type || payload.hook_event_name !== event || !sessionId || !root || !isAbsolute(root)) return null;
  const [tool, cwd] = [asText(payload.tool_name), asPath(payload.cwd)];
  const id = asText(payload.tool_use_id) ?? `${type} ${at}`;
  const [call = null] = tool === null ? [] : toolCallsOf(id, tool, payload.tool_input, cwd);
  return { root, sessionId, signal: { type, at, pid: null, cwd, thread: asText(payload.agent_id), call } };
};

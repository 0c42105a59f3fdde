import { dirname, isAbsolute } from 'node:path';
import { HOUR, MINUTE } from '../../../format';
import { asNumber, asObject, asPath, asText, asTimeInSeconds, type JsonObject } from '../../model/json';
import type { HookEvent, StatusReport } from '../../model/signals';
import { promptTokens } from '../../usage/request';
import type { Provider, SavedPayload } from '../provider';
import { limitsInStatus } from './limits';
import { tokensIn } from './requests';
import { toolCallOf } from './tools';

const HOOK_TYPES = new Map<unknown, HookEvent['type']>([
  ['SessionStart', 'started'],
  ['UserPromptSubmit', 'prompted'],
  ['PreToolUse', 'calling'],
  ['PermissionRequest', 'asking'],
  ['PostToolUse', 'called'],
  ['Stop', 'stopped'],
  ['SessionEnd', 'ended'],
]);
const CACHE_LIFETIMES = new Map<unknown, number>([
  ['5m', 5 * MINUTE],
  ['1h', HOUR],
]);

export const decodePayload: NonNullable<Provider['decodePayload']> = (saved) => {
  const [sessionId, transcript] = [asText(saved.payload.session_id), asText(saved.payload.transcript_path)];
  const signal = saved.event === null ? reportIn(saved) : hookIn(saved);
  if (!sessionId || !transcript || !isAbsolute(transcript) || !signal) return null;
  // The path is <root>/projects/<folder>/<id>.jsonl.
  return { root: dirname(dirname(dirname(transcript))), sessionId, signal };
};

function reportIn({ payload, at }: SavedPayload): StatusReport {
  const cache = asObject(payload.prompt_cache);
  const [expiresAt, lifetime] = [asTimeInSeconds(cache.expires_at), CACHE_LIFETIMES.get(cache.ttl)];
  const costUsd = asNumber(asObject(payload.cost).total_cost_usd);
  return {
    type: 'status',
    at,
    model: asText(asObject(payload.model).id),
    costUsd: costUsd !== null && costUsd >= 0 ? costUsd : null,
    // From a resume until the first reply, the cache goes unmentioned and the percentage is of the wrong window.
    context: payload.prompt_cache ? contextIn(asObject(payload.context_window)) : null,
    cache: expiresAt && lifetime ? { expiresAt, lifetime } : null,
    limits: limitsInStatus(asObject(payload.rate_limits)),
  };
}

/** Just after a compaction the counts are zero, which means unknown. */
function contextIn(window: JsonObject): StatusReport['context'] {
  const tokens = promptTokens(tokensIn(asObject(window.current_usage)));
  const percent = asNumber(window.used_percentage);
  if (tokens === 0 || percent === null || percent < 0) return null;
  return { tokens, percent: Math.round(percent), largestWindow: asNumber(window.context_window_size) };
}

function hookIn({ event, payload, pid, at }: SavedPayload): HookEvent | null {
  const type = payload.notification_type === 'idle_prompt' ? 'stopped' : HOOK_TYPES.get(event);
  // A compaction starts the session anew in the middle of a turn.
  if (!type || payload.hook_event_name !== event || payload.source === 'compact') return null;
  const tool = asText(payload.tool_name);
  const id = asText(payload.tool_use_id) ?? `${type} ${at}`;
  const call = tool === null ? null : toolCallOf(id, tool, asObject(payload.tool_input));
  return { type, at, pid, cwd: asPath(payload.cwd), thread: asText(payload.agent_id), call };
}

import { asObject, asObjects, asText, asTime, isObject, type JsonObject } from '../../model/json';
import { asCount, Standing, type Request, type Tokens } from '../../usage/request';

/** The model of a line that Claude Code wrote itself, such as an error. No request was made. */
export const SYNTHETIC = '<synthetic>';

/** The requests that an assistant line stands for: the reply, and each advisor call made on the way to it. */
export function requestsInReply(line: JsonObject, sessionId: string): Request[] {
  const message = asObject(line.message);
  const id = asText(message.id) ?? asText(line.requestId) ?? asText(line.uuid);
  const { usage } = message;
  if (!id || !isObject(usage) || message.model === SYNTHETIC) return [];

  const reply = requestOf(id, asText(message.model), usage, line, sessionId);
  if (!Array.isArray(usage.iterations)) return [reply];
  // The reply's own counts already include its `message` iterations.
  const advice = asObjects(usage.iterations).filter(({ type }) => type === 'advisor_message');
  return [
    reply,
    ...advice.map((step, n) => requestOf(`${id}:advisor:${n}`, asText(step.model), step, line, sessionId)),
  ];
}

export function requestOf(
  id: string,
  model: string | null,
  usage: JsonObject,
  line: JsonObject,
  sessionId: string,
): Request {
  const { input, output, cacheRead, cacheWrite5m, cacheWrite1h } = tokensIn(usage);
  const madeBy = copiedFrom(line, sessionId);
  return {
    id,
    attempt: asText(line.requestId),
    at: asTime(line.timestamp) ?? 0,
    model: model ?? 'unknown',
    tier: usage.speed === 'fast' ? 'fast' : null,
    region: usage.inference_geo === 'us' ? 'us' : null,
    input,
    output,
    cacheRead,
    cacheWrite5m,
    cacheWrite1h,
    webSearches: asCount(asObject(usage.server_tool_use).web_search_requests),
    branch: branchIn(line),
    standing: madeBy ? Standing.copy : standingOf(line, sessionId),
    madeBy,
  };
}

export function tokensIn(usage: JsonObject): Tokens {
  const lifetimes = asObject(usage.cache_creation);
  const cacheWrite1h = asCount(lifetimes.ephemeral_1h_input_tokens);
  return {
    input: asCount(usage.input_tokens),
    output: asCount(usage.output_tokens),
    cacheRead: asCount(usage.cache_read_input_tokens),
    cacheWrite5m: Math.max(
      asCount(lifetimes.ephemeral_5m_input_tokens),
      asCount(usage.cache_creation_input_tokens) - cacheWrite1h,
    ),
    cacheWrite1h,
  };
}

/** `/branch` and `--fork-session` copy history, and name the session that it came from. */
export function copiedFrom(line: JsonObject, sessionId: string): string | null {
  const source = asText(line.requestSessionId) ?? asText(asObject(line.forkedFrom).sessionId);
  return source === sessionId ? null : source;
}

/** Outside a repository Claude Code writes "HEAD". */
export function branchIn(line: JsonObject): string | null {
  return line.gitBranch === 'HEAD' ? null : asText(line.gitBranch);
}

function standingOf(line: JsonObject, sessionId: string): Request['standing'] {
  if (line.isSidechain === true) return Standing.subagent;
  return (line.sessionId ?? sessionId) === sessionId ? Standing.own : Standing.stray;
}

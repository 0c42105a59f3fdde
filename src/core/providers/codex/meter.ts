import { SECOND } from '../../../format';
import { asNumber, asObject, asText, asTime, isObject, type JsonObject } from '../../model/json';
import { asCount, Standing, type Request, type Tokens } from '../../usage/request';
import type { SessionFile } from '../provider';
import { parentIn } from './layout';

/** History is copied in one go, and no request of the copy's own is answered this soon after it. */
const COPY_GAP = SECOND;
const MODEL_OUTPUT = new Set<unknown>(['reasoning', 'function_call', 'custom_tool_call', 'local_shell_call']);

/** All that counting reads of a `session_meta`, most of which is instructions. */
export const META_FIELDS = [
  'id',
  'timestamp',
  'cwd',
  'git',
  'history_base',
  'forked_from_id',
  'parent_thread_id',
  'source',
  'subagent_history_start_ordinal',
];

/** All that counting needs of a rollout's earlier lines. It is stored as it is. */
export interface Tally {
  begun: boolean;
  branch: string | null;
  /** True until a fork or a sub-agent has a turn of its own. Until then its lines may be its parent's. */
  mayCopy: boolean;
  copying: boolean;
  bornAt: number;
  firstOwnOrdinal: number | null;
  lastAt: number;
  /** True while the running total may be one that came from another file, with no request made in this one. */
  inherits: boolean;
  totalInput: number;
  /** The whole running total, kept only where events do not say what it last grew by. */
  total: Tokens | null;
  /** Whether a usage record has come since the running total last moved. */
  recorded: boolean;
  model: string | null;
  tier: string | null;
  /** The turn whose `turn_context` came last, and the tier of the last request. */
  preparedTurn: string | null;
  lastTier: string | null;
}

function newTally(): Tally {
  return {
    begun: false,
    branch: null,
    mayCopy: false,
    copying: false,
    bornAt: 0,
    firstOwnOrdinal: null,
    lastAt: 0,
    inherits: false,
    totalInput: 0,
    total: null,
    recorded: false,
    model: null,
    tier: null,
    preparedTurn: null,
    lastTier: null,
  };
}

/** Finds the requests that one rollout made, for the decoder and the usage reader alike. */
export class Meter {
  private readonly threadId: string;
  private readonly standing: Request['standing'];

  constructor(
    { sessionId, thread }: SessionFile & { sessionId: string },
    readonly tally = newTally(),
  ) {
    this.threadId = thread ?? sessionId;
    this.standing = thread === null ? Standing.own : Standing.subagent;
  }

  /** False when only settings, records and token counts can matter. */
  get needsEveryLine(): boolean {
    return !this.tally.begun || this.tally.mayCopy || this.tally.inherits;
  }

  /** Call it on each line in turn. A copied line is the parent's, whose own file tells of it. */
  isCopied(line: JsonObject): boolean {
    const { tally } = this;
    const payload = asObject(line.payload);
    if (!tally.begun) this.begin(line.type === 'session_meta' ? payload : {});
    else if (line.type === 'session_meta') {
      if (payload.id !== this.threadId) tally.copying = tally.mayCopy = true;
      tally.lastAt = asTime(line.timestamp) ?? 0;
      return true;
    } else if (tally.mayCopy) return this.isStillCopied(line, payload);
    return false;
  }

  /** For a line that is not copied. */
  requestIn(line: JsonObject): Request | null {
    const { tally } = this;
    const payload = asObject(line.payload);
    if (line.type === 'token_usage_record') return this.recorded(line, payload);
    if (line.type === 'turn_context') {
      tally.model = asText(payload.model) ?? tally.model;
      tally.preparedTurn = asText(payload.turn_id);
    } else if (line.type === 'response_item') {
      if (payload.role === 'assistant' || MODEL_OUTPUT.has(payload.type)) tally.inherits = false;
    } else if (line.type === 'event_msg') {
      if (payload.type === 'token_count' && isObject(payload.info)) return this.counted(line, payload.info);
      if (payload.type === 'thread_settings_applied')
        tally.tier = tierOf(asObject(payload.thread_settings).service_tier);
    }
    return null;
  }

  /** Takes a token count's running total of input. Returns whether it stands for a request that has no record. */
  moves(totalInput: number): boolean {
    const { tally } = this;
    if (totalInput === tally.totalInput) return false;
    const isNews = !tally.recorded && !tally.inherits;
    tally.totalInput = totalInput;
    tally.recorded = tally.inherits = false;
    return isNews;
  }

  private begin(meta: JsonObject): void {
    const { tally } = this;
    tally.begun = true;
    tally.branch = asText(asObject(meta.git).branch);
    tally.inherits = isObject(meta.history_base);
    tally.mayCopy = !tally.inherits && (asText(meta.forked_from_id) ?? parentIn(meta)) !== null;
    tally.bornAt = timeInId(this.threadId) ?? asTime(meta.timestamp) ?? 0;
    tally.firstOwnOrdinal = asNumber(meta.subagent_history_start_ordinal);
  }

  /** Copies mostly get new times, so the time in a turn's id tells whether it is older than the thread. */
  private isStillCopied(line: JsonObject, payload: JsonObject): boolean {
    const { tally } = this;
    const [at, ordinal] = [asTime(line.timestamp) ?? 0, asNumber(line.ordinal)];
    const turnAt = timeInId(payload.turn_id);
    if (tally.firstOwnOrdinal !== null && ordinal !== null)
      tally.mayCopy = tally.copying = ordinal < tally.firstOwnOrdinal;
    else if (turnAt !== null) tally.mayCopy = tally.copying = turnAt < tally.bornAt;
    else if (payload.thread_id === this.threadId) tally.copying = false;
    else if (at > 0 && at < tally.bornAt) tally.copying = true;
    else if (tally.copying && at - tally.lastAt > COPY_GAP && tally.preparedTurn === null) tally.copying = false;
    tally.lastAt = at;
    if (!tally.copying) return false;
    // Its totals are the baseline of the copy's own.
    if (turnAt !== null) tally.preparedTurn = asText(payload.turn_id);
    if (payload.type === 'token_count' && isObject(payload.info)) this.counted(line, payload.info);
    return true;
  }

  private recorded(line: JsonObject, record: JsonObject): Request | null {
    const { tally } = this;
    const id = asText(record.response_id);
    if (id === null || !isObject(record.usage) || (record.thread_id ?? this.threadId) !== this.threadId) return null;
    tally.recorded = true;
    tally.inherits = false;
    const model = asText(record.model) ?? tally.model;
    // A change of model can compact first. That request goes to the old model, though its record names the new one.
    const isHandOver = tally.model !== null && model !== tally.model && record.turn_id !== tally.preparedTurn;
    if (!isHandOver) tally.lastTier = tally.tier;
    return this.request(id, line, tokensIn(record.usage), isHandOver ? tally.model : model, tally.lastTier);
  }

  /** Older versions write no records. They repeat this event freely, so it counts only when its total has moved. */
  private counted(line: JsonObject, info: JsonObject): Request | null {
    const { tally } = this;
    const { last_token_usage: last, total_token_usage: total } = info;
    if (!this.moves(asCount(asObject(total ?? last).input_tokens, Infinity))) return null;
    const before = tally.total;
    tally.total = isObject(last) ? null : tokensIn(asObject(total), Infinity);
    const tokens = tally.total ? growth(before, tally.total) : tokensIn(asObject(last));
    return this.request(`${this.threadId} ${tally.totalInput}`, line, tokens, tally.model, tally.tier);
  }

  private request(id: string, line: JsonObject, tokens: Tokens, model: string | null, tier: string | null): Request {
    return {
      id,
      attempt: null,
      at: asTime(line.timestamp) ?? 0,
      model: model ?? 'unknown',
      tier,
      region: null,
      input: tokens.input,
      output: tokens.output,
      cacheRead: tokens.cacheRead,
      cacheWrite5m: tokens.cacheWrite5m,
      cacheWrite1h: 0,
      webSearches: 0,
      branch: this.tally.branch,
      standing: this.standing,
      madeBy: null,
    };
  }
}

/** Cache reads and writes are part of `input_tokens`, and reasoning is part of `output_tokens`. */
function tokensIn(usage: JsonObject, limit?: number): Tokens {
  const cacheRead = asCount(usage.cached_input_tokens, limit);
  const cacheWrite5m = asCount(usage.cache_write_input_tokens, limit);
  const input = Math.max(0, asCount(usage.input_tokens, limit) - cacheRead - cacheWrite5m);
  return { input, output: asCount(usage.output_tokens, limit), cacheRead, cacheWrite5m, cacheWrite1h: 0 };
}

function growth(before: Tokens | null, after: Tokens): Tokens {
  const of = (kind: keyof Tokens) => asCount(after[kind] - (before?.[kind] ?? 0));
  const [input, output] = [of('input'), of('output')];
  return { input, output, cacheRead: of('cacheRead'), cacheWrite5m: of('cacheWrite5m'), cacheWrite1h: 0 };
}

function tierOf(value: unknown): string | null {
  if (value === 'default' || value === 'auto') return null;
  return value === 'fast' ? 'priority' : asText(value);
}

/** A version 7 UUID starts with the time at which it was made. */
function timeInId(id: unknown): number | null {
  const digits = typeof id === 'string' ? /^([\da-f]{8})-([\da-f]{4})-7/i.exec(id) : null;
  return digits && parseInt(`${digits[1] ?? ''}${digits[2] ?? ''}`, 16);
}

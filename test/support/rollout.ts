// Writes a Codex rollout, line for line in the shape that Codex gives it.
import { randomUUID } from 'node:crypto';
import { appendFileSync, cpSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROJECT } from './sandbox';

export const RECORDINGS = join(PROJECT, 'test', 'fixtures', 'codex');

/** Copies a recording to the sandbox's Codex folder, and returns its rollouts, oldest first. */
export function useRecording(sandbox, name) {
  cpSync(join(RECORDINGS, name), sandbox.codexRoot, { recursive: true });
  return readdirSync(sandbox.codexRoot, { recursive: true })
    .filter((path) => path.includes('rollout-'))
    .sort()
    .map((path) => join(sandbox.codexRoot, path));
}

/** `input` includes `cached` and `written`, and `output` includes `reasoning`. */
export function used(input, output, { cached = 0, written = 0, reasoning = 0 } = {}) {
  return {
    input_tokens: input,
    cached_input_tokens: cached,
    cache_write_input_tokens: written,
    output_tokens: output,
    reasoning_output_tokens: reasoning,
    total_tokens: input + output,
  };
}

/** What Lookout must report for these usages. */
export function usageOf(usages) {
  const sum = (key) => usages.reduce((total, usage) => total + usage[key], 0);
  const [cacheRead, cacheWrite5m] = [sum('cached_input_tokens'), sum('cache_write_input_tokens')];
  const input = sum('input_tokens') - cacheRead - cacheWrite5m;
  return { requests: usages.length, input, output: sum('output_tokens'), cacheRead, cacheWrite5m, cacheWrite1h: 0 };
}

const added = (a, b) => Object.fromEntries(Object.entries(a).map(([key, value]) => [key, value + b[key]]));

export class Rollout {
  /** The usage of each request that this thread made itself. */
  served = [];
  lines = [];
  bytes = 0;
  total = used(0, 0);
  #pending = [];
  #ordinal = 0;

  /** An `old` rollout has no ordinals, items or usage records. With `batches`, nothing is written until `flush`. */
  constructor(root, options = {}) {
    const { at = Date.now() - 60_000, old = false, model = 'gpt-6.3-astra', cwd = '/work/shop', meta = {} } = options;
    Object.assign(this, { root, at, old, model, cwd, uuid: options.uuid ?? randomUUID, batches: options.batches });
    this.id = options.id ?? this.newId();
    this.sessionId = meta.session_id ?? this.id;
    const time = new Date(at).toISOString();
    const name = `rollout-${time.slice(0, 19).replaceAll(':', '-')}-${this.id}${options.sequel ? `_${this.newId()}` : ''}.jsonl`;
    this.path = join(root, 'sessions', ...time.slice(0, 10).split('-'), name);
    mkdirSync(dirname(this.path), { recursive: true });
    this.write('session_meta', {
      ...(!old && { session_id: this.id }),
      id: this.id,
      timestamp: time,
      cwd,
      originator: 'codex-tui',
      cli_version: old ? '0.130.0' : '0.177.4',
      source: 'cli',
      ...meta,
      model_provider: 'openai',
      base_instructions: { text: options.instructions ?? 'Help.' },
      git: { branch: 'main' },
    });
  }

  /** A version 7 UUID of this moment. */
  newId() {
    const time = this.at.toString(16).padStart(12, '0');
    return `${time.slice(0, 8)}-${time.slice(8)}-7${this.uuid().slice(15)}`;
  }

  write(type, payload, at = (this.at += 5)) {
    const ordinal = this.old ? undefined : this.#ordinal++;
    const line = { timestamp: new Date(at).toISOString(), ordinal, type, payload };
    const text = `${JSON.stringify(line)}\n`;
    this.bytes += Buffer.byteLength(text);
    if (this.lines.length < 200) this.lines.push(line);
    if (this.#pending.push(text) > 500 || !this.batches) this.flush();
    return this;
  }

  flush() {
    appendFileSync(this.path, this.#pending.splice(0).join(''));
    return this;
  }

  event = (type, fields) => this.write('event_msg', { type, ...fields });
  item = (type, fields) =>
    this.event('item_completed', {
      thread_id: this.id,
      turn_id: this.turn,
      item: { type, id: this.uuid(), ...fields },
    });

  /** Copies another rollout's lines, as a fork or a sub-agent does, and goes on from its total. */
  replay(parent, { keepsTimes = false, withMeta = true } = {}) {
    for (const { type, payload, timestamp } of parent.lines.slice(withMeta ? 0 : 1))
      this.write(type, payload, keepsTimes ? Date.parse(timestamp) : this.at);
    this.total = parent.total;
    this.at += 2000;
    return this;
  }

  prompt(text, { tier, instructions = null } = {}) {
    const { model, cwd } = this;
    const collaboration_mode = { mode: 'default', settings: { model, developer_instructions: instructions } };
    const settings = { cwd, approval_policy: 'on-request', model, collaboration_mode };
    this.at += 1000;
    this.turn = this.newId();
    if (!this.old)
      this.event('thread_settings_applied', {
        thread_id: this.id,
        thread_settings: { service_tier: tier, ...settings },
      });
    this.event('task_started', { turn_id: this.turn, model_context_window: 258_400 });
    this.write('turn_context', { turn_id: this.turn, ...settings, sandbox_policy: { type: 'workspace-write' } });
    this.write('response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
    return this.old
      ? this.event('user_message', { message: text })
      : this.item('UserMessage', { content: [{ type: 'text', text }] });
  }

  say(text) {
    if (this.old) this.event('agent_message', { message: text });
    else this.item('AgentMessage', { content: [{ type: 'Text', text }] });
    return this.write('response_item', {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'output_text', text }],
    });
  }

  /** A call in code mode. */
  script(input) {
    this.callId = `call_${this.uuid()}`;
    return this.write('response_item', { type: 'custom_tool_call', call_id: this.callId, name: 'exec', input });
  }

  call(name, input) {
    this.callId = `call_${this.uuid()}`;
    const call = { type: 'function_call', name, arguments: JSON.stringify(input), call_id: this.callId };
    return this.write('response_item', call);
  }

  ran(command, output = '', code = 0) {
    const run = { command: ['/bin/bash', '-lc', command], aggregated_output: output, exit_code: code };
    return this.item('CommandExecution', { ...run, status: code ? 'failed' : 'completed' });
  }

  output(output) {
    const type = this.old ? 'function_call_output' : 'custom_tool_call_output';
    return this.write('response_item', { type, call_id: this.callId, output });
  }

  /** The end of a reply. */
  record(usage) {
    this.served.push(usage);
    [this.last, this.total] = [usage, added(this.total, usage)];
    if (this.old) return this;
    const ids = { thread_id: this.id, turn_id: this.turn, session_id: this.sessionId, root_turn_id: this.turn };
    const totals = { turn_token_usage: this.total, thread_token_usage: this.total };
    const response_id = `resp_${this.uuid().replaceAll('-', '')}`;
    return this.write('token_usage_record', { ...ids, response_id, model: this.model, usage, ...totals });
  }

  count(rate_limits = null) {
    const info = { total_token_usage: this.total, last_token_usage: this.last, model_context_window: 258_400 };
    return this.event('token_count', { info, rate_limits });
  }

  answer(text, usage = used(1000, 10), limits) {
    this.say(text).record(usage).count(limits);
    return this.event('task_complete', { turn_id: this.turn, last_agent_message: text });
  }

  /** A sub-agent. An old one names its parent only in `source`. */
  spawn(task, options = {}) {
    const spawn = { parent_thread_id: this.id, agent_path: `/root/${task}` };
    const links = !this.old && { session_id: this.sessionId, parent_thread_id: this.id };
    return this.#offshoot({ ...links, source: { subagent: { thread_spawn: spawn } } }, options);
  }

  fork(options = {}) {
    return this.#offshoot({ forked_from_id: this.id }, options);
  }

  #offshoot(meta, options) {
    const { old, cwd, uuid, batches } = this;
    this.at += 1000;
    return new Rollout(this.root, {
      at: this.at,
      old,
      cwd,
      uuid,
      batches,
      ...options,
      meta: { ...meta, ...options.meta },
    });
  }
}

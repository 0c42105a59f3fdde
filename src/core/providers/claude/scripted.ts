import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { payloadFolders } from '../../io/payloadFiles';
import type { JsonObject } from '../../model/json';
import type { Tokens } from '../../usage/request';

export interface Script {
  root: string;
  cwd: string;
  /** The live process that stands in for Claude Code. */
  pid: number;
  id?: string;
  model?: string;
  branch?: string;
  /** The registry file's number, for sessions that share a pid. */
  slot?: number;
}

/** Writes a session's files as Claude Code 2.1 does, so that a demo or a test goes through the real engine. */
export class ScriptedSession {
  readonly id: string;
  readonly path: string;
  /** How far in the past new lines are dated. */
  ago = 0;
  model: string;
  private readonly startedAt = Date.now();

  constructor(
    private readonly script: Script,
    readonly agentId?: string,
  ) {
    this.id = script.id ?? randomUUID();
    this.model = script.model ?? 'claude-opus-5-6';
    const base = join(script.root, 'projects', script.cwd.replace(/[^A-Za-z0-9]/g, '-'), this.id);
    this.path = agentId ? join(base, 'subagents', `agent-${agentId}.jsonl`) : `${base}.jsonl`;
  }

  get registryPath(): string {
    return join(this.script.root, 'sessions', `${this.script.slot ?? this.script.pid}.json`);
  }

  announce(status: 'busy' | 'idle' | 'shell' | 'waiting', more?: JsonObject): this {
    const { pid, cwd } = this.script;
    const entry = { pid, sessionId: this.id, cwd, startedAt: this.startedAt, version: '2.1.358', status };
    mkdirSync(dirname(this.registryPath), { recursive: true });
    writeFileSync(this.registryPath, JSON.stringify({ ...entry, statusUpdatedAt: Date.now() - this.ago, ...more }));
    return this;
  }

  exit(): void {
    rmSync(this.registryPath, { force: true });
  }

  /** Saves a payload in Lookout's `home` as a hook does, or with no `event` as the status line wrapper does. */
  save(home: string, event: string | null, fields: JsonObject = {}): this {
    const { cwd, pid } = this.script;
    const folder = payloadFolders(home)[event ? 'hooks' : 'status'];
    const path = join(folder, ['claude', this.id, event, 'json'].filter(Boolean).join('.'));
    const payload = { session_id: this.id, transcript_path: this.path, cwd, hook_event_name: event, ...fields };
    const at = new Date(Date.now() - this.ago + 1);
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${path}.tmp`, JSON.stringify({ format: 1, pid, payload }));
    utimesSync(`${path}.tmp`, at, at);
    renameSync(`${path}.tmp`, path);
    return this;
  }

  /** A bookkeeping line, which has no time. */
  note(line: JsonObject): this {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, `${JSON.stringify({ ...line, sessionId: this.id })}\n`);
    return this;
  }

  entry(line: JsonObject): this {
    const { cwd, branch = 'main' } = this.script;
    const timestamp = new Date(Date.now() - this.ago).toISOString();
    const side = { isSidechain: this.agentId !== undefined, agentId: this.agentId };
    return this.note({ ...side, uuid: randomUUID(), timestamp, cwd, version: '2.1.358', gitBranch: branch, ...line });
  }

  title(aiTitle: string): this {
    return this.note({ type: 'ai-title', aiTitle });
  }

  prompt(content: string | JsonObject[]): this {
    return this.entry({ type: 'user', message: { role: 'user', content }, permissionMode: 'default' });
  }

  /** Ends the turn. */
  answer(text: string, tokens?: Partial<Tokens>, stopReason = 'end_turn'): this {
    return this.reply({ type: 'text', text }, stopReason, tokens);
  }

  /** Returns the call's id. */
  call(name: string, input: JsonObject, tokens?: Partial<Tokens>): string {
    const id = `toolu_${randomUUID()}`;
    this.reply({ type: 'tool_use', id, name, input }, 'tool_use', tokens);
    return id;
  }

  result(callId: string, toolUseResult: JsonObject = {}, block: { content?: string; is_error?: boolean } = {}): this {
    const content = [{ type: 'tool_result', tool_use_id: callId, content: 'ok', ...block }];
    return this.entry({ type: 'user', message: { role: 'user', content }, toolUseResult });
  }

  compact(trigger: 'auto' | 'manual', preTokens: number, postTokens: number): this {
    return this.entry({
      type: 'system',
      subtype: 'compact_boundary',
      compactMetadata: { trigger, preTokens, postTokens },
    });
  }

  fail(apiErrorStatus: number, text: string): this {
    const message = { id: randomUUID(), model: '<synthetic>', content: [{ type: 'text', text }] };
    return this.entry({ type: 'assistant', message, isApiErrorMessage: true, apiErrorStatus });
  }

  /** Starts a background sub-agent, and returns its transcript. */
  spawn(description: string, tokens?: Partial<Tokens>): ScriptedSession {
    const agentId = randomUUID().slice(0, 8);
    const agent = new ScriptedSession({ ...this.script, id: this.id, model: this.model }, agentId);
    const toolUseId = this.call('Agent', { description }, tokens);
    agent.ago = this.ago;
    agent.prompt(description);
    const meta = { agentType: 'general-purpose', description, toolUseId, parentAgentId: this.agentId };
    writeFileSync(agent.path.replace(/jsonl$/, 'meta.json'), JSON.stringify(meta));
    this.result(toolUseId, { status: 'async_launched', agentId });
    return agent;
  }

  private reply(block: JsonObject, stop_reason: string, tokens: Partial<Tokens> = {}): this {
    const { input = 3, output = 100, cacheRead = 20_000, cacheWrite5m = 0, cacheWrite1h = 0 } = tokens;
    const usage = {
      input_tokens: input,
      output_tokens: output,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite5m + cacheWrite1h,
      cache_creation: { ephemeral_5m_input_tokens: cacheWrite5m, ephemeral_1h_input_tokens: cacheWrite1h },
    };
    const { model } = this;
    const message = { id: `msg_${randomUUID()}`, role: 'assistant', model, content: [block], stop_reason, usage };
    return this.entry({ message, requestId: `req_${randomUUID()}`, type: 'assistant', effort: 'medium' });
  }
}

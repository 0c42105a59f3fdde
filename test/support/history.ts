// A seeded Claude Code history of any size, with the exact totals that a reader must report for it.
import { appendFileSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DAY } from '../../src/format';

export const END = Date.parse('2026-12-30');
const MODELS = ['claude-opus-4-6', 'claude-opus-4-5-20251101', 'claude-sonnet-4-6', 'claude-sonnet-4-5-20250929'];
const WORDS =
  'the value result config parser token buffer session cache request error usage type message assistant é 日本語'.split(
    ' ',
  );

export class Dice {
  constructor(private state: number) {}

  /** Mulberry32. */
  next() {
    let value = (this.state = (this.state + 0x6d2b79f5) | 0);
    value = Math.imul(value ^ (value >>> 15), value | 1);
    value ^= value + Math.imul(value ^ (value >>> 7), value | 61);
    return ((value ^ (value >>> 14)) >>> 0) / 2 ** 32;
  }

  below = (limit) => Math.floor(this.next() * limit);
  chance = (odds) => this.next() < odds;
  pick = (list) => list[this.below(list.length)];
  hex = (length) => Array.from({ length }, () => this.below(16).toString(16)).join('');
  uuid = () => [8, 4, 4, 4, 12].map(this.hex).join('-');

  /** Log-normal: mostly near the median, with a heavy tail. */
  size(median, spread, limit) {
    const normal = Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
    return Math.min(limit, Math.ceil(median * Math.exp(spread * normal)));
  }
}

export class History {
  bytes = 0;
  total = { requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 };

  constructor(
    readonly dice: Dice,
    readonly pool = Array.from(
      { length: 30_000 },
      () =>
        `  const ${dice.pick(WORDS)} = run("${dice.pick(WORDS)}", { ${dice.pick(WORDS)}: [${dice.below(99)}] }); // ${dice.pick(WORDS)}`,
    ).join('\n'),
  ) {}

  text(median, limit) {
    const length = this.dice.size(median, 1.2, limit);
    const start = this.dice.below(this.pool.length - length);
    return this.pool.slice(start, start + length);
  }
}

class Transcript {
  bytes = 0;
  private lines = [];
  private context = 0;

  constructor(
    private readonly history: History,
    readonly session,
    readonly path: string,
    private readonly agentId?: string,
  ) {
    mkdirSync(dirname(path), { recursive: true });
  }

  write(record) {
    const line = `${JSON.stringify(record)}\n`;
    this.bytes += Buffer.byteLength(line);
    this.history.bytes += Buffer.byteLength(line);
    if (this.lines.push(line) > 500) this.flush();
  }

  flush() {
    appendFileSync(this.path, this.lines.splice(0).join(''));
    utimesSync(this.path, new Date(this.session.time), new Date(this.session.time));
  }

  /** Older versions put the session's fields before a line's body, and newer ones after it. */
  entry(body, after = {}) {
    const { session, agentId } = this;
    const { dice } = this.history;
    const head = { parentUuid: dice.uuid(), isSidechain: agentId !== undefined, agentId };
    const place = {
      userType: 'external',
      cwd: session.cwd,
      sessionId: session.id,
      version: session.old ? '2.1.39' : '2.1.170',
      gitBranch: 'main',
    };
    const stamp = {
      uuid: dice.uuid(),
      timestamp: new Date((session.time += dice.size(session.pace, 1, 120_000))).toISOString(),
    };
    this.write(
      session.old
        ? { ...head, ...place, ...body, ...stamp, ...after }
        : { ...head, ...body, ...stamp, ...after, ...place },
    );
  }

  turn(steps) {
    this.entry({ type: 'user', message: { role: 'user', content: this.history.text(120, 20_000) } });
    for (let step = 0; step < steps; step++) this.reply(true);
    this.reply(false);
  }

  /** A line for each block, and in older files a count of output that grows from line to line. */
  reply(callsTool) {
    const { history, session } = this;
    const { dice } = history;
    if (this.context > 165_000) this.context = 0;
    const written = this.context === 0 ? 18_000 : dice.size(900, 1.1, 30_000);
    const [cacheWrite5m, cacheWrite1h] = session.old || this.agentId ? [written, 0] : [0, written];
    const counts = {
      requests: 1,
      input: dice.size(3, 1.2, 5000),
      output: 8 + dice.size(220, 1.1, 30_000),
      cacheRead: this.context,
      cacheWrite5m,
      cacheWrite1h,
    };
    for (const key in counts) history.total[key] += counts[key];
    this.context += written;

    const spawns = callsTool && !this.agentId && session.spawns && dice.chance(0.015);
    const call = {
      type: 'tool_use',
      id: `toolu_01${dice.hex(22)}`,
      name: spawns ? 'Agent' : 'Bash',
      input: { command: history.text(200, 12_000) },
    };
    const blocks = [
      dice.chance(0.35) && { type: 'thinking', thinking: history.text(200, 20_000), signature: dice.hex(600) },
      (!callsTool || dice.chance(0.4)) && { type: 'text', text: history.text(callsTool ? 80 : 700, 20_000) },
      callsTool && call,
    ].filter(Boolean);
    const [id, requestId] = [`msg_01${dice.hex(22)}`, `req_01${dice.hex(22)}`];
    for (const block of blocks) {
      const isFinal = !session.old || block === blocks.at(-1);
      const usage = {
        input_tokens: counts.input,
        cache_creation_input_tokens: written,
        cache_read_input_tokens: counts.cacheRead,
        output_tokens: isFinal ? counts.output : 2,
        server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
        service_tier: 'standard',
        cache_creation: { ephemeral_1h_input_tokens: cacheWrite1h, ephemeral_5m_input_tokens: cacheWrite5m },
      };
      const stop_reason = isFinal ? (callsTool ? 'tool_use' : 'end_turn') : null;
      const message = {
        model: session.model,
        id,
        type: 'message',
        role: 'assistant',
        content: [block],
        stop_reason,
        stop_sequence: null,
        usage,
      };
      this.entry({ message, requestId, type: 'assistant' });
      // Older versions quote a sub-agent's replies in its parent's file. They must not count again.
      if (session.old) this.parent?.entry({ type: 'progress', data: { message: { type: 'assistant', message } } });
    }
    if (spawns) this.spawn();
    if (callsTool) this.result(call.id);
  }

  result(tool_use_id) {
    const { history } = this;
    const content = history.text(900, 400_000);
    const originalFile = history.dice.chance(0.2) ? history.text(5000, 300_000) : undefined;
    const message = { role: 'user', content: [{ tool_use_id, type: 'tool_result', content }] };
    this.entry({ type: 'user', message }, { toolUseResult: { stdout: content, originalFile } });
    for (let count = this.session.old ? history.dice.below(6) : 0; count > 0; count--) {
      this.entry({ type: 'progress', data: { type: 'hook_progress', command: history.text(100, 2000) } });
    }
  }

  spawn() {
    const agentId = `a${this.history.dice.hex(16)}`;
    const base = join(this.path.replace(/\.jsonl$/, ''), 'subagents', `agent-${agentId}`);
    const agent = Object.assign(new Transcript(this.history, this.session, `${base}.jsonl`, agentId), { parent: this });
    writeFileSync(`${base}.meta.json`, JSON.stringify({ agentType: 'Explore', description: 'Look around' }));
    agent.turn(this.history.dice.size(16, 0.8, 150));
    agent.flush();
  }

  /** An older fork: its parent's first lines under a new id, with no mark. */
  copy(parent) {
    const lines = readFileSync(parent.path, 'utf8').trimEnd().split('\n');
    for (const line of lines.slice(0, 1 + this.history.dice.below(Math.min(lines.length, 1500)))) {
      this.write({ ...JSON.parse(line), sessionId: this.session.id });
    }
    this.session.time = parent.session.time + 60_000;
  }
}

/** Fills `root`. With `single`, it all goes in one file, and with `count` in that many sessions. Returns the sessions and their total. */
export function writeHistory(root, { megabytes, seed, single = false, count = 0, parent = '/home/dev' }) {
  const history = new History(new Dice(seed));
  const { dice } = history;
  const target = megabytes * 1e6;
  const lastIn = new Map();
  const sessions = [];
  while (count ? sessions.length < count : history.bytes < target) {
    const cwd = `${parent}/project-${Math.floor((3 + Math.sqrt(megabytes)) * dice.next() ** 2.5)}`;
    const time = END - (single ? 90 : 5 + dice.below(85)) * DAY;
    const session = {
      id: dice.uuid(),
      cwd,
      time,
      model: dice.pick(MODELS),
      old: !single && dice.chance(0.5),
      spawns: !single,
      pace: single ? 300 : 1500,
    };
    const main = new Transcript(
      history,
      session,
      join(root, 'projects', cwd.replaceAll('/', '-'), `${session.id}.jsonl`),
    );
    const size = single ? target : dice.size(count ? target / count / 4 : 250_000, 1.7, Math.min(target / 10, 80e6));
    if (lastIn.has(cwd) && dice.chance(0.08)) main.copy(lastIn.get(cwd));
    do main.turn(dice.size(5, 1.1, 120));
    while (main.bytes < size && (count > 0 || history.bytes < target));
    main.write({ type: 'ai-title', aiTitle: `Session ${sessions.length}`, sessionId: session.id });
    main.flush();
    lastIn.set(cwd, main);
    sessions.push({ id: session.id, cwd, bytes: main.bytes });
  }
  return { sessions, total: history.total };
}

import { HOUR, SECOND } from '../../src/format';

/** Plays a session whose cache works as the API's does: each request reads what the last one sent, and writes the rest. */
export class Conversation {
  cached = 0;
  #turns = 0;

  /** `session` is a `ScriptedSession`. `fresh` is what the next request adds. */
  constructor(session, { fresh = 20_000, write = 'cacheWrite5m', startedAgo = 10 * HOUR } = {}) {
    Object.assign(this, { session, fresh, write });
    session.ago = startedAgo;
    this.prompt();
  }

  prompt() {
    this.session.prompt(`Request ${++this.#turns}`);
    return this;
  }

  pause(time) {
    this.session.ago -= time;
    return this;
  }

  loseCache() {
    [this.cached, this.fresh] = [0, this.cached + this.fresh];
    return this;
  }

  compact(trigger = 'auto') {
    this.session.compact(trigger, this.cached, 20_000);
    [this.cached, this.fresh] = [0, 20_000];
    return this;
  }

  /** One request, of 100 output tokens, whose call gives a result of `tokens`. */
  call(name, input, { tokens = 900, fill = 'x', fails = false, details = {} } = {}) {
    const id = this.session.call(name, input, this.#next(100 + tokens));
    this.session.result(id, details, { content: fill.padEnd(4 * tokens, '.'), is_error: fails });
    return this;
  }

  read(file_path, result) {
    return this.call('Read', { file_path }, result);
  }

  edit(file_path, result) {
    return this.call('Edit', { file_path, old_string: 'a', new_string: 'b\nc' }, result);
  }

  run(command, result) {
    return this.call('Bash', { command }, result);
  }

  /** Ordinary work, in which no call is like another. */
  work(steps, result) {
    for (let step = 0; step < steps; step++) this.run(`step ${this.cached}`, result);
    return this;
  }

  answer(stopReason = 'end_turn') {
    this.session.answer('Done.', this.#next(100), stopReason);
    return this;
  }

  /** Starts a sub-agent, and returns its conversation. */
  spawn(task, options) {
    const agent = this.session.spawn(task, this.#next(101));
    return new Conversation(agent, { startedAgo: agent.ago, ...options });
  }

  #next(adds) {
    const tokens = { input: 0, output: 100, cacheRead: this.cached, [this.write]: this.fresh };
    [this.cached, this.fresh] = [this.cached + this.fresh, adds];
    this.pause(20 * SECOND);
    return tokens;
  }
}

import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './sandbox';

/** One interactive session of the pinned Claude Code, in a tmux server of its own. */
export class ClaudeTerminal {
  id = randomUUID();

  /** `claude` comes from `setUpClaude`. Resolves at the first prompt. */
  static async start(sandbox, claude, cwd, { mode = 'manual', args = [], env, hasRegistry = true } = {}) {
    const terminal = new ClaudeTerminal(sandbox, { ...sandbox.env, ...claude.env, ...env });
    const command = [claude.program, '--session-id', terminal.id, '--permission-mode', mode, ...args];
    // The second window keeps the server alive, so that it can always be told to stop.
    terminal.tmux('new-session', '-d', '-x', '120', '-y', '50', '-c', cwd, ...command, ';', 'new-window', '-d', 'cat');
    sandbox.onDispose(() => terminal.tmux('kill-server'));
    terminal.entry = () => claude.registry().find(({ sessionId }) => sessionId === terminal.id);
    await terminal.shows(/❯/);
    if (hasRegistry) await terminal.idle();
    return terminal;
  }

  constructor(sandbox, env) {
    const socket = join(sandbox.home, `tmux-${this.id.slice(0, 8)}`);
    this.tmux = (...args) => execFileSync('tmux', ['-S', socket, ...args], { env, encoding: 'utf8' });
    this.projects = join(sandbox.root, 'projects');
  }

  screen = (...flags) => this.tmux('capture-pane', '-p', ...flags);
  press = (key) => this.tmux('send-keys', key);
  idle = () => until(() => this.entry()?.status === 'idle');

  shows(pattern) {
    return until(() => pattern.test(this.screen())).catch((cause) => {
      throw new Error(`${pattern} is not on the screen:\n${this.screen()}`, { cause });
    });
  }

  async type(words) {
    this.tmux('send-keys', '-l', words);
    await until(() => this.screen().includes(words));
    this.press('Enter');
  }

  /** `closingKey` is for a command that opens a dialog. */
  async say(words, reply, closingKey) {
    await this.type(words);
    await this.shows(reply);
    if (closingKey) {
      this.press(closingKey);
      await until(() => !reply.test(this.screen()));
    }
    await this.idle();
  }

  async exit() {
    await this.type('/exit');
    await until(() => !this.entry());
  }

  transcript() {
    const path = readdirSync(this.projects, { recursive: true }).find((name) => name.endsWith(`${this.id}.jsonl`));
    return readFileSync(join(this.projects, path), 'utf8').trim().split('\n').map(JSON.parse);
  }
}

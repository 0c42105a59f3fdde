import { spawn } from 'node-pty';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { RelayFolder } from '../../src/hooks/relay/folder';
import { awaitRelay, throughRelay, withoutRelay } from '../../src/hooks/relay/start';
import { PROJECT, until } from './sandbox';

// Node cannot see this package's named exports, and tsx gives it no default one.
const { Terminal } = createRequire(import.meta.url)('@xterm/headless');

/** A terminal as an editor would open it, with the built relay as its process. */
export class RelayTerminal {
  chunks = [];
  statuses = [];

  constructor(sandbox, launch, options = {}) {
    const { direct = false, watched = true, script = join(PROJECT, 'dist', 'relay.cjs'), env } = options;
    const size = { cols: options.cols ?? 100, rows: options.rows ?? 30 };
    const whole = { args: [], cwd: sandbox.home, env: {}, prompt: null, record: null, ...launch };
    this.sandbox = sandbox;
    this.folder = new RelayFolder(options.folder ?? join(sandbox.home, 'relays'));
    const { command, launchId } = direct
      ? { command: withoutRelay(whole) }
      : throughRelay(whole, { folder: this.folder, node: process.execPath, script });
    Object.assign(this, { command, launchId });
    const variables = Object.entries({ ...sandbox.env, TERM: 'xterm-256color', ...env, ...command.env });
    this.pty = spawn(command.shellPath, command.shellArgs, {
      ...size,
      cwd: direct ? command.cwd : sandbox.home,
      env: Object.fromEntries(variables.filter(([, value]) => value !== null)),
      encoding: null,
    });
    let hasEnded = false;
    this.ended = new Promise((resolve) => this.pty.onExit(resolve)).finally(() => (hasEnded = true));
    sandbox.onDispose(() => {
      if (!hasEnded) this.pty.kill();
      return this.ended;
    });
    if (!watched) return;
    this.display = new Terminal({ ...size, allowProposedApi: true });
    this.display.onData((answer) => this.press(answer));
    this.pty.onData((bytes) => {
      this.chunks.push(bytes);
      this.display.write(bytes);
    });
  }

  press = (keys) => this.pty.write(keys);
  output = () => Buffer.concat(this.chunks);

  screen() {
    const buffer = this.display.buffer.active;
    return Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y).translateToString(true)).join('\n');
  }

  shows(pattern) {
    return this.until(() => pattern.exec(this.screen()));
  }

  promptIs(state) {
    return this.until(() => this.client.status.prompt === state);
  }

  until(check) {
    return until(check).catch((cause) => {
      throw new Error(`${JSON.stringify(this.client?.status)} on this screen:\n${this.screen()}`, { cause });
    });
  }

  async connect(listener = { onStatus: (status) => this.statuses.push(status) }) {
    const client = await awaitRelay(this.folder, this.pty.pid, listener);
    this.sandbox.onDispose(() => client?.dispose());
    return (this.client = client);
  }
}

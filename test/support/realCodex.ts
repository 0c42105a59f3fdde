import { execFile } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { isAlive } from './fleet';
import { PROJECT, until } from './sandbox';

/** Sets the pinned Codex up in a sandbox, so that it starts with no dialog and talks only to `apiUrl`. */
export function setUpCodex(sandbox, apiUrl, trustedFolder) {
  writeFileSync(
    join(sandbox.folder('.codex'), 'config.toml'),
    `model_provider = "standin"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, daemon_updates = false }
tui.status_line = ["context-remaining", "thread-title"]

[model_providers.standin]
name = "Stand-in"
base_url = "${apiUrl}"
env_key = "STANDIN_KEY"
wire_api = "responses"

[projects."${trustedFolder}"]
trust_level = "trusted"
`,
  );
  // Always run by this path: a login shell's PATH could lead to another codex.
  const program = join(PROJECT, '.cache', 'codex', 'node_modules', '.bin', 'codex');
  const env = { STANDIN_KEY: 'made-up-key-for-the-stand-in' };

  async function run(...args) {
    const running = promisify(execFile)(program, args, { cwd: trustedFolder, env: { ...sandbox.env, ...env } });
    running.child.stdin.end();
    return (await running).stdout;
  }

  /** The daemon and its updater, which outlive every terminal. */
  const daemonPids = () =>
    ['daemon.pid', 'daemon-updater.pid']
      .map((name) => join(sandbox.codexRoot, 'app-server-daemon', name))
      .filter(existsSync)
      .map((path) => JSON.parse(readFileSync(path, 'utf8')).pid);

  async function stopDaemon() {
    const pids = daemonPids().filter(isAlive);
    const socket = join(sandbox.codexRoot, 'app-server-control', 'app-server-control.sock');
    const target = existsSync(socket) && realpathSync(socket);
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await until(() => !pids.some((pid) => existsSync(`/proc/${pid}/cwd`)));
    if (target) rmSync(target, { force: true });
  }
  sandbox.onDispose(stopDaemon);
  return { program, path: dirname(program) + delimiter + sandbox.env.PATH, env, run, daemonPids, stopDaemon };
}

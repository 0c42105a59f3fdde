import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Engine } from '../../src/core/engine';
import { providers } from '../../src/core/providers';
import { ScriptedSession } from '../../src/core/providers/claude/scripted';
import { findRoots } from '../../src/core/roots';

export const PROJECT = join(import.meta.dirname, '..', '..');
export const FIXTURES = join(PROJECT, 'test', 'fixtures', 'claude');

/** A throwaway home, and whatever a test starts in it. Nothing here can reach the real one. */
export class Sandbox {
  home = realpathSync(mkdtempSync(join(tmpdir(), 'lookout-')));
  root = join(this.home, '.claude');
  codexRoot = join(this.home, '.codex');
  env = { HOME: this.home, USERPROFILE: this.home, PATH: process.env.PATH, LANG: 'C.UTF-8', TZ: 'UTC' };
  #cleanups = [];
  #slots = 0;

  onDispose(cleanup) {
    this.#cleanups.push(cleanup);
  }

  async dispose() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    // A program that was just hung up on may still be writing its last lines.
    await until(() => !rmSync(this.home, { recursive: true, force: true }));
  }

  folder(...parts) {
    const path = join(this.home, ...parts);
    mkdirSync(path, { recursive: true });
    return path;
  }

  /** A session that the test's own process holds open, unless given a `pid`. */
  session(script = {}) {
    return new ScriptedSession({
      root: this.root,
      cwd: '/work/shop',
      pid: process.pid,
      slot: ++this.#slots,
      ...script,
    });
  }

  spawn(program, args, options = {}) {
    const child = spawn(program, args, { ...options, env: { ...this.env, ...options.env } });
    this.onDispose(() => child.kill('SIGKILL'));
    return child;
  }

  /** A real process to stand in for an agent. */
  idleProcess() {
    return this.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 600000)'], { stdio: 'ignore' });
  }

  engine({ scope = 'all', env = {} } = {}) {
    return new Engine({ roots: findRoots(providers, env, this.home), env, scope, home: join(this.home, '.lookout') });
  }

  read(options) {
    return this.engine(options).read();
  }

  /** The state of one session, read from scratch. */
  stateOf({ id }, options) {
    return this.read(options).sessions.find((session) => session.id === id);
  }

  /** A running engine, and every snapshot that it has published. */
  watch(options) {
    const engine = this.engine(options);
    const snapshots = [];
    engine.watch((snapshot) => snapshots.push(snapshot));
    this.onDispose(() => engine.dispose());
    const find = (snapshot, id) => snapshot.sessions.find((session) => session.id === id);
    return {
      engine,
      snapshots,
      history: ({ id }) => snapshots.flatMap((snapshot) => find(snapshot, id) ?? []),
      until: ({ id }, check, timeout) =>
        until(() => {
          const session = find(snapshots.at(-1), id);
          return session && !session.loading && check(session) && session;
        }, timeout ?? 5000),
    };
  }
}

/** Gives each test of the enclosing suite a new sandbox. */
export function useSandbox(assign) {
  let sandbox;
  beforeEach(() => assign((sandbox = new Sandbox())));
  afterEach(() => sandbox.dispose());
}

export async function until(check, timeout = 30_000) {
  let failure;
  for (const deadline = performance.now() + timeout; performance.now() < deadline; await sleep(10)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Timed out waiting for ${check}`, { cause: failure });
}

export function sumUsage(spenders) {
  const sum = { requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 };
  for (const { usage } of spenders) for (const key in sum) sum[key] += usage[key];
  return sum;
}

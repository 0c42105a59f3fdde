import { spawnSync } from 'node:child_process';
import type { IPty } from 'node-pty';
import { SECOND } from '../../format';
import { stateOf } from './inputBox';
import { Keyboard } from './keyboard';
import type { RelayExit, RelayLaunch } from './protocol';
import { Screen } from './screen';
import type { RelayServer } from './server';

const EARLY = 10 * SECOND;
/** How long a program has to save its work after the terminal closes. */
const GRACE = 3 * SECOND;
const LAST_LINES = 12;
const IS_WINDOWS = process.platform === 'win32';

export function terminalSize(): { cols: number; rows: number } {
  return { cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

/** Node's raw mode still turns each line feed into two bytes. This must run before `process.stdin` is first used. */
export function stopOutputProcessing(): void {
  if (!IS_WINDOWS) spawnSync('/bin/stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
}

/** Joins the agent to this process's terminal until it ends. `asked` is true if it was told to. */
export async function relay(
  agent: IPty,
  { prompt, record }: RelayLaunch,
  server: RelayServer,
): Promise<RelayExit & { asked: boolean }> {
  const startedAt = performance.now();
  const publish = () => {
    const { title, drawn, box } = screen;
    server.publish({ record, agentPid: agent.pid, title, drawn, prompt: stateOf(box) });
  };
  const screen: Screen = new Screen(terminalSize(), prompt, () => {
    if (!screen.isBehind) agent.resume();
    if (!screen.isMidFrame) publish();
  });
  const keyboard = new Keyboard((data) => agent.write(data), screen, prompt);
  server.serve(keyboard);
  publish();

  // node-pty gives buffers when it has no encoding, except on Windows.
  agent.onData((data: Buffer | string) => {
    process.stdout.write(data);
    screen.feed(typeof data === 'string' ? Buffer.from(data) : data);
    if (screen.isBehind) agent.pause();
  });
  if (process.stdin.isTTY) process.stdin.setRawMode(true);
  process.stdin.on('data', (bytes: Buffer) => keyboard.fromUser(bytes));
  process.stdout.on('resize', () => {
    void screen.resize(terminalSize());
    unlessGone(() => agent.resize(terminalSize().cols, terminalSize().rows));
  });

  const ending = passSignals(agent);
  const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>((end) => agent.onExit(end));
  if (ending.asked) signalGroup(agent, 'SIGKILL');
  await screen.catchUp();
  const code = signal ? 128 + signal : exitCode;
  const early = performance.now() - startedAt < EARLY;
  // The screen of a session that ended well is the user's conversation, and stays off the disk.
  return { failed: null, code, early, lines: code || early ? screen.lastLines(LAST_LINES) : [], asked: ending.asked };
}

function passSignals(agent: IPty): { asked: boolean } {
  const ending = { asked: false };
  const end = (signal: NodeJS.Signals) => {
    if (ending.asked) return;
    ending.asked = true;
    signalGroup(agent, signal);
    setTimeout(() => signalGroup(agent, 'SIGKILL'), GRACE);
  };
  const hangUp = () => end('SIGHUP');
  process.on('SIGHUP', end).on('SIGTERM', end);
  process.stdin.on('end', hangUp).on('error', hangUp);
  process.stdout.on('error', hangUp);
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => signalGroup(agent, signal));
  return ending;
}

/** Windows has no signals: there, node-pty ends every process on the agent's console. */
function signalGroup(agent: IPty, signal: NodeJS.Signals): void {
  unlessGone(() => (IS_WINDOWS ? agent.kill() : process.kill(-agent.pid, signal)));
}

function unlessGone(action: () => unknown): void {
  try {
    action();
  } catch {
    // The agent has just ended, and its exit is on the way.
  }
}

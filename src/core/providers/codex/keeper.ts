import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { SECOND } from '../../../format';
import { causeOf } from '../../io/errors';
import { lockHolders } from '../../io/lockHolders';
import type { JsonObject } from '../../model/json';
import { oneLine } from '../../model/text';
import type { KeptSession } from '../keeper';
import { LOCKS } from './layout';
import { Rpc } from './rpc';

/** Its first run in a folder indexes every rollout there. */
const LONGEST_WAIT = 60 * SECOND;
const LONGEST_FAREWELL = 3 * SECOND;

/** Has a private `codex app-server` do it, since Codex keeps an index of its own. Only this way does it say why not. */
export async function askCodex(session: KeptSession, method: string, params: JsonObject = {}): Promise<void> {
  const { path, args } = session.findProgram();
  const child = spawn(path, [...args, 'app-server'], { cwd: session.root, env: session.env, windowsHide: true });
  const rpc = new Rpc((message) => child.stdin.write(`${message}\n`));
  let complaint = '';
  createInterface(child.stdout).on('line', (line) => rpc.receive(line));
  createInterface(child.stderr).on('line', (line) => (complaint = oneLine(line) ?? complaint));
  // Its end is reported below.
  child.stdin.on('error', () => undefined);
  child.on('error', (error) => rpc.fail(new Error(`${path} could not be run: ${causeOf(error)}`)));
  const ended = new Promise((resolve) => child.on('close', resolve));
  void ended.then(() => rpc.fail(new Error(`Codex ended without an answer${complaint && `: ${complaint}`}`)));
  const timer = setTimeout(() => rpc.fail(new Error('Codex did not answer in a minute')), LONGEST_WAIT);
  try {
    await rpc.greet();
    refuseIfHeld(session);
    await rpc.call(method, { threadId: session.id, ...params });
  } finally {
    clearTimeout(timer);
    child.stdin.end();
    await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, LONGEST_FAREWELL).unref())]);
    child.kill();
  }
}

/** Codex itself would archive or delete a thread that its daemon has open, and with it every sub-agent's. */
function refuseIfHeld({ id, root, files }: KeptSession): void {
  const threads = new Set([id, ...files.flatMap(({ thread }) => thread ?? [])]);
  const locks = [...threads].map((thread) => join(root, LOCKS, `${thread}.lock`)).filter((path) => existsSync(path));
  if (locks.length === 0) return;
  const holders = lockHolders(locks);
  if (!holders) throw new Error(`it may be open: Lookout cannot tell on this system who holds ${locks.join(', ')}`);
  const [pid] = holders.values();
  if (pid) throw new Error(`it or one of its sub-agents is open in Codex (pid ${pid}); close it first`);
}

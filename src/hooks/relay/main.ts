// The process of an agent's terminal: relay.cjs <folder> <launch id>
import type { IPty } from 'node-pty';
import { causeOf } from '../../core/io/errors';
import { printable } from '../../core/model/text';
import { faultOfFolder, faultOfProgram } from '../../core/launch/checks';
import { RelayFolder } from './folder';
import type { RelayExit, RelayLaunch } from './protocol';
import { relay, stopOutputProcessing, terminalSize } from './relay';
import { RelayServer } from './server';

function environmentFor({ env }: RelayLaunch): Record<string, string> {
  const merged: Record<string, string | null | undefined> = { ...process.env, ...env, ELECTRON_RUN_AS_NODE: null };
  return Object.fromEntries(Object.entries(merged).filter((entry): entry is [string, string] => entry[1] !== null));
}

function failure(failed: RelayExit['failed'], cause: string): RelayExit {
  const line = printable(cause);
  process.stderr.write(`${line}\r\n`);
  return { failed, code: 1, early: true, lines: [line] };
}

async function run(launch: RelayLaunch, server: RelayServer): Promise<RelayExit & { asked?: boolean }> {
  const { program, args, cwd } = launch;
  const fault = faultOfFolder(cwd) ?? faultOfProgram(program);
  if (fault) return failure('launch', fault);
  let agent: IPty;
  try {
    if (!process.stdout.isTTY) throw new Error('its process has no terminal');
    stopOutputProcessing();
    const { spawn } = await import('node-pty');
    await server.listen();
    const env = environmentFor(launch);
    agent = spawn(program, args, { ...terminalSize(), name: env.TERM ?? 'xterm-256color', cwd, env, encoding: null });
  } catch (error) {
    return failure('relay', `Lookout's relay cannot run here: ${causeOf(error)}`);
  }
  return relay(agent, launch, server);
}

async function main([path, id]: string[]): Promise<number> {
  if (!path || !id) throw new Error('Usage: relay.cjs <folder> <launch id>');
  const folder = new RelayFolder(path);
  const launch = folder.takeLaunch(id);
  if (!launch) return 0;
  const server = new RelayServer(folder);
  process.on('exit', () => server.remove());
  const { asked, ...exit } = await run(launch, server);
  if (!asked) folder.leaveExit(id, exit);
  // Its starter goes on without it, so the editor has no failure to report.
  return exit.failed === 'relay' ? 0 : exit.code;
}

main(process.argv.slice(2)).then(
  // Writes to a terminal are not synchronous on Windows.
  (code) => process.stdout.write('', () => process.exit(code)),
  (error: unknown) => process.exit(failure('relay', causeOf(error)).code),
);

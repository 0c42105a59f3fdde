import { loadConfig } from '../core/config';
import { Engine, type Scope } from '../core/engine';
import { historyOnThread } from '../core/history/thread';
import type { Snapshot } from '../core/model/snapshot';
import type { Host } from './host';
import { reportProblems } from './problems';

export function createEngine({ roots, env, home, assets }: Host, scope: Scope): Engine {
  return new Engine({ roots, env, home, scope, history: historyOnThread(assets, home, roots) });
}

/** Reads once, and says what could not be read. A broken config is a failure, since costs would be wrong. */
export async function readSessions(host: Host, scope: Scope): Promise<Snapshot['sessions']> {
  loadConfig(host.home);
  const { sessions, roots, warnings } = await createEngine(host, scope).readWithHistory();
  reportProblems(host.terminal, roots, warnings);
  return sessions;
}

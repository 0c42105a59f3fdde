import { Engine } from '../core/engine';
import { historyOnThread } from '../core/history/thread';
import type { Scope } from '../core/live/scope';
import type { Host } from './host';
import { reportProblems } from './problems';

export function createEngine({ roots, env, home, assets }: Host, scope: Scope): Engine {
  return new Engine({ roots, env, home, scope, history: historyOnThread(assets, home, roots) });
}

/** Reads once, and says what could not be read. A broken config is a failure, since costs would be wrong. */
export async function readEngine(host: Host, scope: Scope): Promise<Engine> {
  const engine = createEngine(host, scope);
  if (engine.configProblem) throw new Error(engine.configProblem);
  const { roots, warnings } = await engine.readWithHistory();
  reportProblems(host.terminal, roots, warnings);
  return engine;
}

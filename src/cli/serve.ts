import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Engine } from '../core/engine';
import type { Snapshot } from '../core/model/snapshot';
import type { Root } from '../core/roots';
import { createEngine } from './engine';
import type { Host } from './host';
import { problemsOf } from './problems';
import { WebServer } from './webServer';

interface ServeOptions {
  port?: number;
  demo?: boolean;
  demoIfEmpty?: boolean;
}

export async function serve(host: Host, options: ServeOptions): Promise<void> {
  const { env, terminal } = host;
  const real = options.demo ? null : createEngine(host, 'open').peek();
  for (const problem of problemsOf(real?.roots ?? [])) terminal.warn(problem);
  const demo = real === null || (options.demoIfEmpty === true && isEmpty(real));

  const server = new WebServer(host.assets, demo);
  const url = await server.listen(options.port ?? 0);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
  // Invented sessions stay out of the usage history.
  const engine = demo
    ? new Engine({ ...(await playDemo(host.roots)), env, scope: 'today' })
    : createEngine(host, 'today');
  server.follow(engine);

  if (demo) terminal.warn(`${options.demo ? '' : 'no sessions found, so '}playing a demo with invented sessions`);
  terminal.print(url);
}

function isEmpty({ sessions, roots }: Snapshot): boolean {
  return sessions.length === 0 && roots.every((root) => root.sessions === 0 && root.problems.length === 0);
}

/** The demo lives in a temporary folder, never in an agent's own. */
async function playDemo(roots: readonly Root[]): Promise<{ roots: Root[]; home: string }> {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-demo-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const providers = [...new Set(roots.map(({ provider }) => provider))].filter((provider) => 'playDemo' in provider);
  const demoRoots = providers.map((provider) => ({ provider, path: join(folder, provider.id), named: true }));
  for (const { provider, path } of demoRoots) await provider.playDemo?.(path, process.pid, folder);
  return { roots: demoRoots, home: folder };
}

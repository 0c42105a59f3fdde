import { join } from 'node:path';
import { expandHome, realPath } from './io/paths';
import type { Environment, Profile, Provider } from './providers/provider';

export interface Root<Of = Provider> {
  provider: Of;
  path: string;
  /** False for the agent's default folder. */
  named: boolean;
}

/** Each agent's folders, and any extra ones by provider id. Two spellings of one folder count once. */
export function findRoots<Of extends Profile>(
  providers: readonly Of[],
  env: Environment,
  home: string,
  extra: Readonly<Record<string, readonly string[]>> = {},
): Root<Of>[] {
  const resolve = (path: string) => realPath(expandHome(path, home));
  return providers.flatMap((provider) => {
    const listed = foldersIn(env[provider.rootVariable]);
    const named = [...listed, ...(extra[provider.id] ?? [])].map(resolve);
    const usual = listed.length > 0 ? [] : [resolve(join(home, provider.homeFolder))];
    return [...new Set([...usual, ...named])].map((path) => ({ provider, path, named: named.includes(path) }));
  });
}

/** Leaves out an agent that has never run here, unless that is true of them all. */
export function inUse<Found extends { agent: string; named: boolean; exists: boolean }>(
  roots: readonly Found[],
): readonly Found[] {
  const agents = new Set(roots.filter(({ named, exists }) => named || exists).map(({ agent }) => agent));
  return agents.size === 0 ? roots : roots.filter(({ agent }) => agents.has(agent));
}

/** What to change in the environment for the agent to use `root`, or else the first of its folders. Null unsets. */
export function variablesFor(
  { rootVariable, homeFolder }: Profile,
  root: string | null,
  { env, home }: { env: Environment; home: string },
): Record<string, string | null> {
  const listed = foldersIn(env[rootVariable]);
  const isRoot = (path: string) => root === null || realPath(expandHome(path, home)) === root;
  const spelling = listed.find(isRoot);
  // Only Lookout takes a list of folders there.
  if (spelling) return listed.length > 1 ? { [rootVariable]: spelling } : {};
  // Told of its usual folder, an agent may look in there for what it otherwise keeps beside it, such as its login.
  if (isRoot(join(home, homeFolder))) return listed.length > 0 ? { [rootVariable]: null } : {};
  return { [rootVariable]: root };
}

/** A variable's value: folders separated by commas. */
export function foldersIn(list: string | undefined): string[] {
  return (list ?? '').split(',').flatMap((path) => path.trim() || []);
}

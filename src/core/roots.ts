import { join } from 'node:path';
import { expandHome, realPath } from './io/paths';
import type { Environment, Provider } from './providers/provider';

export interface Root {
  provider: Provider;
  path: string;
  /** False for the agent's default folder. */
  named: boolean;
}

/** Each agent's folders, and any extra ones by provider id. Two spellings of one folder count once. */
export function findRoots(
  providers: readonly Provider[],
  env: Environment,
  home: string,
  extra: Readonly<Record<string, readonly string[]>> = {},
): Root[] {
  const resolve = (path: string) => realPath(expandHome(path, home));
  return providers.flatMap((provider) => {
    const listed = foldersIn(env[provider.rootVariable]);
    const named = [...listed, ...(extra[provider.id] ?? [])].map(resolve);
    const usual = listed.length > 0 ? [] : [resolve(join(home, provider.homeFolder))];
    return [...new Set([...usual, ...named])].map((path) => ({ provider, path, named: named.includes(path) }));
  });
}

/** A variable's value: folders separated by commas. */
export function foldersIn(list: string | undefined): string[] {
  return (list ?? '').split(',').flatMap((path) => path.trim() || []);
}

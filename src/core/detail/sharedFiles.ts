import type { SharedFiles } from '../model/snapshot';

const MOST_NAMED = 5;

/** For each session that has edited a file which another has too: which files, and who else. Keyed as `edits` is. */
export function sharedFilesOf(edits: ReadonlyMap<string, ReadonlySet<string>>): Record<string, SharedFiles> {
  const editors = new Map<string, string[]>();
  for (const [key, paths] of edits) for (const path of paths) editors.set(path, [...(editors.get(path) ?? []), key]);
  const shared: Record<string, SharedFiles> = {};
  for (const [path, keys] of editors) {
    for (const key of keys.length > 1 ? keys : []) {
      const { count, paths, others } = shared[key] ?? { count: 0, paths: [], others: [] };
      shared[key] = {
        count: count + 1,
        paths: [...paths, path].slice(0, MOST_NAMED),
        others: [...new Set([...others, ...keys])].filter((other) => other !== key),
      };
    }
  }
  return shared;
}

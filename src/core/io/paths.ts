import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/** Empty for a folder that is missing or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** One spelling for a path, as agents record it. It stays the same after the last parts are deleted. */
export function realPath(path: string): string {
  try {
    const real = realpathSync.native(path);
    // On Windows that also replaces a mapped drive with its network path, which no agent does.
    return usualSpelling(sep === '/' || isWithin(parse(real).root, path) ? real : realpathSync(path));
  } catch {
    const whole = resolve(path);
    return dirname(whole) === whole ? whole : join(realPath(dirname(whole)), basename(whole));
  }
}

/** VS Code writes a drive's letter in lower case and shells in upper, and an agent records whichever it was given. */
export function usualSpelling(path: string): string {
  return path.replace(/^(?:\\\\\?\\)?([a-z]):(?=\\)/i, (_, drive: string) => `${drive.toUpperCase()}:`);
}

export function expandHome(path: string, home: string): string {
  return /^~($|[\\/])/.test(path) ? join(home, path.slice(1)) : path;
}

export function isWithin(folder: string, path: string): boolean {
  // On macOS a folder's accents may be stored apart from their letters, and Claude Code records them joined.
  const way = relative(folder.normalize(), path.normalize());
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function isSamePath(a: string, b: string): boolean {
  return isWithin(a, b) && isWithin(b, a);
}

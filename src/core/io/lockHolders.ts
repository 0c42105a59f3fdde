import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { SECOND } from '../../format';
import { realPath } from './paths';

/**
 * The process that holds each of these lock files, for those that are held. Null where the system cannot say. It never
 * tries a lock, not even for a moment: the rightful owner may try only once.
 */
export function lockHolders(paths: readonly string[], platform = process.platform): Map<string, number> | null {
  if (platform === 'win32') return null;
  try {
    return platform === 'linux' ? inLockTable(paths) : byOpenFiles(paths);
  } catch {
    return null;
  }
}

function inLockTable(paths: readonly string[]): Map<string, number> {
  const locks = [...readFileSync('/proc/locks', 'latin1').matchAll(/^\d+: FLOCK +\w+ +WRITE (\d+) \w+:\w+:(\d+) /gm)];
  return new Map(
    paths.flatMap((path) => {
      const inode = String(statSync(path, { bigint: true, throwIfNoEntry: false })?.ino);
      // On btrfs and overlays the table names another device than stat does, so the process's own files settle it.
      const pid = locks.find((lock) => lock[2] === inode && mayHaveOpen(Number(lock[1]), path))?.[1];
      return pid ? [[path, Number(pid)] as const] : [];
    }),
  );
}

function mayHaveOpen(pid: number, path: string): boolean {
  const [folder, real] = [`/proc/${pid}/fd`, realPath(path)];
  const isIt = (name: string) => {
    try {
      return readlinkSync(`${folder}/${name}`) === real;
    } catch {
      return false;
    }
  };
  try {
    return readdirSync(folder).some(isIt);
  } catch {
    // Another user's process.
    return true;
  }
}

/** A lock file is open only in its holder. */
function byOpenFiles(paths: readonly string[]): Map<string, number> | null {
  const byRealPath = new Map(paths.map((path) => [realPath(path), path]));
  const { stdout, error } = spawnSync('lsof', ['-w', '-n', '-P', '-Fpn', '--', ...byRealPath.keys()], {
    encoding: 'utf8',
    timeout: 5 * SECOND,
    env: { PATH: '/usr/sbin:/usr/bin:/usr/local/sbin', LC_ALL: 'en_US.UTF-8' },
  });
  if (error) return null;
  const holders = new Map<string, number>();
  let pid = 0;
  for (const line of stdout.split('\n')) {
    if (line.startsWith('p')) pid = Number(line.slice(1));
    // Some builds escape a folder's unusual letters, so the file's own name decides.
    const name = line.startsWith('n') && line.slice(line.lastIndexOf('/'));
    for (const [real, path] of byRealPath) if (name && real.endsWith(name)) holders.set(path, pid);
  }
  return holders;
}

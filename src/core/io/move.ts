import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, type Stats } from 'node:fs';
import { copyFile, link, lutimes, mkdir, open, readlink, rename, rm, rmdir, symlink, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf } from './errors';
import { makeFolder } from './makeFolder';
import { realPath } from './paths';

/** What a copy is called until it is whole. A kill can leave one behind, and the next move takes its place. */
export const UNFINISHED = '.lookout-part';

export interface Entry {
  path: string;
  stats: Stats;
}

type Step = Entry & { to: string };

/** A file, or a folder and then all that is in it. A link is an entry of its own, and is never followed. */
export function entriesUnder(path: string): Entry[] {
  const stats = entryAt(path);
  if (!stats) return [];
  const inside = stats.isDirectory() ? readdirSync(path).flatMap((name) => entriesUnder(join(path, name))) : [];
  return [{ path, stats }, ...inside];
}

export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/**
 * Moves files and folders, also across devices, and overwrites nothing. All of it arrives, in order, before any of it
 * is removed, in reverse. So one side is whole at every moment, and the same move finishes one that was cut short.
 * `renew` dates what is moved to now.
 */
export async function moveAll(moves: readonly { from: string; to: string }[], renew = false): Promise<void> {
  const steps = moves.flatMap(({ from, to }) =>
    entriesUnder(from).map((entry) => ({ ...entry, to: to + entry.path.slice(from.length) })),
  );
  const toPlace: Step[] = [];
  for (const step of steps) if (!(await hasArrived(step))) toPlace.push(step);
  if (renew) for (const { path } of steps) await lutimes(path, new Date(), new Date());

  const placed: Step[] = [];
  try {
    for (const step of toPlace) {
      await place(step);
      placed.push(step);
    }
    const grown = steps.find(({ path, stats }) => stats.isFile() && entryAt(path)?.size !== stats.size);
    if (grown) throw new Error(`something is writing to ${grown.path}`);
  } catch (error) {
    for (const { to, stats } of placed.reverse()) await remove(to, stats).catch(() => undefined);
    throw error;
  }
  for (const { path, stats } of steps.reverse()) await remove(path, stats);
}

async function hasArrived({ path, to, stats }: Step): Promise<boolean> {
  const there = entryAt(to);
  if (!there) return false;
  if (realPath(dirname(path)) === realPath(dirname(to))) throw new Error(`${path} and ${to} are one and the same`);
  if ((await contentOf(path, stats)) === (await contentOf(to, there))) return true;
  throw new Error(`${to} already exists, and differs from ${path}. Remove the one that you do not want`);
}

async function contentOf(path: string, stats: Stats): Promise<string> {
  if (stats.isSymbolicLink()) return `a link to ${await readlink(path)}`;
  if (!stats.isFile()) return stats.isDirectory() ? 'a folder' : `the special file ${stats.ino}`;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

async function place({ path, to, stats }: Step): Promise<void> {
  makeFolder(dirname(to));
  if (stats.isDirectory()) return mkdir(to, { mode: stats.mode | 0o700, recursive: false });
  if (stats.isSymbolicLink()) return symlink(await readlink(path), to);
  if (await linkIfAble(path, to)) return;
  if (!stats.isFile()) throw new Error(`${path} is not a file`);
  const copy = to + UNFINISHED;
  try {
    await rm(copy, { force: true });
    await copyFile(path, copy);
    const { atime, mtime } = lstatSync(path);
    await utimes(copy, atime, mtime);
    // Windows flushes only what is open for writing, and a read-only file cannot be.
    const file = await open(copy, stats.mode & 0o200 ? 'r+' : 'r');
    await file.sync().finally(() => file.close());
    if (await linkIfAble(copy, to)) return;
    if (entryAt(to)) throw new Error(`${to} already exists`);
    await rename(copy, to);
  } finally {
    await rm(copy, { force: true });
  }
}

/** Unlike a rename, a link never replaces a file. False across devices, and where the file system has no links. */
async function linkIfAble(path: string, to: string): Promise<boolean> {
  try {
    await link(path, to);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw new Error(`${to} already exists`, { cause: error });
    return false;
  }
}

function remove(path: string, stats: Stats): Promise<void> {
  return stats.isDirectory() ? rmdir(path) : rm(path, { force: true });
}

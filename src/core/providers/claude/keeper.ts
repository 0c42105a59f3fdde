import { readdirSync } from 'node:fs';
import { open, rm, rmdir } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { makeFolder } from '../../io/makeFolder';
import { entryAt, moveAll, UNFINISHED } from '../../io/move';
import { isFolder, realPath } from '../../io/paths';
import { writeWhole } from '../../io/writeWhole';
import type { Keeper, KeptSession } from '../keeper';
import { ARCHIVE, place, SHELVES } from './layout';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** Folders in which Claude Code names entries after a session: its checkpoints, tasks, pasted images and logs. */
const SIDE_FOLDERS = ['file-history', 'tasks', 'todos', 'session-env', 'image-cache', 'debug'];
const NEWLINE = 0x0a;

export const keeper = {
  /** Writes what `/rename` writes. Without `agent-name`, a resumed session would announce its old name. */
  async rename(session, title) {
    const lines = [
      { type: 'custom-title', customTitle: title, sessionId: session.id },
      { type: 'agent-name', agentName: title, sessionId: session.id },
    ];
    const note = JSON.stringify({ customTitle: title, by: 'user', at: new Date() });
    for (const path of entriesOf(session, SHELVES).filter((one) => basename(one) === `${session.id}.jsonl`)) {
      // A full disk refuses a new file sooner than a few more bytes, and should do so before the name has changed.
      if (ownsFolder(session.id)) {
        makeFolder(join(dirname(path), session.id));
        writeWhole(join(dirname(path), session.id, 'custom-title.json'), note, { mode: 0o600 });
      }
      await appendLines(path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    }
  },

  archive: (session) => move(session, SHELVES, ARCHIVE),
  unarchive: (session) => move(session, ARCHIVE, SHELVES),

  /** The transcript goes last, so that a session which is half deleted can still be found and finished. */
  async delete(session) {
    const paths = belongingsOf(session);
    for (const path of paths) await rm(path, { recursive: true, force: true });
    await tidyArchive(session.root, paths);
  },

  belongings: (session) => Promise.resolve(belongingsOf(session).reverse()),
} satisfies Required<Keeper>;

/** Claude Code's clean-up goes by a file's time, and would delete an old session as soon as it was back. */
async function move(session: KeptSession, from: string, to: string): Promise<void> {
  const { root } = session;
  const paths = entriesOf(session, from).filter((path) => !path.endsWith(UNFINISHED));
  const moves = paths.map((path) => ({ from: path, to: join(root, to, relative(join(root, from), path)) }));
  await moveAll(moves, to === SHELVES);
  await tidyArchive(root, paths);
}

function belongingsOf(session: KeptSession): string[] {
  const { id, root } = session;
  // Any other id could be the name of a task list that several sessions share.
  const side = (UUID.test(id) ? SIDE_FOLDERS : []).flatMap((folder) =>
    namesIn(join(root, folder))
      .filter((name) => name.startsWith(id))
      .map((name) => join(root, folder, name)),
  );
  return [...side, ...entriesOf(session, ARCHIVE), ...entriesOf(session, SHELVES)];
}

/** What is the session's on each shelf, the transcript last. A shelf that is a link to another counts once. */
function entriesOf({ id, root, files }: KeptSession, top: string): string[] {
  const shelves = namesIn(join(root, top)).map((name) => join(root, top, name));
  const isLink = (shelf: string) => Number(entryAt(shelf)?.isSymbolicLink());
  const distinct = new Map(shelves.sort((a, b) => isLink(b) - isLink(a)).map((shelf) => [realPath(shelf), shelf]));
  // Version 2.0 kept a sub-agent's transcript beside the session's.
  const beside = files.filter(({ path, thread }) => thread !== null && relative(root, path).split(sep).length === 3);
  const own = [...distinct.values()].flatMap((shelf) => [
    ...beside.map(({ path }) => path).filter((path) => dirname(path) === shelf),
    ...(ownsFolder(id) ? [join(shelf, id)] : []),
    ...(isName(id) ? [join(shelf, `${id}.jsonl${UNFINISHED}`), join(shelf, `${id}.jsonl`)] : []),
  ]);
  return own.filter((path) => entryAt(path));
}

/** An id can come from a line of a file, and so be anything. */
function isName(id: string): boolean {
  return /^[^/\\]+$/.test(id) && !/^[. ]+$/.test(id);
}

function ownsFolder(id: string): boolean {
  return isName(id) && place([SHELVES, '', id.toLowerCase()], true)?.kind === 'session-folder';
}

function namesIn(folder: string): string[] {
  return isFolder(folder) ? readdirSync(folder) : [];
}

async function tidyArchive(root: string, paths: readonly string[]): Promise<void> {
  const shelves = paths.map((path) => dirname(path)).filter((shelf) => dirname(shelf) === join(root, ARCHIVE));
  // Only an empty one goes.
  for (const shelf of new Set(shelves)) await rmdir(shelf).catch(() => undefined);
}

/** All of the lines or none. A crash can have left the last line unended. */
async function appendLines(path: string, lines: string): Promise<void> {
  const file = await open(path, 'a+');
  try {
    const { size } = await file.stat();
    const { buffer } = await file.read(Buffer.from([NEWLINE]), 0, 1, Math.max(0, size - 1));
    await file.appendFile(buffer[0] === NEWLINE ? lines : `\n${lines}`).catch(async (error: unknown) => {
      await file.truncate(size);
      throw error;
    });
  } finally {
    await file.close();
  }
}

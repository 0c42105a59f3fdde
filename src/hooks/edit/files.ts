import {
  accessSync,
  constants,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { causeOf } from '../../core/io/errors';
import { encodingOf } from '../../core/io/loadJson';
import { realPath } from '../../core/io/paths';
import { FORMAT } from '../../core/io/stored';

const LARGEST_MIB = 8;

export type Encoding = 'utf8' | 'utf16le';

/** Runs `work`, and puts what was being done before the cause of any failure. */
export function attempt<Result>(doing: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Error(`could not ${doing}: ${causeOf(error)}`, { cause: error });
  }
}

/** The file that a path leads to, also through a link to one that does not exist yet. */
export function targetOf(path: string): string {
  const real = realPath(path);
  const dangles = !statSync(real, { throwIfNoEntry: false }) && lstatSync(real, { throwIfNoEntry: false });
  return dangles ? targetOf(resolve(dirname(real), readlinkSync(real))) : real;
}

/** The text keeps its byte order mark, and always encodes back to the same bytes. Null if there is no file. */
export function readText(path: string): { text: string | null; encoding: Encoding } {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return { text: null, encoding: 'utf8' };
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > LARGEST_MIB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_MIB} MiB`);
  const bytes = readFileSync(path);
  const encoding = encodingOf(bytes);
  const text = bytes.toString(encoding);
  if (!Buffer.from(text, encoding).equals(bytes)) throw new Error('it is not UTF-8 text');
  return { text, encoding };
}

/** A rename would replace a read-only file without complaint, and the superuser may write to anything. */
export function checkWritable(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  if (!(stats.mode & 0o222)) throw new Error('it is read-only');
  accessSync(path, constants.W_OK);
}

/** Replaces a file whole or not at all. `lastCheck` runs just before the rename, and stops it by throwing. */
export function writeWhole(path: string, bytes: Buffer, options: { mode?: number; lastCheck?: () => void } = {}): void {
  // write-file-atomic takes a full disk's short write for success, so the bytes go in through a call that does not.
  writeFileAtomic.sync(path, '', {
    mode: options.mode,
    fsync: false,
    tmpfileCreated(temporary) {
      writeFileSync(temporary, bytes, { flush: true });
      options.lastCheck?.();
    },
  });
}

export function makePrivateFolder(path: string): void {
  attempt(`create ${path}`, () => mkdirSync(path, { recursive: true, mode: 0o700 }));
}

/** Writes a file of Lookout's own, for the user's eyes only. */
export function writePrivate(path: string, content: string, encoding: Encoding = 'utf8'): void {
  makePrivateFolder(dirname(path));
  attempt(`write ${path}`, () => writeWhole(path, Buffer.from(content, encoding), { mode: 0o600 }));
}

export function store(path: string, fields: object): void {
  writePrivate(path, `${JSON.stringify({ format: FORMAT, ...fields }, null, 2)}\n`);
}

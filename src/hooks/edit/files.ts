import { accessSync, constants, lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { causeOf } from '../../core/io/errors';
import { encodingOf } from '../../core/io/loadJson';
import { makeFolder } from '../../core/io/makeFolder';
import { realPath } from '../../core/io/paths';
import { storedText } from '../../core/io/stored';
import { writeWhole } from '../../core/io/writeWhole';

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

/** Writes a file of Lookout's own, for the user's eyes only. */
export function writePrivate(path: string, content: string, encoding: Encoding = 'utf8'): void {
  attempt(`create ${dirname(path)}`, () => makeFolder(dirname(path)));
  attempt(`write ${path}`, () => writeWhole(path, Buffer.from(content, encoding), { mode: 0o600 }));
}

export function store(path: string, fields: object): void {
  writePrivate(path, storedText(fields));
}

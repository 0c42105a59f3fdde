import { readFileSync, statSync } from 'node:fs';
import { isObject, parseJson, type JsonObject } from '../model/json';
import { causeOf, codeOf, isMissing } from './errors';

const LARGEST_MIB = 8;

export type Loaded =
  | { kind: 'missing' }
  | { kind: 'broken'; why: string }
  | { kind: 'ok'; text: string; value: JsonObject; modifiedAt: number };

/** Windows PowerShell saves UTF-16, and agents read it. */
export function encodingOf(bytes: Buffer): 'utf8' | 'utf16le' {
  return bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8';
}

/** A crash can leave zero bytes after a file's content. A file with nothing else has lost it, and must not pass for empty. */
export function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\0') end -= 1;
  return text.slice(0, end) || text;
}

/** Reads a small file that holds one JSON object. Missing and broken are different answers. */
export function loadJson(path: string, parse = (text: string) => parseJson(withoutPadding(text))): Loaded {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { kind: 'missing' };
    if (!stats.isFile()) return { kind: 'broken', why: 'it is not a file' };
    if (stats.size > LARGEST_MIB * 2 ** 20) return { kind: 'broken', why: `it is larger than ${LARGEST_MIB} MiB` };
    const bytes = readFileSync(path);
    const text = bytes.toString(encodingOf(bytes)).replace(/^\ufeff/, '');
    const value = parse(text);
    return isObject(value)
      ? { kind: 'ok', text, value, modifiedAt: stats.mtimeMs }
      : { kind: 'broken', why: 'it is not a JSON object' };
  } catch (error) {
    return isMissing(error) || codeOf(error) === 'ENOTDIR'
      ? { kind: 'missing' }
      : { kind: 'broken', why: causeOf(error) };
  }
}

import { createHash } from 'node:crypto';
import type { JsonObject } from '../model/json';
import { loadJson } from './loadJson';

/** The version of Lookout's own small JSON files. */
export const FORMAT = 1;

/** Reads one of them. Null if it is missing; a damaged or newer file is refused, and so never overwritten. */
export function loadStored<Stored>(path: string, read: (fields: JsonObject) => Stored | null): Stored | null {
  const loaded = loadJson(path);
  if (loaded.kind === 'missing') return null;
  const fields = loaded.kind === 'ok' ? loaded.value : {};
  if (Number(fields.format) > FORMAT) throw new Error(`${path} was written by a newer Lookout`);
  const stored = fields.format === FORMAT ? read(fields) : null;
  if (stored === null) throw new Error(`${path} is damaged; delete it to go on`);
  return stored;
}

export function storedText(fields: object): string {
  return `${JSON.stringify({ format: FORMAT, ...fields }, null, 2)}\n`;
}

/** A file's name for any text, such as a path. */
export function hashedName(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

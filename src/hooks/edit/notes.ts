import { join } from 'node:path';
import { hashedName, loadStored } from '../../core/io/stored';
import { isObject } from '../../core/model/json';
import { store } from './files';
import type { Notes } from './jsonDocument';

const isTextOrNull = (value: unknown): value is string | null => value === null || typeof value === 'string';

/** Notes as they are stored; null for anything else. */
export function asNotes(value: unknown): Notes | null {
  if (!isObject(value) || !Object.values(value).every(isTextOrNull)) return null;
  return new Map(Object.entries(value as Record<string, string | null>));
}

function notesPath(home: string, file: string): string {
  return join(home, 'setup', `${hashedName(file)}.json`);
}

export function loadNotes(home: string, file: string): Notes {
  return loadStored(notesPath(home, file), ({ notes }) => asNotes(notes)) ?? new Map<string, string | null>();
}

export function saveNotes(home: string, file: string, notes: Notes): void {
  store(notesPath(home, file), { file, notes: Object.fromEntries(notes) });
}

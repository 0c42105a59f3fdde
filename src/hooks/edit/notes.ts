import { join } from 'node:path';
import { hashedName, loadStored } from '../../core/io/stored';
import { asObject, asText, isObject } from '../../core/model/json';
import { readText, store } from './files';
import type { Notes } from './jsonDocument';

/** A file and its notes cannot be replaced in one step. Until the file is, this says what held before. */
interface Pending {
  /** The change's backup. */
  id: string;
  before: string | null;
  notesBefore: Notes;
}

interface Standing {
  notes: Notes;
  /** A change that has a backup, but was cut off before it reached the file. */
  unmadeId: string | null;
}

const isTextOrNull = (value: unknown): value is string | null => value === null || typeof value === 'string';
const hashOf = (text: string | null) => (text === null ? null : hashedName(text));

/** Notes as they are stored; null for anything else. */
export function asNotes(value: unknown): Notes | null {
  if (!isObject(value) || !Object.values(value).every(isTextOrNull)) return null;
  return new Map(Object.entries(value as Record<string, string | null>));
}

function notesPath(home: string, file: string): string {
  return join(home, 'setup', `${hashedName(file)}.json`);
}

/** The notes that go with the file as it is. */
export function loadNotes(home: string, file: string): Standing {
  const standing = loadStored(notesPath(home, file), (stored) => {
    const pending = asObject(stored.pending);
    const isUnmade = 'id' in pending && pending.hash === hashOf(readText(file).text);
    const notes = asNotes(isUnmade ? pending.notes : stored.notes);
    return notes && { notes, unmadeId: isUnmade ? asText(pending.id) : null };
  });
  return standing ?? { notes: new Map(), unmadeId: null };
}

export function saveNotes(home: string, file: string, notes: Notes, change?: Pending): void {
  const pending = change && {
    id: change.id,
    hash: hashOf(change.before),
    notes: Object.fromEntries(change.notesBefore),
  };
  store(notesPath(home, file), { file, notes: Object.fromEntries(notes), pending });
}

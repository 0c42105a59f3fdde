import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Change } from './backups';
import { attempt, checkWritable, readText, targetOf } from './files';
import { JsonDocument } from './jsonDocument';
import { loadNotes } from './notes';

/** The note that a file's folder did not exist either. */
export const NEW_FOLDER = 'new-folder';

export interface Script {
  path: string;
  text: string;
}

/** A change that is worked out to the byte, and not yet made. */
export interface Plan extends Change {
  /** Lookout's own folder. */
  home: string;
  /** The file as the agent names it, which may be a link to `file`. */
  path: string;
  /** What the new settings run. They are written first. */
  scripts: readonly Script[];
  /** What the user still has to do once it is applied. */
  afterwards?: string;
}

export interface Edit {
  home: string;
  path: string;
  title: string;
  scripts?: readonly Script[];
}

/** Reads and writes nothing else: `edit` works on a copy in memory. Throws if the file cannot safely be changed. */
export function planEdit({ home, path, title, scripts = [] }: Edit, edit: (document: JsonDocument) => void): Plan {
  return attempt(`change ${path}`, () => {
    const file = targetOf(path);
    const { text: before, encoding } = readText(file);
    const notesBefore = loadNotes(home, file).notes;
    const document = new JsonDocument(before, new Map(notesBefore));
    edit(document);
    const { text: after, notes: notesAfter } = document;
    if (after !== before) checkWritable(file);
    if (before === null && after !== null) {
      if (existsSync(dirname(file))) notesAfter.delete(NEW_FOLDER);
      else notesAfter.set(NEW_FOLDER, null);
    }
    return { home, path, title, scripts, file, encoding, before, after, notesBefore, notesAfter, undoes: null };
  });
}

export function isInstalled({ path, text }: Script): boolean {
  return attempt(`read ${path}`, () => readText(path).text) === text;
}

/** True when applying the plan would write nothing at all. */
export function changesNothing(plan: Plan): boolean {
  const { before, after, notesBefore, notesAfter, scripts, undoes } = plan;
  return !undoes && before === after && isDeepStrictEqual(notesBefore, notesAfter) && scripts.every(isInstalled);
}

/** The change as a unified diff; empty if the file stays as it is. */
export function previewOf({ file, before, after }: Plan): string {
  if (before === after) return '';
  const name = (text: string | null) => (text === null ? '/dev/null' : file);
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(name(before), name(after), before ?? '', after ?? '', undefined, undefined, options);
}

import type { JSONPath } from 'jsonc-parser';
import { isDeepStrictEqual } from 'node:util';
import { asObject, isObject } from '../../core/model/json';
import { Backups, type Change } from './backups';
import { JsonDocument, type Notes } from './jsonDocument';
import { planEdit, type Plan } from './plan';

/**
 * Plans to take back one change, by default the latest that is still in force. A file that has not changed since gets
 * its old bytes back. In one that has, only the values that the change touched are put back.
 */
export function planUndo(home: string, id?: string): Plan {
  const found = new Backups(home).undoable(id);
  if (!found) throw new Error(id ? `change ${id} is already undone, or is too old` : 'there is no change to undo');
  const { change } = found;
  const plan = planEdit({ home, path: change.file, title: `Undo: ${change.title}` }, (document) => {
    if (document.text === change.after) document.load(change.before);
    else revert(document, [], valueOf(change.before), valueOf(change.after));
    revertNotes(document.notes, change);
  });
  return { ...plan, undoes: found.id, encoding: plan.before === null ? change.encoding : plan.encoding };
}

function valueOf(text: string | null): unknown {
  return new JsonDocument(text).get([]) ?? {};
}

function revert(document: JsonDocument, path: JSONPath, before: unknown, after: unknown): void {
  const now = document.get(path);
  if (isDeepStrictEqual(before, after) || isDeepStrictEqual(before, now)) return;
  const isBranch = (value: unknown) => value === undefined || isObject(value);
  // Part of a typed entry, such as a status line, is not valid settings, so it comes or goes whole.
  const isOneEntry = !(before && after) && 'type' in asObject(before ?? after);
  if (!isOneEntry && [before, after, now].every(isBranch)) {
    const [old, changed] = [asObject(before), asObject(after)];
    for (const key of Object.keys({ ...old, ...changed })) revert(document, [...path, key], old[key], changed[key]);
  } else if (!isDeepStrictEqual(after, now)) throw new Error(`"${path.join('.')}" has been edited since`);
  else if (before === undefined) document.remove(path);
  else document.set(path, before);
}

function revertNotes(notes: Notes, { notesBefore, notesAfter }: Change): void {
  for (const key of notesAfter.keys()) if (!notesBefore.has(key)) notes.delete(key);
  for (const [key, value] of notesBefore) if (notesAfter.get(key) !== value) notes.set(key, value);
}

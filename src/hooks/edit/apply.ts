import { mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { whileLocked } from '../../core/io/lock';
import { writeWhole } from '../../core/io/writeWhole';
import { Backups } from './backups';
import { attempt, checkWritable, readText, targetOf, writePrivate } from './files';
import { loadNotes, saveNotes } from './notes';
import { changesNothing, isInstalled, NEW_FOLDER, type Plan } from './plan';

const OVERTAKEN = 'something else changed it after the preview; try again';

export interface Applied {
  /** For `planUndo`. */
  id: string;
  /** A plain copy of the file as it was; null if there was none. */
  backup: string | null;
}

/** Makes exactly the planned change, or throws and leaves the file as it is. Null if there was nothing to do. */
export async function applyPlan(plan: Plan): Promise<Applied | null> {
  if (changesNothing(plan)) return null;
  return whileLocked(plan.home, 'setup', () => attempt(`change ${plan.path}`, () => commit(plan)));
}

/** The one step that counts is the file's replacement: a kill before it changes nothing, and one after it loses nothing. */
function commit(plan: Plan): Applied {
  const { home, file, before, after, notesBefore, notesAfter } = plan;
  checkUnchanged(plan);
  const { notes, unmadeId } = loadNotes(home, file);
  if (!isDeepStrictEqual(notes, notesBefore)) throw new Error(OVERTAKEN);
  for (const script of plan.scripts) if (!isInstalled(script)) writePrivate(script.path, script.text);
  const backups = new Backups(home);
  // If the kill came before the backup, a change to another file may have its id by now.
  if (unmadeId !== null && backups.load(unmadeId)?.file === file) backups.drop(unmadeId);
  const id = backups.nextId();
  saveNotes(home, file, notesAfter, after === before ? undefined : { id, before, notesBefore });
  try {
    backups.add(id, plan);
    if (after !== before) replaceFile(plan);
  } catch (error) {
    // Dropping the backup first makes room on a full disk.
    backups.drop(id);
    saveNotes(home, file, notesBefore);
    throw error;
  }
  backups.dropOldest();
  try {
    saveNotes(home, file, notesAfter);
  } catch {
    // The change is made, and the stored notes already say so for as long as the file differs from what it was.
  }
  return { id, backup: before === null ? null : backups.pathOf(id, 'before') };
}

function replaceFile(plan: Plan): void {
  const { file, after, encoding } = plan;
  const folder = dirname(file);
  checkWritable(file);
  if (after === null) {
    checkUnchanged(plan);
    rmSync(file);
    if (plan.notesBefore.has(NEW_FOLDER) && readdirSync(folder).length === 0) rmdirSync(folder);
  } else {
    mkdirSync(folder, { recursive: true });
    writeWhole(file, Buffer.from(after, encoding), { lastCheck: () => checkUnchanged(plan) });
  }
}

function checkUnchanged({ path, file, before }: Plan): void {
  if (targetOf(path) !== file || readText(file).text !== before) throw new Error(OVERTAKEN);
}

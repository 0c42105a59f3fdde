import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadStored } from '../../core/io/stored';
import { asText, type JsonObject } from '../../core/model/json';
import { attempt, readText, store, writePrivate, type Encoding } from './files';
import type { Notes } from './jsonDocument';
import { asNotes, loadNotes } from './notes';

const KEPT = 50;
const ENDINGS = { entry: '.json', before: '.before', after: '.after' };

/** One edit of one file. A null text is a file that does not exist. */
export interface Change {
  title: string;
  /** Symbolic links are resolved. */
  file: string;
  encoding: Encoding;
  before: string | null;
  after: string | null;
  notesBefore: Notes;
  notesAfter: Notes;
  /** The id of the change that this one takes back. */
  undoes: string | null;
}

/** The latest changes, each with a plain copy of the file before and after. Writers hold the lock. */
export class Backups {
  private readonly folder: string;

  constructor(private readonly home: string) {
    this.folder = join(home, 'backups');
  }

  /** Ids count up, so that no clock decides their order. */
  nextId(): string {
    return String(Number(this.ids().at(-1) ?? 0) + 1).padStart(6, '0');
  }

  add(id: string, change: Change): void {
    const { title, file, undoes, encoding, before, after } = change;
    const [notesBefore, notesAfter] = [change.notesBefore, change.notesAfter].map((notes) => Object.fromEntries(notes));
    const existed = { before: before !== null, after: after !== null };
    if (before !== null) writePrivate(this.pathOf(id, 'before'), before, encoding);
    if (after !== null) writePrivate(this.pathOf(id, 'after'), after, encoding);
    store(this.pathOf(id, 'entry'), { title, at: new Date(), file, undoes, existed, notesBefore, notesAfter });
  }

  load(id: string): Change | null {
    return loadStored(this.pathOf(id, 'entry'), (entry) => this.read(id, entry));
  }

  drop(id: string): void {
    for (const ending of Object.values(ENDINGS)) rmSync(join(this.folder, id + ending), { force: true });
  }

  dropOldest(): void {
    for (const id of this.ids().slice(0, -KEPT)) this.drop(id);
  }

  /** The change with this id, or else the latest, unless it is an undo or has been undone. */
  undoable(wanted?: string): { id: string; change: Change } | null {
    const undone = new Set<string>();
    for (const id of this.ids().reverse()) {
      const change = this.load(id);
      if (!change || loadNotes(this.home, change.file).unmadeId === id) continue;
      if (change.undoes) undone.add(change.undoes);
      else if (!undone.has(id) && (wanted ?? id) === id) return { id, change };
    }
    return null;
  }

  pathOf(id: string, part: keyof typeof ENDINGS): string {
    return join(this.folder, id + ENDINGS[part]);
  }

  private ids(): string[] {
    const names = existsSync(this.folder) ? attempt(`read ${this.folder}`, () => readdirSync(this.folder)) : [];
    return names.flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? []).sort();
  }

  private read(id: string, entry: JsonObject): Change | null {
    const [title, file] = [asText(entry.title), asText(entry.file)];
    const [notesBefore, notesAfter] = [asNotes(entry.notesBefore), asNotes(entry.notesAfter)];
    const [before, after] = [readText(this.pathOf(id, 'before')), readText(this.pathOf(id, 'after'))];
    // A lost copy must not pass for "there was no file", or an undo would delete the user's settings.
    const isWhole = isDeepStrictEqual(entry.existed, { before: before.text !== null, after: after.text !== null });
    if (!title || !file || !notesBefore || !notesAfter || !isWhole) return null;
    const { encoding } = before.text === null ? after : before;
    const undoes = asText(entry.undoes);
    return { title, file, encoding, before: before.text, after: after.text, notesBefore, notesAfter, undoes };
  }
}

import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { causeOf } from '../io/errors';
import { makeFolder } from '../io/makeFolder';
import { isFolder, realPath } from '../io/paths';
import { hashedName, loadStored, storedText } from '../io/stored';
import { asNumber, asText } from '../model/json';

interface Favourite {
  file: string;
  path: string;
  rank: number;
}

/**
 * The user's starred folders. Each is a file of its own, named after its real path, and each change writes only that
 * file. So two spellings are one favourite, and windows need no lock to keep each other's changes.
 */
export class Favourites {
  readonly folder: string;
  /** The files that the last listing passed over, and why. */
  warnings: string[] = [];

  constructor(home: string) {
    this.folder = join(home, 'favourites');
  }

  list(): string[] {
    return this.load().map(({ path }) => path);
  }

  async add(path: string): Promise<void> {
    const all = this.load();
    if (spellingsOf(path, all).length === 0) await this.store(path, (all.at(-1)?.rank ?? 0) + 1);
  }

  async remove(path: string): Promise<void> {
    for (const { file } of spellingsOf(path, this.load())) await rm(file, { force: true });
  }

  /** Gives it the place that another has now, which then moves a step towards where it came from. */
  async move(path: string, toPlaceOf: string): Promise<void> {
    const all = this.load();
    const [[moved], [target]] = [spellingsOf(path, all), spellingsOf(toPlaceOf, all)];
    if (!moved || !target || moved === target) return;
    const step = Math.sign(all.indexOf(target) - all.indexOf(moved));
    const beyond = all[all.indexOf(target) + step]?.rank ?? target.rank + 2 * step;
    const rank = (target.rank + beyond) / 2;
    if (rank !== target.rank && rank !== beyond) return this.store(moved.path, rank, moved.file);
    // There is no room between two that windows added at the same moment.
    const inOrder = all.filter((one) => one !== moved).toSpliced(all.indexOf(target), 0, moved);
    for (const [index, one] of inOrder.entries()) await this.store(one.path, index + 1, one.file);
  }

  /** For a folder that has moved. It keeps its place. */
  async replace(path: string, by: string): Promise<void> {
    const all = this.load();
    const [old] = spellingsOf(path, all);
    if (!old || realPath(by) === realPath(path)) return;
    if (spellingsOf(by, all).length === 0) await this.store(by, old.rank);
    await this.remove(path);
  }

  private load(): Favourite[] {
    this.warnings = [];
    const names = isFolder(this.folder) ? readdirSync(this.folder).filter((name) => name.endsWith('.json')) : [];
    const all = names.flatMap((name) => {
      try {
        return read(join(this.folder, name)) ?? [];
      } catch (error) {
        this.warnings.push(causeOf(error));
        return [];
      }
    });
    return all.sort((a, b) => a.rank - b.rank || (a.path < b.path ? -1 : 1));
  }

  private async store(path: string, rank: number, file = this.fileOf(path)): Promise<void> {
    // It throws for a file that must not be overwritten.
    read(file);
    const { writeWhole } = await import('../io/writeWhole');
    makeFolder(this.folder);
    writeWhole(file, storedText({ path: realPath(path), rank }), { mode: 0o600 });
  }

  private fileOf(path: string): string {
    return join(this.folder, `${hashedName(realPath(path))}.json`);
  }
}

function read(file: string): Favourite | null {
  return loadStored(file, (fields) => {
    const [path, rank] = [asText(fields.path), asNumber(fields.rank)];
    return path === null || rank === null ? null : { file, path, rank };
  });
}

/** There can be several once a folder has been replaced by a link to another. */
function spellingsOf(path: string, all: readonly Favourite[]): Favourite[] {
  const real = realPath(path);
  return all.filter((one) => realPath(one.path) === real);
}

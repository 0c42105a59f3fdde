import { statSync, watch, type FSWatcher } from 'node:fs';
import { basename, sep } from 'node:path';

/** Watchers are a scarce resource that the editor needs too. Folders past this many are polled. */
const MOST_WATCHERS = 512;

/** One `fs.watch` for each folder: a recursive watch costs one for every file. */
export class FolderWatchers {
  private readonly watchers = new Map<string, { watcher: FSWatcher; inode: number }>();

  /** `name` is null when anything in the folder may have changed. */
  constructor(private readonly onHint: (folder: string, name: string | null) => void) {}

  get size(): number {
    return this.watchers.size;
  }

  has(folder: string): boolean {
    return this.watchers.has(folder);
  }

  /** Watches these folders, the first ones first, and no others. Returns those that were not watched before. */
  keep(folders: readonly string[]): string[] {
    const wanted = new Set(folders.slice(0, MOST_WATCHERS));
    for (const folder of this.watchers.keys()) if (!wanted.has(folder)) this.drop(folder);
    return [...wanted].filter((folder) => !this.watchers.has(folder) && this.add(folder));
  }

  /** A watcher stays with its folder, and hears nothing when a folder further up is replaced or mounted over. */
  dropStrays(): void {
    for (const [folder, { inode }] of this.watchers) if (inodeOf(folder) !== inode) this.lose(folder);
  }

  dispose(): void {
    this.keep([]);
  }

  private add(folder: string): boolean {
    const [lose, inode] = [() => this.lose(folder), inodeOf(folder)];
    if (inode === null) return false;
    try {
      // An event that names the folder itself means that it was removed or moved, and the watcher is now deaf.
      // Windows gives the whole path, and repeats it without end until the watcher is closed.
      const isItself = (name: string | null) => name !== null && basename(name) === basename(folder);
      const watcher = watch(folder, (_, name) => (isItself(name) ? lose() : this.onHint(folder, name)));
      this.watchers.set(folder, { watcher: watcher.on('error', lose), inode });
      return true;
    } catch {
      return false;
    }
  }

  private lose(folder: string): void {
    for (const other of this.watchers.keys()) if (other === folder || other.startsWith(folder + sep)) this.drop(other);
    this.onHint(folder, null);
  }

  private drop(folder: string): void {
    this.watchers.get(folder)?.watcher.close();
    this.watchers.delete(folder);
  }
}

function inodeOf(folder: string): number | null {
  try {
    return statSync(folder, { throwIfNoEntry: false })?.ino ?? null;
  } catch {
    return null;
  }
}

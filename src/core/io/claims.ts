import { readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY } from '../../format';
import { codeOf } from './errors';
import { makeFolder } from './makeFolder';
import { hashedName } from './stored';

const KEPT_FOR = 30 * DAY;
const FOR_GOOD = '.kept';

/** Lets one of several windows do a thing once, also across restarts: the one that creates its empty file. */
export class Claims {
  private readonly folder: string;
  private tidied = false;

  constructor(home: string) {
    this.folder = join(home, 'told');
  }

  /** True for the first caller. Where nothing can be written, it is true for all: twice is better than never. */
  claim(what: string): Promise<boolean> {
    return this.create(this.pathOf(what));
  }

  /** The same, but it lasts until it is released. */
  claimForGood(what: string): Promise<boolean> {
    return this.create(this.pathOf(what) + FOR_GOOD);
  }

  async release(what: string): Promise<void> {
    await rm(this.pathOf(what) + FOR_GOOD, { force: true });
  }

  private pathOf(what: string): string {
    return join(this.folder, hashedName(what));
  }

  private async create(path: string): Promise<boolean> {
    try {
      makeFolder(this.folder);
      await writeFile(path, '', { flag: 'wx' });
      if (!this.tidied) await this.tidy();
      return true;
    } catch (error) {
      return codeOf(error) !== 'EEXIST';
    }
  }

  private async tidy(): Promise<void> {
    this.tidied = true;
    for (const path of (await readdir(this.folder)).map((name) => join(this.folder, name))) {
      if (!path.endsWith(FOR_GOOD) && (await stat(path)).mtimeMs < Date.now() - KEPT_FOR)
        await rm(path, { force: true });
    }
  }
}

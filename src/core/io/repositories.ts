import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isFolder, isWithin, namesIn, realPath, usualSpelling } from './paths';

/** Where worktrees are kept by convention: all that is left to go on once one has been removed. */
const WORKTREE_FOLDER = /[\\/](?:\.claude[\\/]worktrees|\.worktrees)[\\/].*$/;

export interface Checkout {
  /** The repository's root, which for a worktree is its parent's. A folder outside any repository is its own. */
  project: string;
  gitFolder: string | null;
}

/** Finds a folder's repository from the files that git leaves. Git itself is never run: it obeys the repository's config. */
export class Repositories {
  private readonly checkouts = new Map<string, Checkout>();

  projectOf(folder: string): string {
    return this.checkoutOf(folder).project;
  }

  branchOf(folder: string): string | null {
    const { gitFolder } = this.checkoutOf(folder);
    return gitFolder && (/^ref: refs\/heads\/(.+)/.exec(readPointer(join(gitFolder, 'HEAD')))?.[1] ?? null);
  }

  /** Those that git knows and those in the usual folders, if they are on the disk. */
  worktreesOf(project: string): string[] {
    const known = pathsIn(join(this.checkoutOf(project).gitFolder ?? project, 'worktrees')).flatMap((entry) => {
      const pointer = readPointer(join(entry, 'gitdir'));
      return pointer ? realPath(dirname(resolve(entry, pointer))) : [];
    });
    // A branch such as "fix/cart" leaves a folder above its worktree.
    const usual = [join(project, '.worktrees'), join(project, '.claude', 'worktrees')]
      .flatMap(pathsIn)
      .map(realPath)
      .filter((path) => !known.some((worktree) => isWithin(path, worktree)));
    return [...known, ...usual].filter((path) => path !== project && isFolder(path)).sort();
  }

  isWorktree(folder: string): boolean {
    return this.worktreesOf(this.projectOf(folder)).includes(folder);
  }

  forget(): void {
    this.checkouts.clear();
  }

  private checkoutOf(folder: string): Checkout {
    let checkout = this.checkouts.get(folder);
    if (!checkout) {
      const path = usualSpelling(folder);
      const found = isAbsolute(path) ? findCheckout(path) : null;
      checkout = found ?? { project: path.replace(WORKTREE_FOLDER, ''), gitFolder: null };
      this.checkouts.set(folder, checkout);
    }
    return checkout;
  }
}

function findCheckout(folder: string): Checkout | null {
  const dotGit = join(folder, '.git');
  if (isFolder(dotGit)) return { project: folder, gitFolder: dotGit };

  const pointer = /^gitdir: (.+)/.exec(readPointer(dotGit))?.[1];
  if (pointer) {
    const gitFolder = resolve(folder, pointer);
    const common = readPointer(join(gitFolder, 'commondir'));
    // A submodule has a pointer too, but no common folder: it is a project of its own.
    if (!common) return { project: folder.replace(WORKTREE_FOLDER, ''), gitFolder };
    const shared = resolve(gitFolder, common);
    return { project: basename(shared).startsWith('.') ? dirname(shared) : shared, gitFolder };
  }
  const parent = dirname(folder);
  return parent === folder ? null : findCheckout(parent);
}

function pathsIn(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}

function readPointer(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < 4096 ? readFileSync(path, 'utf8').trim() : '';
  } catch {
    return '';
  }
}

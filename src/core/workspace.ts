import { isSamePath, isWithin, realPath } from './io/paths';
import { Repositories } from './io/repositories';
import type { Session } from './model/session';

/** Tells which sessions belong to a set of open folders. */
export class Workspace {
  private readonly folders: { path: string; project: string }[];
  private readonly answers = new Map<string, boolean>();

  constructor(paths: readonly string[]) {
    const repositories = new Repositories();
    this.folders = paths.map(realPath).map((path) => ({ path, project: repositories.projectOf(path) }));
  }

  /** A session belongs if it runs inside one of the folders, or in any part or worktree of their repositories. */
  has({ cwd, project }: Session): boolean {
    if (cwd === null || project === null) return false;
    const place = `${cwd}\0${project}`;
    const answer =
      this.answers.get(place) ??
      this.folders.some((folder) => isWithin(folder.path, cwd) || isSamePath(folder.project, project));
    this.answers.set(place, answer);
    return answer;
  }
}

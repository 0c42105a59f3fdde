import type { FolderRow, Folders, FoldersQuestion } from '../../protocol/projects';
import { isFolder, isWithin, realPath } from '../io/paths';
import { Repositories } from '../io/repositories';
import { oneLine } from '../model/text';

/** Looks at the disk afresh. `active` are the projects that have sessions, the latest first. */
export function foldersFor(question: FoldersQuestion, active: readonly string[]): Omit<Folders, 'isComplete'> {
  const repositories = new Repositories();
  const real = (paths: readonly string[]) => [...new Set(paths.map(realPath))];
  const [starred, added] = [real(question.favourites), real(question.added)];
  const rowOf = (path: string, all = repositories.worktreesOf(repositories.projectOf(path))): FolderRow => {
    const [project, missing] = [repositories.projectOf(path), !isFolder(path)];
    return {
      path,
      project,
      apart: all.filter((worktree) => !isWithin(worktree, path)),
      missing,
      isFavourite: starred.includes(path),
      isAdded: added.includes(path),
      branch: missing ? null : oneLine(repositories.branchOf(path), 60),
      worktrees: path === project && !all.includes(path) ? all.map((worktree) => rowOf(worktree, all)) : [],
    };
  };

  const favourites = starred.map((path) => rowOf(path));
  const workspace = withoutNested(real(question.workspace).map((path) => rowOf(path)));
  const shown = new Set([...favourites, ...workspace].flatMap(pathsIn));
  const recent = real(question.recent).filter(isFolder);
  const seen = inTurns(
    real(active),
    recent.map((path) => (repositories.isWorktree(path) ? repositories.projectOf(path) : path)),
  );
  const gone = new Set(seen.filter((path) => !isFolder(path)));
  const inOrder = new Set([...added, ...seen.filter((path) => !gone.has(path)), ...gone]);
  const others = [...inOrder].filter((path) => !shown.has(path));
  return {
    type: 'folders',
    favourites,
    workspace,
    others: withoutNested(others.slice(0, question.most).map((path) => rowOf(path))),
    more: Math.max(0, others.length - question.most),
  };
}

function pathsIn({ path, worktrees }: FolderRow): string[] {
  return [path, ...worktrees.map((worktree) => worktree.path)];
}

function withoutNested(rows: FolderRow[]): FolderRow[] {
  const nested = new Set(rows.flatMap((row) => pathsIn(row).slice(1)));
  return rows.filter(({ path }) => !nested.has(path));
}

/** The editor does not say when a folder was last open, so the two lists take turns. */
function inTurns(first: readonly string[], second: readonly string[]): string[] {
  const turns = Array.from({ length: Math.max(first.length, second.length) }, (_, at) => [first[at], second[at]]);
  return turns.flat().flatMap((path) => path ?? []);
}

import type { Bounds, Row } from '../../protocol/projects';
import { isSamePath, isWithin } from '../io/paths';

/** A session whose worktree is gone falls to its repository. */
export function holds(folder: Bounds, { cwd, project }: Pick<Row, 'cwd' | 'project'>): boolean {
  if (cwd === null || project === null || folder.apart.some((worktree) => isWithin(worktree, cwd))) return false;
  if (isSamePath(folder.path, project) || isSamePath(folder.path, cwd)) return true;
  return isSamePath(folder.project, project) && isWithin(folder.path, cwd);
}

import type { RootReport } from '../model/snapshot';
import type { Source } from '../providers/provider';
import type { Root } from '../roots';
import type { Catalog } from '../io/catalog';
import type { FollowedFile } from './followedFile';

export function reportRoot(
  { provider, named }: Root,
  catalog: Catalog,
  source: Source,
  followed: FollowedFile[],
): RootReport {
  const files = followed.filter(
    ({ file, unreadable, skippedLines }) => (unreadable !== null || skippedLines.size > 0) && catalog.fileAt(file.path),
  );
  const rootProblem = catalog.problems().filter(({ path }) => path === catalog.root);
  const problems = [
    ...catalog.problems(),
    ...source.problems(),
    ...files.flatMap(({ file, unreadable }) => (unreadable ? { path: file.path, message: unreadable } : [])),
  ];
  return {
    agent: provider.id,
    agentName: provider.name,
    path: catalog.root,
    named,
    exists: catalog.exists,
    hasRegistry: catalog.foldersOfKind('registry').length > 0,
    sessions: catalog.sessionCount,
    // An unreadable root explains all else, and one path needs naming only once.
    problems: rootProblem.length > 0 ? rootProblem : [...new Map(problems.map((one) => [one.path, one])).values()],
    skippedLines: files.flatMap(({ file, skippedLines }) =>
      [...skippedLines].map(([reason, count]) => ({ path: file.path, reason, count })),
    ),
  };
}

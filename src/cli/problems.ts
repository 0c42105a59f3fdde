import { countSkippedLines, type RootReport } from '../core/model/snapshot';
import { counted } from '../format';
import type { Terminal } from './terminal';

type RootFindings = Omit<RootReport, 'hasRegistry'>;

/** What a user should know about folders that gave nothing. A default folder need not exist while another does. */
export function problemsOf(roots: readonly RootFindings[]): string[] {
  const noneExists = roots.every((root) => !root.exists);
  return roots.flatMap(({ agentName, path, named, exists, problems }) => [
    ...(!exists && (named || noneExists) ? [`no ${agentName} folder at ${path}`] : []),
    ...problems.map((problem) => `could not read ${problem.path}: ${problem.message}`),
  ]);
}

/** Warns of what was not read. If no root could be read at all, an empty list would be a lie, so that is a failure. */
export function reportProblems(terminal: Terminal, roots: readonly RootFindings[], warnings: readonly string[]): void {
  const problems = problemsOf(roots);
  const isBroken = (root: RootFindings) => root.sessions === 0 && root.problems.some(({ path }) => path === root.path);
  if (roots.some(isBroken) && roots.every((root) => isBroken(root) || !root.exists)) throw new AggregateError(problems);
  for (const problem of [...problems, ...warnings]) terminal.warn(problem);
  const skipped = countSkippedLines(roots);
  if (skipped > 0) terminal.warn(`skipped ${counted(skipped, 'line')}; "lookout doctor" says where and why`);
}

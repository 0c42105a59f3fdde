import { counted, grouped } from '../../format';
import { countSkippedLines, type RootReport, type Snapshot } from '../model/snapshot';
import { printable } from '../model/text';

const MOST_FILES_LISTED = 20;

export interface Diagnostics {
  /** Lookout's and its host's. */
  versions: Record<string, string>;
  roots: readonly RootReport[];
  sessions: { read: number; open: number; guessed: number };
  /** How many sessions each version of each agent wrote. */
  agentVersions: Record<string, number>;
  skippedLines: number;
  unpricedModels: string[];
  warnings: readonly string[];
}

export function diagnose({ sessions, roots, warnings }: Snapshot, versions: Record<string, string>): Diagnostics {
  const open = sessions.filter(({ state }) => state !== 'closed');
  const agentVersions = new Map<string, number>();
  for (const { agent, version } of sessions) {
    if (version) agentVersions.set(`${agent} ${version}`, (agentVersions.get(`${agent} ${version}`) ?? 0) + 1);
  }
  return {
    versions,
    warnings,
    roots,
    sessions: { read: sessions.length, open: open.length, guessed: open.filter(({ guessed }) => guessed).length },
    agentVersions: Object.fromEntries([...agentVersions].sort()),
    skippedLines: countSkippedLines(roots),
    unpricedModels: [...new Set(sessions.flatMap((session) => session.unpricedModels))].sort(),
  };
}

export function diagnosticsText(report: Diagnostics): string {
  const { sessions, roots } = report;
  const skipped = roots.flatMap((root) => root.skippedLines);
  const section = (title: string, lines: string[]) => [
    '',
    title,
    ...(lines.length > 0 ? lines : ['none']).map((line) => `  ${line}`),
  ];
  const lines = [
    Object.entries(report.versions)
      .map(([name, version]) => `${name} ${version}`)
      .join(', '),
    ...section('Folders searched', roots.flatMap(rootLines)),
    ...section('Sessions', [
      `${grouped(sessions.read)} read, ${sessions.open} open, ${sessions.guessed} with a guessed state`,
    ]),
    ...section(
      'Agent versions',
      Object.entries(report.agentVersions).map(([version, count]) => `${version}: ${counted(count, 'session')}`),
    ),
    ...section(`Skipped lines: ${grouped(report.skippedLines)}`, [
      ...skipped.slice(0, MOST_FILES_LISTED).map(({ path, reason, count }) => `${path}: ${count} × ${reason}`),
      ...(skipped.length > MOST_FILES_LISTED ? [`and ${skipped.length - MOST_FILES_LISTED} more`] : []),
    ]),
    ...section('Unpriced models', report.unpricedModels),
    ...section('Problems with Lookout’s own files', [...report.warnings]),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

function rootLines({ agentName, path, exists, hasRegistry, sessions, problems }: RootReport): string[] {
  const registry = hasRegistry ? 'live registry found' : 'no live registry, so states are guessed';
  return [
    `${agentName}: ${path} (${exists ? `${counted(sessions, 'session')}; ${registry}` : 'no such folder'})`,
    ...problems.map((problem) => `  could not read ${problem.path}: ${problem.message}`),
  ];
}

import { dollars } from '../../format';
import type { AdviceView, FindingView } from '../../protocol';
import { DIMENSIONS, type Dimension } from '../advisor/grade';
import { sumBy } from '../advisor/rule';
import type { Dossier } from '../detail/dossier';
import type { Finding } from '../model/session';

export function savingOf({ avoidableUsd, estimated }: Pick<Finding, 'avoidableUsd' | 'estimated'>): string {
  if (avoidableUsd === null) return '';
  const text = dollars(avoidableUsd);
  return estimated && !text.startsWith('<') ? `~${text}` : text;
}

export function findingViewOf(finding: Finding): FindingView {
  const { rule, severity, title, evidence, prompt } = finding;
  return { rule, severity, title, evidence, prompt, saving: savingOf(finding) };
}

export function totalSavingOf(findings: readonly Finding[]): { avoidableUsd: number; estimated: boolean } {
  const priced = findings.filter(({ avoidableUsd }) => avoidableUsd !== null);
  return {
    avoidableUsd: sumBy(priced, (one) => one.avoidableUsd ?? 0),
    estimated: priced.some((one) => one.estimated),
  };
}

export function adviceViewOf({ advice: { grade, score, dimensions, findings }, source }: Dossier): AdviceView {
  const ungraded = source === 'history' ? 'No advice without the transcript.' : 'Too little usage for a grade.';
  return {
    grade: grade && `${grade} · ${score ?? ''}`,
    dimensions: Object.entries(dimensions ?? {}).map(([name, points]) => ({
      label: DIMENSIONS[name as Dimension].label,
      score: points,
    })),
    verdict: grade ? (findings.length === 0 ? 'Nothing to change.' : null) : ungraded,
    findings: findings.map(findingViewOf),
  };
}

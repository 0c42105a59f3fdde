import type { Finding, Session, Severity } from '../model/session';
import type { Pricer } from '../usage/prices';
import { totalTokens } from '../usage/request';
import type { Spend } from '../usage/spend';
import { cacheMissesIn } from './cacheMisses';
import { gradeOf, UNGRADED, type Dimension, type Grading } from './grade';
import { sumBy, type Rule, type Subject } from './rule';
import { cacheChurn, cacheExpired, cacheLostToModelSwitch, lowCacheReuse } from './rules/cache';
import { contextForecast, contextPressure, oversizedToolOutput, repeatedCompaction } from './rules/context';
import { maxTokens, modelFit } from './rules/model';
import { expensiveSubagent, failingLoop, repeatedReads } from './rules/orchestration';
import type { AdvisorOptions } from './thresholds';
import { WhatIf, type Saving } from './whatIf';

/**
 * Each rule with its dimension, and its name as a kind. Where two could claim a dollar, the earlier one has it. The
 * forecast is of what has not happened yet, so it counts towards no dimension.
 */
export const RULES = {
  'cache-expired': [cacheExpired, 'cache', 'Cache rebuilt after breaks'],
  'cache-lost-to-model-switch': [cacheLostToModelSwitch, 'cache', 'Cache lost to changes of model'],
  'cache-churn': [cacheChurn, 'cache', 'Cache rewritten again and again'],
  'low-cache-reuse': [lowCacheReuse, 'cache', 'Little served from the cache'],
  'failing-loop': [failingLoop, 'orchestration', 'Failing calls repeated'],
  'repeated-reads': [repeatedReads, 'orchestration', 'Unchanged files read again'],
  'oversized-tool-output': [oversizedToolOutput, 'context', 'Oversized tool output'],
  'model-fit': [modelFit, 'model', 'Top-tier models looking things up'],
  'max-tokens': [maxTokens, 'model', 'Replies cut off'],
  'expensive-subagent': [expensiveSubagent, 'orchestration', 'Expensive sub-agents'],
  'context-pressure': [contextPressure, 'context', 'Context nearly full'],
  'context-forecast': [contextForecast, null, 'Compaction coming soon'],
  'repeated-compaction': [repeatedCompaction, 'context', 'Repeated compaction'],
} as const satisfies Record<string, readonly [Rule, Dimension | null, string]>;

const SEVERITIES: Severity[] = ['critical', 'warning', 'info'];
/** Waste is a warning from this share of the session's spend, unless it is small change, or from this sum. */
const WARNING = { share: 0.1, leastUsd: 0.1, usd: 5 };

export interface Advice extends Grading {
  findings: Finding[];
  /** When each rule's avoidable dollars were spent. */
  savings: ReadonlyMap<string, Saving['amounts']>;
}

export const NO_ADVICE: Advice = { ...UNGRADED, findings: [], savings: new Map() };

export function advise(subject: Subject, price: Pricer): Advice {
  const misses = subject.story.chapters.flatMap((chapter) => cacheMissesIn(chapter, subject.habits.cacheLifetime));
  const evidence = { ...subject, misses, whatIf: new WhatIf(price) };
  const savings = new Map<string, Saving['amounts']>();
  const judged = Object.entries(RULES).flatMap(([rule, [judge, dimension]]) => {
    const verdict = judge(evidence);
    if (!verdict) return [];
    const { title, prompt, saving, count = 1 } = verdict;
    const usd = saving ? sumBy(saving.amounts, (amount) => amount.usd) : 0;
    const avoidableUsd = usd > 0 ? usd : null;
    const share = shareOf(saving, usd, subject.session);
    const isWarning = usd >= WARNING.usd || (share >= WARNING.share && (avoidableUsd ?? Infinity) >= WARNING.leastUsd);
    if (saving && usd > 0) savings.set(rule, saving.amounts);
    const finding: Finding = {
      rule,
      severity: verdict.severity ?? (isWarning ? 'warning' : 'info'),
      title,
      evidence: verdict.evidence,
      avoidableUsd,
      estimated: saving?.estimated ?? false,
      prompt,
      count,
      at: new Date(verdict.at).toISOString(),
    };
    return { finding, dimension, share };
  });
  return { ...gradeOf(subject, judged), findings: judged.map(({ finding }) => finding).sort(byUrgency), savings };
}

export function withAdvice(
  session: Session,
  { grade, score, findings }: Advice,
  plan: AdvisorOptions['plan'],
): Session {
  const criticalFindings = findings.filter(({ severity }) => severity === 'critical');
  return { ...session, grade, score, criticalFindings, billing: plan === 'auto' ? session.billing : plan };
}

/** Of the session's dollars, or of its tokens where the model has no price. */
function shareOf(saving: Saving | undefined, usd: number, { costUsd, usage }: Spend): number {
  if (!saving) return 0;
  return saving.amounts.length > 0 && costUsd ? Math.max(0, usd / costUsd) : saving.tokens / totalTokens(usage);
}

export function byUrgency(a: Pick<Finding, 'severity' | 'avoidableUsd'>, b: typeof a): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || (b.avoidableUsd ?? 0) - (a.avoidableUsd ?? 0)
  );
}

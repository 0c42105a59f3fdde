/** Each threshold's starting value and range. `lookout.advisor.thresholds.*` and `config.json` use these names. */
export const THRESHOLDS = {
  contextWarningPercent: { usual: 80, least: 1, most: 100 },
  contextCriticalPercent: { usual: 95, least: 1, most: 100 },
  forecastMinutes: { usual: 15, least: 1, most: 600 },
  cacheChurnRatio: { usual: 1.5, least: 0.01, most: 100 },
  cacheChurnTokens: { usual: 50_000, least: 0, most: 1e9 },
  cacheReusePercent: { usual: 25, least: 0, most: 100 },
  cacheReuseTokens: { usual: 200_000, least: 0, most: 1e9 },
  cacheRewriteTokens: { usual: 20_000, least: 1, most: 1e9 },
  compactions: { usual: 2, least: 1, most: 100 },
  modelFitReads: { usual: 10, least: 1, most: 10_000 },
  subagentTokens: { usual: 500_000, least: 0, most: 1e9 },
  subagentPercent: { usual: 15, least: 0, most: 100 },
  toolOutputTokens: { usual: 15_000, least: 2500, most: 1e9 },
  repeatedReads: { usual: 3, least: 2, most: 100 },
  repeatedFailures: { usual: 3, least: 2, most: 100 },
} as const;

export type Thresholds = Record<keyof typeof THRESHOLDS, number>;

export const PLANS = ['auto', 'api', 'subscription'] as const;

export interface AdvisorOptions {
  /** How the user pays. On a subscription, dollars are only what the API would have charged. */
  plan: (typeof PLANS)[number];
  notifyCritical: boolean;
  thresholds: Thresholds;
}

export const USUAL_OPTIONS: AdvisorOptions = {
  plan: 'auto',
  notifyCritical: true,
  thresholds: Object.fromEntries(Object.entries(THRESHOLDS).map(([name, { usual }]) => [name, usual])) as Thresholds,
};

/** Every option's name within `advisor`, as its setting spells it. */
export const OPTION_NAMES = ['plan', 'notifyCritical', ...Object.keys(THRESHOLDS).map((name) => `thresholds.${name}`)];

/** What is wrong with a value for one of `OPTION_NAMES`, as the end of a sentence; null if nothing is. */
export function faultIn(name: string, value: unknown): string | null {
  if (name === 'plan') return PLANS.some((plan) => plan === value) ? null : `must be one of ${PLANS.join(', ')}`;
  if (name === 'notifyCritical') return typeof value === 'boolean' ? null : 'must be true or false';
  const { least, most } = THRESHOLDS[name.slice('thresholds.'.length) as keyof Thresholds];
  const fits = typeof value === 'number' && value >= least && value <= most;
  return fits ? null : `must be a number from ${least} to ${most}`;
}

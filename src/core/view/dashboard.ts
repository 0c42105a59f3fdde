import { compact, counted, date, dollars, percent, UNKNOWN } from '../../format';
import type { Dashboard, SessionColumn, SessionRow, SessionTable, Tile } from '../../protocol';
import type { FindingKind } from '../advisor/roundUp';
import type { AdvisorOptions } from '../advisor/thresholds';
import { findingKindsBetween, type Review } from '../detail/review';
import { dayKey, weekOf } from '../model/days';
import { keyOf } from '../model/session';
import { printable } from '../model/text';
import { cacheReuseOf, totalTokens } from '../usage/request';
import { sumOf, type Spend } from '../usage/spend';
import type { SessionTally, Tally } from '../usage/tally';
import { findingViewOf, savingOf, totalSavingOf } from './findings';
import { alphabetically, projectChoices, folderName, projectNames, spendOf } from './wording';

const MOST_MODELS = 6;
const MOST_PROJECTS = 8;
const MOST_EXPENSIVE = 5;
const MOST_FINDINGS_OF_A_KIND = 10;
/** A longer period is drawn by the week. */
const MOST_DAYS = 120;
const MOST_WEEKS = 520;

export interface PeriodSession extends SessionTally {
  title: string | null;
  isOpen: boolean;
  /** Undefined until its transcript has been read. */
  review: Review | undefined;
}

/** What the dashboard's filters select. Days are counted as a `Calendar` gives them, and both ends are included. */
export interface Period extends Tally {
  since: number;
  until: number;
  /** Null for all time. */
  days: number | null;
  /** The spend of as many days before, if the history goes back that far. */
  before: Spend | null;
  sessions: PeriodSession[];
  allProjects: string[];
  agents: { id: string; name: string }[];
  plan: AdvisorOptions['plan'];
  warnings: readonly string[];
}

export function dashboardOf(period: Period, table: SessionTable): Dashboard {
  const names = projectNames(period.allProjects);
  const rows = period.sessions.map((session) => rowOf(session, names));
  const kinds = findingKindsOf(period);
  const words = table.search.toLowerCase().split(/\s+/);
  const matching = rows.filter((row) =>
    words.every((word) => `${row.title} ${row.project} ${row.id}`.toLowerCase().includes(word)),
  );
  const unpriced =
    period.unpricedModels.length > 0
      ? [`No price for ${period.unpricedModels.join(', ')}, so costs leave that usage out.`]
      : [];
  return {
    projects: projectChoices(period.allProjects),
    agents: period.agents.map(({ id, name }) => ({ value: id, label: name })),
    notes: [...period.warnings, ...unpriced].map(printable),
    sessionCount: rows.length,
    unreviewed: period.sessions.filter(({ review }) => !review).length,
    tiles: tilesOf(period, kinds),
    costs: costsOf(period),
    byProject: byProject(period)
      .slice(0, MOST_PROJECTS)
      .map((spend) => ({
        value: spend.key ?? '',
        label: names.get(spend.key ?? '') ?? printable(folderName(spend.key)),
        costUsd: spend.costUsd,
      })),
    mostExpensive: sorted(rows, 'costUsd', true).slice(0, MOST_EXPENSIVE),
    sessions: sorted(matching, table.sortBy, table.descending).slice(0, table.rows),
    matching: matching.length,
    kinds: kinds.map((kind) => ({
      ...findingViewOf(kind),
      sessionCount: kind.sessions.length,
      avoidableUsd: kind.avoidableUsd,
      findings: kind.sessions.slice(0, MOST_FINDINGS_OF_A_KIND).map((finding) => ({
        ...findingViewOf(finding),
        sessionId: keyOf({ agent: finding.agent, id: finding.sessionId }),
        sessionTitle: finding.sessionTitle ?? untitled(finding.sessionId),
      })),
    })),
  };
}

export function findingKindsOf({ sessions, since, until, days }: Period): FindingKind[] {
  return findingKindsBetween(sessions, since, days === null ? Infinity : until);
}

/** The most expensive first. */
export function byProject({ sessions }: Period): (Spend & { key: string | null })[] {
  const groups = new Map<string | null, Spend[]>(sessions.map(({ project }) => [project, []]));
  for (const session of sessions) groups.get(session.project)?.push(session);
  return [...groups]
    .map(([key, spends]) => ({ key, ...sumOf(spends) }))
    .sort((a, b) => (b.costUsd ?? 0) - (a.costUsd ?? 0));
}

function untitled(id: string): string {
  return `Session ${printable(id.slice(0, 8))}`;
}

function rowOf(session: PeriodSession, projects: ReadonlyMap<string, string>): SessionRow {
  const { review, usage, costUsd, lastAt, isOpen } = session;
  return {
    id: keyOf(session),
    title: session.title ?? untitled(session.id),
    project: projects.get(session.project ?? '') ?? '',
    isOpen,
    lastAt,
    peakContext: review?.peakContext ?? null,
    reuse: cacheReuseOf(usage),
    grade: review?.grade ?? null,
    tokens: totalTokens(usage),
    costUsd,
  };
}

/** An unknown comes last in either direction. */
function sorted(rows: readonly SessionRow[], column: SessionColumn, descending: boolean): SessionRow[] {
  return rows.toSorted(({ [column]: a }, { [column]: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === 'number' ? a - Number(b) : alphabetically(a, String(b));
    return descending ? -order : order;
  });
}

function tilesOf(period: Period, kinds: readonly FindingKind[]): Tile[] {
  const { total, sessions, cacheSavedUsd, plan } = period;
  const subscribes = plan === 'auto' ? sessions.some(({ review }) => review?.subscribes) : plan === 'subscription';
  const priced = kinds.filter(({ avoidableUsd }) => avoidableUsd !== null);
  const reviewed = sessions.filter(({ review }) => review).length;
  const found = priced.length > 0 ? `in ${counted(priced.length, 'kind')} of finding` : 'nothing found';
  return [
    {
      label: subscribes ? 'Cost, API-equivalent' : 'Cost',
      value: spendOf(total),
      note: comparisonOf(period),
    },
    {
      label: 'Tokens',
      value: compact(totalTokens(total.usage)),
      note: `${counted(total.usage.requests, 'request')} in ${counted(sessions.length, 'session')}`,
    },
    {
      label: 'Cache reuse',
      value: percent(cacheReuseOf(total.usage)),
      note: cacheSavedUsd > 0 ? `saved ${dollars(cacheSavedUsd)}` : 'saved nothing',
    },
    {
      label: 'Avoidable',
      value: reviewed === 0 && sessions.length > 0 ? UNKNOWN : savingOf(totalSavingOf(kinds)),
      note: reviewed < sessions.length ? `so far: ${reviewed} of ${counted(sessions.length, 'session')} read` : found,
    },
  ];
}

function comparisonOf({ total, before, days, since }: Period): string {
  // Part of today is no match for all of yesterday.
  if (days === 1) return before ? `${spendOf(before)} yesterday` : 'since midnight';
  if (!before?.costUsd || total.costUsd === null || days === null)
    return `since ${date(Date.parse(`${dayKey(since)}T12:00`))} ${dayKey(since).slice(0, 4)}`;
  const change = total.costUsd / before.costUsd - 1;
  return `${percent(Math.abs(change))} ${change < 0 ? 'less' : 'more'} than the ${days} days before`;
}

function costsOf({ models, since, until }: Period): Dashboard['costs'] {
  const byWeek = until - since >= MOST_DAYS;
  const width = byWeek ? 7 : 1;
  // One request with a wild date must not stretch the chart: whatever lies beyond an end joins the bar there.
  const first = byWeek ? weekOf(Math.max(since, until - MOST_WEEKS * 7)) : since;
  const length = Math.floor((until - first) / width) + 1;
  const ranked = [...models]
    .map(([label, days]) => ({ label: printable(label), days, usd: sumOf([...days.values()]).costUsd ?? 0 }))
    .filter(({ usd }) => usd > 0)
    .sort((a, b) => b.usd - a.usd);
  const named = ranked.length > MOST_MODELS ? MOST_MODELS - 1 : MOST_MODELS;
  const seriesOf = (label: string, members: typeof ranked) => {
    const values = new Array<number>(length).fill(0);
    for (const [day, { costUsd }] of members.flatMap(({ days }) => [...days])) {
      const bar = Math.max(0, Math.min(length - 1, Math.floor((day - first) / width)));
      values[bar] = (values[bar] ?? 0) + (costUsd ?? 0);
    }
    return { label, values };
  };
  return {
    unit: byWeek ? 'week' : 'day',
    days: Array.from({ length }, (_, bar) => dayKey(first + bar * width)),
    series: [
      ...ranked.slice(0, named).map((model) => seriesOf(model.label, [model])),
      ...(ranked.length > named ? [seriesOf('Other models', ranked.slice(named))] : []),
    ],
  };
}

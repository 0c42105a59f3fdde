import {
  clock,
  compact,
  counted,
  dollars,
  duration,
  elapsed,
  grouped,
  MINUTE,
  moment,
  percent,
  UNKNOWN,
} from '../../format';
import type { AgentRow, DetailView, FigureRow, WorkView } from '../../protocol';
import { activityOf, type Work } from '../detail/activity';
import { chartsOf } from '../detail/charts';
import { detailOf, type Detail } from '../detail/detail';
import type { Dossier } from '../detail/dossier';
import { byKey, keyOf, type Session } from '../model/session';
import type { Snapshot } from '../model/snapshot';
import { oneLine, relativeTo } from '../model/text';
import { totalTokens, writtenTokens } from '../usage/request';
import { withDepths } from './card';
import { adviceViewOf } from './findings';
import {
  burnRateOf,
  costOf,
  costSourceOf,
  levelOf,
  lineOf,
  lookOf,
  percentOf,
  sharedFilesNote,
  sharingOf,
  spendOf,
  statusOf,
  titleOf,
  tokensOf,
} from './wording';

const MOST_FILES = 200;
const LONGEST_PATH = 4096;
/** A forecast further off than this is a guess about work that has not been asked for yet. */
const LONGEST_FORECAST = 8 * 60;

/** `agentId` names the agent whose calls and files are wanted; the session's own conversation is "". */
export function detailViewOf(
  dossier: Dossier,
  snapshot: Snapshot,
  asked: { agentId: string | null; charts: boolean },
): DetailView {
  const { session, story } = dossier;
  const { context } = session;
  const detail = detailOf(dossier);
  const { cache, timeline } = detail;
  const opened = story().chapters.filter(({ thread }) => (thread ?? '') === asked.agentId);
  const totals = totalsViewOf(session);
  return {
    ...totals,
    hasOnlyTotals: false,
    note: detail.source === 'history' ? 'Its transcript is gone. This is what the usage history still knows.' : null,
    warning: sharedFilesNote(sharingOf(snapshot, byKey(snapshot.sessions), keyOf(session)), session)?.long ?? null,
    context: context && totals.context && { ...totals.context, outlook: outlookOf(detail, context.compactsAt) },
    cost: detail.source === 'history' ? { ...totals.cost, note: 'from the usage history' } : totals.cost,
    cache: cache && { expiresAt: Date.parse(cache.expiresAt), note: cacheNoteOf(cache) },
    reported: reportedOf(session),
    facts: factsOf(session, detail),
    advice: adviceViewOf(dossier),
    agents: agentRowsOf(dossier, detail),
    opened: asked.agentId === null ? null : { agentId: asked.agentId, ...workViewOf(activityOf(opened), session) },
    reuse: `${percent(detail.cacheReuse)} from cache`,
    saved:
      detail.cacheSavedUsd && detail.cacheSavedUsd > 0 ? `The cache saved ${dollars(detail.cacheSavedUsd)}.` : null,
    byType: typeRowsOf(session, detail),
    byModel: detail.byModel.map((spend) => [
      oneLine(dossier.habits.modelName(spend.model)) ?? UNKNOWN,
      compact(totalTokens(spend.usage)),
      spendOf(spend),
    ]),
    timeline: timeline && {
      span: spanOf(Date.parse(timeline.from), Date.parse(timeline.until)),
      bars: timeline.requests,
    },
    ...workViewOf(detail, session),
    charts: asked.charts ? chartsOf(dossier) : null,
  };
}

/** As much as the session alone can tell. */
export function totalsViewOf(session: Session): DetailView {
  const { context, usage, modelName, branch, cwd } = session;
  const facts = Object.entries({ Model: modelName, Branch: branch, Folder: oneLine(cwd) });
  return {
    id: keyOf(session),
    title: titleOf(session),
    look: lookOf(session),
    status: statusOf(session),
    line: lineOf(session),
    hasOnlyTotals: true,
    note: `This is all that ${session.reportedBy ?? 'its agent'} reports.`,
    warning: null,
    context: context && {
      fraction: context.tokens / context.window,
      label: percentOf(context),
      level: levelOf(context),
      size: `${compact(context.tokens)} of ${compact(context.window)}`,
      outlook: '',
    },
    cost: {
      label: session.billing === 'subscription' ? 'API-equivalent' : 'cost',
      value: costOf(session),
      note: costSourceOf(session),
    },
    tokens: { label: 'tokens', value: tokensOf(session), note: counted(usage.requests, 'request') },
    facts: facts.filter((fact): fact is [string, string] => fact[1] !== null),
    advice: { grade: null, dimensions: [], verdict: null, findings: [] },
    ...{ cache: null, reported: null, opened: null, saved: null, timeline: null, charts: null },
    ...{ agents: [], byType: [], byModel: [], calls: [], files: [], reuse: '', fileCount: '' },
  };
}

function reportedOf({ statusLine }: Session): DetailView['reported'] {
  if (!statusLine) return null;
  const { context, cost, cache, at } = statusLine;
  const figures = [context && 'context', cost && 'cost', cache && 'cache'].filter(Boolean).join(', ');
  return figures ? { what: `From the status line: ${figures}`, at: Date.parse(at) } : null;
}

function outlookOf({ forecast }: Detail, compactsAt: number): string {
  if (!forecast || forecast.requests === 0 || forecast.minutes > LONGEST_FORECAST)
    return `Compacts at ${compact(compactsAt)}`;
  return `Compacts in about ${duration(forecast.minutes * MINUTE)} at this growth`;
}

function cacheNoteOf({ lifetimeMinutes, tokens, missUsd }: NonNullable<Detail['cache']>): string {
  const cost = missUsd === null ? '' : `, for ${dollars(missUsd)} more`;
  return `The cache lasts ${duration(lifetimeMinutes * MINUTE)}. After that, ${compact(tokens)} tokens are written again${cost}.`;
}

function spanOf(from: number, until: number): string {
  return `${moment(from)} – ${new Date(from).toDateString() === new Date(until).toDateString() ? clock(until) : moment(until)}`;
}

function factsOf(session: Session, { compactions, lastStopReason }: Detail): [string, string][] {
  const last = compactions.at(-1)?.at;
  const facts: [string, string | null | false][] = [
    ['Model', session.modelName],
    ['Effort', oneLine(session.effort)],
    ['Permissions', oneLine(session.permissionMode)],
    ['Skill', oneLine(session.skill)],
    ['Branch', session.branch],
    ['Burn rate', session.state !== 'closed' && session.burnRate.tokensPerMinute > 0 && burnRateOf(session)],
    [
      'Compactions',
      compactions.length > 0 && `${compactions.length}${last ? `, last ${moment(Date.parse(last))}` : ''}`,
    ],
    ['Last stop', lastStopReason],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

function agentRowsOf({ session, habits }: Dossier, { agents, source }: Detail): AgentRow[] {
  const known = new Map(withDepths(session.subagents).map(([agent, depth]) => [agent.id, { ...agent, depth }]));
  const byTokens = session.unpricedModels.length > 0 || !session.costUsd;
  return agents.map((agent) => {
    const subagent = known.get(agent.id ?? '');
    const [from, until] = [agent.startedAt, agent.lastActiveAt].map((time) => Date.parse(time ?? '')) as [
      number,
      number,
    ];
    const model = subagent
      ? subagent.model && habits.modelName(subagent.model)
      : agent.id === null && session.modelName;
    const isRunning = subagent?.state === 'running';
    const unnamed = source === 'history' ? 'Sub-agents' : 'Sub-agent';
    return {
      id: agent.id ?? '',
      depth: agent.id === null ? 0 : (subagent?.depth ?? 0) + 1,
      name: agent.id === null ? 'Main' : (subagent?.description ?? subagent?.type ?? unnamed),
      state: subagent?.state ?? null,
      about:
        oneLine(
          [
            subagent?.type,
            model,
            subagent?.handedOn ? 'went on after the clear' : subagent?.state,
            subagent && !isRunning && until >= from && elapsed(until - from),
          ]
            .filter(Boolean)
            .join(' · '),
        ) ?? '',
      prompt: agent.prompt,
      calls: source === 'history' ? '' : counted(agent.calls, 'call'),
      runningSince: isRunning && from > 0 ? from : null,
      tokens: compact(totalTokens(agent.usage)),
      cost: spendOf(agent),
      share:
        (byTokens
          ? totalTokens(agent.usage) / totalTokens(session.usage)
          : (agent.costUsd ?? 0) / (session.costUsd ?? 1)) || 0,
    };
  });
}

function typeRowsOf({ usage }: Session, { costByType: cost, unrecordedUsd }: Detail): FigureRow[] {
  const row = (label: string, tokens: number, usd: number | undefined): FigureRow => [
    label,
    compact(tokens),
    dollars(usd ?? null),
  ];
  const extra = (label: string, usd: number | null | undefined): FigureRow[] =>
    usd ? [[label, '', dollars(usd)]] : [];
  return [
    row('Cache read', usage.cacheRead, cost?.cacheRead),
    row('Cache write', writtenTokens(usage), cost ? writtenTokens(cost) : undefined),
    row('Output', usage.output, cost?.output),
    row('Input', usage.input, cost?.input),
    ...extra('Web searches', cost?.webSearches),
    ...extra('Calls that leave no transcript line', unrecordedUsd),
  ];
}

function workViewOf({ calls, files }: Work, { cwd, state }: Session): WorkView {
  const edited = files.filter(({ edits }) => edits > 0).length;
  return {
    calls: calls.map(({ at, tool, kind, target, outcome }) => ({
      time: at ? clock(Date.parse(at)) : '',
      tool,
      target: kind === 'read' || kind === 'edit' ? relativeTo(cwd, target ?? '') : (target ?? ''),
      outcome: outcome === 'pending' && state !== 'working' && state !== 'needs-input' ? 'interrupted' : outcome,
    })),
    files: files.slice(0, MOST_FILES).map(({ path, edits, reads, added, removed }) => ({
      path: path.slice(0, LONGEST_PATH),
      name: oneLine(relativeTo(cwd, path)) ?? UNKNOWN,
      edited: edits > 0,
      change: edits > 0 ? `+${grouped(added)} −${grouped(removed)}` : counted(reads, 'read'),
    })),
    fileCount: `${grouped(edited)} edited, ${grouped(files.length - edited)} read`,
  };
}

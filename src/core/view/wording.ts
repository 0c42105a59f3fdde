// A session in words, for every surface.
import { compact, dollars, grouped, moment, UNKNOWN } from '../../format';
import type { CardLook, Level, Line } from '../../protocol';
import type { Activity, Context, Session, StatusLine, Wait } from '../model/session';
import type { SharedFiles, Snapshot } from '../model/snapshot';
import { oneLine, printable, relativeTo } from '../model/text';
import { totalTokens, writtenTokens } from '../usage/request';
import type { Spend } from '../usage/spend';

type SessionLook = Exclude<CardLook, 'shell' | 'dormant'>;

const STATUS: Record<SessionLook, string> = {
  working: 'Working',
  permission: 'Needs permission',
  question: 'Has a question',
  plan: 'Plan to review',
  dialog: 'Dialog open',
  error: 'Failed',
  idle: 'Idle',
  closed: 'Closed',
};

export function lookOf({ state, waitingFor }: Session): SessionLook {
  return state === 'needs-input' ? (waitingFor?.kind ?? 'dialog') : state;
}

export function statusOf(session: Session): string {
  const status = session.finishedAt ? 'Finished' : STATUS[lookOf(session)];
  return session.guessed && session.state !== 'closed' ? `${status} (a guess)` : status;
}

export function titleOf({ title, loading, usage }: Session): string {
  return title ?? (loading ? 'Reading…' : usage.requests > 0 ? 'Untitled session' : 'New session');
}

export function folderName(path: string | null): string {
  return path?.split(/[\\/]/).findLast(Boolean) ?? path ?? 'Unknown folder';
}

/** Each project's folder name, with its parent's where that alone would not tell two apart. */
export function projectNames(paths: readonly string[]): Map<string, string> {
  const counts = new Map<string, number>();
  for (const path of paths) counts.set(folderName(path), (counts.get(folderName(path)) ?? 0) + 1);
  const nameOf = (path: string) =>
    counts.get(folderName(path)) === 1 ? folderName(path || null) : path.split(/[\\/]/).slice(-2).join('/');
  return new Map(paths.map((path) => [path, printable(nameOf(path))]));
}

export function projectChoices(paths: readonly string[]): { value: string; label: string }[] {
  const choices = [...projectNames(paths)].map(([value, label]) => ({ value, label }));
  return choices.sort((a, b) => alphabetically(a.label, b.label));
}

/** Intl would do better by accents, but its first use costs more than the rest of an answer. */
export function alphabetically(a: string, b: string): number {
  return a.toLowerCase() < b.toLowerCase() ? -1 : Number(a.toLowerCase() > b.toLowerCase());
}

/** What the session asks, does or last said. */
export function lineOf(session: Session): Line {
  const line = plainLineOf(session);
  return session.guessed && session.state !== 'closed' ? { ...line, before: `~ ${line.before}` } : line;
}

export function textOf({ before, code, after }: Line): string {
  return before + code + after;
}

/** What an open session is doing, for the foot of its conversation. */
export function doingOf(session: Session | undefined): { look: string; status: string; line: string } | null {
  if (!session || session.state === 'closed') return null;
  return { look: lookOf(session), status: statusOf(session), line: textOf(lineOf(session)) };
}

function plainLineOf(session: Session): Line {
  const { state, waitingFor, activity, summary, subagents, cwd } = session;
  if (waitingFor) return askingLine(waitingFor, cwd);
  if (state !== 'working')
    return line(
      session.error ??
        summary ??
        (state === 'idle' && !session.loading ? 'Waiting for a prompt' : STATUS[lookOf(session)]),
    );

  const running = subagents.filter((agent) => agent.state === 'running').length;
  const all = subagents.filter((agent) => agent.current).length;
  if (activity && (activity.kind !== 'agent' || running === 0)) return doingLine(activity, cwd);
  if (running === 0) return line(session.tldr ?? 'Thinking…');
  return line(all === 1 ? 'Waiting on a sub-agent' : `Waiting on ${running} of ${all} sub-agents`);
}

function askingLine({ kind, detail, calls }: Wait, cwd: string | null): Line {
  if (kind === 'question') return line(detail ?? 'Has a question for you');
  if (kind === 'plan') return line(detail ? `Review the plan: ${detail}` : 'Review the plan');
  if (kind === 'dialog') return line(detail ? `Waiting for you: ${detail}` : 'A dialog is open');
  const [call] = calls;
  if (!call) return line('Needs your permission');
  if (calls.length > 1)
    return line(`Allow one of ${calls.length}: `, calls.map((one) => targetOf(one, cwd) || one.tool).join(' · '));
  if (call.target === null) return line('Allow ', call.tool, '?');
  return line(call.kind === 'command' ? 'Allow ' : `Allow ${call.tool} `, targetOf(call, cwd), '?');
}

function doingLine(call: Activity, cwd: string | null): Line {
  const verbs: Partial<Record<Activity['kind'], string>> = {
    command: 'Running',
    edit: 'Editing',
    read: 'Reading',
    search: 'Searching',
  };
  return call.target === null
    ? line('Using ', call.tool)
    : line(`${verbs[call.kind] ?? call.tool} `, targetOf(call, cwd));
}

function targetOf({ kind, target }: Activity, cwd: string | null): string {
  return kind === 'edit' || kind === 'read' ? relativeTo(cwd, target ?? '') : (target ?? '');
}

function line(before: string, code = '', after = ''): Line {
  return { before, code, after };
}

/** Both figures are floors: the transcript misses side calls, and the agent's total misses a run that was killed. */
function usesReportedCost({ reportedCostUsd, costUsd }: Session): boolean {
  return reportedCostUsd !== null && reportedCostUsd >= (costUsd ?? 0) - 1e-6;
}

export function costOf(session: Session): string {
  if (session.loading) return UNKNOWN;
  if (session.reportedBy) return dollars(session.costUsd);
  const reported = usesReportedCost(session);
  const usd = reported ? session.reportedCostUsd : session.costUsd;
  if (!usd) return spendOf(session);
  const text = dollars(usd) + (session.unpricedModels.length > 0 ? '+' : '');
  const isExact = reported && (session.state === 'closed' || session.statusLine?.cost === 'current');
  return isExact || text.startsWith('<') ? text : `~${text}`;
}

export function tokensOf({ usage, reportedBy }: Session): string {
  return reportedBy && totalTokens(usage) === 0 ? UNKNOWN : compact(totalTokens(usage));
}

export function spendOf({ costUsd }: Spend): string {
  return costUsd === null ? 'unpriced' : dollars(costUsd);
}

export function percentOf(context: Context | null): string {
  return context ? `${context.estimated ? '~' : ''}${context.percent}%` : UNKNOWN;
}

export function levelOf(context: Context | null): Level {
  return levelAt(context ? context.tokens / context.compactsAt : 0);
}

/** `way` is how far it is to a compaction or a limit, from 0 to 1. */
export function levelAt(way: number): Level {
  return way >= 0.95 ? 'critical' : way >= 0.8 ? 'warning' : 'normal';
}

export function whereOf({ process, state }: Session, window?: string | null): string {
  if (state === 'closed') return 'This session is closed';
  if (window) return `Runs in the window “${window}”`;
  if (!process) return 'Where it runs is not known';
  if (process.pid === null) return 'Runs in a container or on another machine';
  return `Runs in ${process.host ?? 'another terminal'} (pid ${process.pid})`;
}

/** The numbers behind a card, each with its source, as label and text. */
export function vitalsOf(session: Session): [string, string][] {
  const { context, usage, statusLine } = session;
  const setup = [
    session.modelName,
    session.effort && `${session.effort} effort`,
    session.permissionMode && `${session.permissionMode} mode`,
  ];
  const vitals: [string, string | null][] = [
    [
      'Context',
      context &&
        `${percentOf(context)}, ${compact(context.tokens)} of ${compact(context.window)} (${context.windowSource}${statusLine?.context ? `; from ${reportOf(statusLine)}` : ''})`,
    ],
    ['Cost', `${costOf(session)} (${costSourceOf(session)})`],
    [
      'Cache',
      statusLine?.cache
        ? `until ${moment(Date.parse(statusLine.cache.expiresAt))} (from ${reportOf(statusLine)})`
        : null,
    ],
    [
      'Tokens',
      `${compact(totalTokens(usage))} in ${grouped(usage.requests)} request${usage.requests === 1 ? '' : 's'}`,
    ],
    [
      'By type',
      `${compact(usage.input)} input, ${compact(usage.output)} output, ${compact(usage.cacheRead)} cache read, ${compact(writtenTokens(usage))} cache write`,
    ],
    ['Burn rate', `${burnRateOf(session)} (last 5 minutes)`],
    ['Model', setup.filter(Boolean).join(', ')],
    ['Grade', session.grade && `${session.grade}, ${session.score ?? ''} of 100`],
    ['Summary', session.tldr],
    ['Skill', session.skill],
    ['State', session.guessed ? 'guessed: no live process vouches for it' : null],
  ];
  const unknown = !session.reportedBy ? [] : ['Burn rate', ...(totalTokens(usage) > 0 ? [] : ['Tokens', 'By type'])];
  return vitals.filter((vital): vital is [string, string] => Boolean(vital[1]) && !unknown.includes(vital[0]));
}

export function burnRateOf({ burnRate }: Session): string {
  return `${compact(burnRate.tokensPerMinute)} tokens a minute, ${dollars(burnRate.usdPerHour)} an hour`;
}

/** A session's shared files, with the other sessions by their titles. `byKey` holds the snapshot's sessions. */
export function sharingOf(
  { sharedFiles }: Snapshot,
  byKey: ReadonlyMap<string, Session>,
  key: string,
): SharedFiles | null {
  const shared = sharedFiles[key];
  return shared ? { ...shared, others: shared.others.flatMap((other) => byKey.get(other) ?? []).map(titleOf) } : null;
}

export function sharedFilesNote(sharing: SharedFiles | null, session: Session): { short: string; long: string } | null {
  if (!sharing) return null;
  const { count, paths, others } = sharing;
  const who = others.map((title) => `“${title}”`);
  const files = paths.map((path) => oneLine(relativeTo(session.cwd, path))).join(', ');
  return {
    short: `${count > 1 ? `${count} files` : (oneLine(folderName(paths[0] ?? null)) ?? '')} also edited by ${who.length > 1 ? `${who.length} sessions` : who.join()}`,
    long: `Also edited by ${who.join(' and ')}: ${files}${count > paths.length ? ` and ${count - paths.length} more` : ''}.`,
  };
}

function reportOf({ at }: StatusLine): string {
  return `the status line at ${moment(Date.parse(at))}`;
}

function reportedCostSourceOf({ state, statusLine }: Session): string {
  if (!statusLine?.cost)
    return state === 'closed' ? 'the agent’s own total' : 'the agent’s last total, plus requests since';
  return `the agent’s own total, from ${reportOf(statusLine)}${statusLine.cost === 'behind' ? ', plus requests since' : ''}`;
}

export function costSourceOf(session: Session): string {
  if (session.reportedBy) return `from ${session.reportedBy}`;
  return [
    usesReportedCost(session)
      ? reportedCostSourceOf(session)
      : 'estimated from the transcript, which omits a few small calls',
    session.billing === 'subscription' && 'API-equivalent',
    session.unpricedModels.length > 0 && `no price for ${session.unpricedModels.join(', ')}`,
  ]
    .filter(Boolean)
    .join('; ');
}

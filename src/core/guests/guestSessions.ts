import type { ReportedSession } from '../../api';
import { SECOND } from '../../format';
import { Processes } from '../io/processes';
import type { Repositories } from '../io/repositories';
import { realPath } from '../io/paths';
import { blankSession } from '../model/describe';
import { isoTime, keyOf, type Session } from '../model/session';
import type { RootReadings } from '../usage/limits';
import type { GuestNews, GuestReport } from './report';

/** Long enough for a first answer, or for giving up on it. */
const ARRIVAL = 6 * SECOND;

interface Entry {
  reported: string;
  session: Session;
}

/** The engine's side of guests: it adds to what they report all that takes the disk or the process list. */
export class GuestSessions {
  private readonly reports = new Map<string, GuestReport>();
  private readonly arrivals = new Map<string, number>();
  private readonly processes = new Processes();
  private entries = new Map<string, Entry>();

  constructor(private readonly repositories: Repositories) {}

  get names(): Record<string, string> {
    return Object.fromEntries([...this.reports.values()].map(({ id, name }) => [id, name]));
  }

  /** True when a process has ended since the sessions were last described. */
  get hasLostOne(): boolean {
    return [...this.entries.values()].some(({ session }) => this.hasLostProcess(session));
  }

  take({ guest, report }: GuestNews, now: number): void {
    if (!this.reports.has(guest)) this.arrivals.set(guest, now);
    if (report) this.reports.set(guest, report);
    else this.reports.delete(guest);
  }

  /** A session is the same object for as long as it is unchanged. */
  describe(now: number): Session[] {
    const known = this.entries;
    this.entries = new Map();
    for (const report of this.reports.values()) {
      for (const one of report.sessions) {
        const [key, reported] = [keyOf({ agent: report.id, id: one.id }), JSON.stringify(one)];
        const last = known.get(key);
        const holds = last?.reported === reported && !this.hasLostProcess(last.session);
        this.entries.set(key, holds ? last : { reported, session: this.sessionOf(report, one, last?.session, now) });
      }
    }
    return [...this.entries.values()].map(({ session }) => session);
  }

  limitReadings(): RootReadings[] {
    return [...this.reports.values()].map(({ id, limits }) => ({
      agent: id,
      root: id,
      usualWindows: [],
      readings: limits.map((limit) => ({ model: null, resetsAt: null, ...limit, source: 'provider' })),
    }));
  }

  private hasLostProcess({ process }: Session): boolean {
    return typeof process?.pid === 'number' && !this.processes.runsOn(process.pid, null);
  }

  private sessionOf(guest: GuestReport, reported: ReportedSession, last: Session | undefined, now: number): Session {
    const { id, pid, context, costUsd = null, lastActiveAt } = reported;
    const ancestors = pid && reported.state !== 'closed' ? this.processes.ancestorsIfRunning(pid, null, now) : null;
    const state = pid && !ancestors ? 'closed' : reported.state;
    const [title = null, detail = null, model = null] = [reported.title, reported.detail, reported.model].map(
      (text) => text || null,
    );
    const cwd = reported.cwd === undefined ? null : realPath(reported.cwd);
    const activeAt = isoTime(lastActiveAt ?? (last || state !== 'closed' ? now : 0));
    // What a guest finds on arriving is no news, and with no time it raises no alert.
    const isOld = lastActiveAt === undefined && now < (this.arrivals.get(guest.id) ?? 0) + ARRIVAL;
    const since = last?.state === state ? last.stateSince : last ? isoTime(now) : isOld ? null : activeAt;
    const blank = blankSession(guest.id, id);
    return {
      ...blank,
      reportedBy: guest.name,
      title,
      titleSource: title === null ? null : 'agent',
      cwd,
      project: cwd && this.repositories.projectOf(cwd),
      branch: reported.branch ?? null,
      model,
      modelName: model,
      state,
      unflaggedState: state,
      stateSince: since,
      waitingFor:
        state === 'needs-input'
          ? { kind: reported.waitingFor ?? 'question', detail, since: since ?? new Date(now).toISOString(), calls: [] }
          : null,
      error: state === 'error' ? (detail ?? 'Failed') : null,
      summary: detail,
      tldr: state === 'working' ? detail : null,
      finishedAt: state !== 'idle' ? null : last?.state === 'working' ? since : (last?.finishedAt ?? null),
      progress: reported.progress ?? null,
      context: context
        ? {
            ...context,
            percent: Math.round((100 * context.tokens) / context.window),
            compactsAt: context.window,
            estimated: false,
            windowSource: `from ${guest.name}`,
          }
        : null,
      usage: { ...blank.usage, ...reported.usage },
      costUsd,
      startedAt: last?.startedAt ?? activeAt,
      lastActiveAt: activeAt,
      process: pid && ancestors ? { pid, ancestors, host: null } : null,
      archived: state === 'closed' && reported.archived === true,
    };
  }
}

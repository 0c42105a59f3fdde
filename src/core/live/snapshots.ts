import { MINUTE } from '../../format';
import type { Config } from '../config';
import { sharedFilesOf } from '../detail/sharedFiles';
import type { GuestSessions } from '../guests/guestSessions';
import { keyOf, type Session } from '../model/session';
import { NOTHING_YET, type Snapshot } from '../model/snapshot';
import { inUse } from '../roots';
import { limitsOf } from '../usage/limits';
import type { AgentTracker } from './agentTracker';
import { TodaySpend } from './todaySpend';

interface Standing extends Pick<Snapshot, 'scanProgress' | 'warnings'> {
  config: Config;
  /** Asked once the sessions are described, since a fork can turn up a parent to read. */
  isReading(): boolean;
}

/** Puts all that is known into a snapshot, which is the same object for as long as nothing in it changes. */
export class Snapshots {
  last = NOTHING_YET;
  private readonly today = new TodaySpend();

  constructor(
    private readonly trackers: readonly AgentTracker[],
    private readonly guests: GuestSessions,
    private readonly countsToday: boolean,
  ) {}

  take(standing: Standing, now: number): Snapshot {
    const { last, trackers, guests } = this;
    const { config, scanProgress, warnings } = standing;
    const sessions = [...trackers, guests].flatMap((source) => source.describe(now));
    const loading = last.loading && standing.isReading();
    const books = trackers.map((tracker) => tracker.books);
    const sameSessions =
      last.sessions.length === sessions.length && sessions.every((one, index) => one === last.sessions[index]);
    const rest = {
      sharedFiles: sameSessions ? last.sharedFiles : sharedFilesOf(this.editedFiles(sessions)),
      roots: inUse(trackers.flatMap((tracker) => tracker.reports())),
      guests: guests.names,
      limits: [...trackers, guests]
        .flatMap((source) => source.limitReadings())
        .flatMap((readings) => limitsOf(readings, config.limits.staleMinutes * MINUTE, now)),
      loading,
      today: this.countsToday && !loading ? this.today.of(books, now) : null,
      notifyCritical: config.advisor.notifyCritical,
      scanProgress,
      warnings,
    };
    const same = sameSessions && JSON.stringify({ ...last, sessions: undefined }) === JSON.stringify(rest);
    if (!same) this.last = { sessions, ...rest };
    return this.last;
  }

  private editedFiles(sessions: readonly Session[]): Map<string, ReadonlySet<string>> {
    const followed = ({ agent, id }: Session) =>
      this.trackers.find(({ provider }) => provider.id === agent)?.followed(id);
    return new Map(sessions.map((session) => [keyOf(session), followed(session)?.editedFiles ?? new Set()]));
  }
}

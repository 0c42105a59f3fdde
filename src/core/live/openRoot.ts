import { Catalog } from '../io/catalog';
import type { Presence } from '../model/presence';
import type { Environment, Source } from '../providers/provider';
import type { Root } from '../roots';
import { readingsOf, type RootReadings } from '../usage/limits';
import type { FollowedSession } from './followedSession';
import { RootSignals } from './rootSignals';

/** One of an agent's folders, and everything that has news of it. */
export class OpenRoot {
  readonly catalog: Catalog;
  readonly source: Source;
  readonly signals = new RootSignals();

  constructor(
    readonly root: Root,
    env: Environment,
    onChange: (sessionId: string) => void,
  ) {
    this.catalog = new Catalog(root.provider, root.path);
    this.source = root.provider.open(root.path, env, onChange);
  }

  presences(): Presence[] {
    const own = this.source.presences().filter(({ sessionId }) => !this.catalog.isSubagent(sessionId));
    return [...own, ...this.signals.presences((id) => this.source.announces(id, null))];
  }

  /** `sessions` are the agent's followed ones, as last described. */
  limitReadings(sessions: ReadonlyMap<string, FollowedSession>): RootReadings {
    const readings = [...this.signals.pasted];
    for (const session of sessions.values())
      if (session.source === this.source) readings.push(...session.limitReadings);
    for (const [id, { report }] of this.signals.sessions) {
      if (!report?.limits.length) continue;
      // A status line repeats the limits that came with the last reply, however long ago that was.
      const cachedAt = report.cache ? report.cache.expiresAt - report.cache.lifetime : 0;
      const repliedAt = Math.max(cachedAt, sessions.get(id)?.repliedBeforeReportAt ?? 0);
      const writtenAt = repliedAt || (this.catalog.filesOf(id).length > 0 ? this.catalog.modifiedAt(id) : Infinity);
      readings.push(...readingsOf(report.limits, Math.min(writtenAt, report.at), 'statusline'));
    }
    const { provider, path } = this.root;
    return { agent: provider.id, root: path, usualWindows: provider.limitWindows ?? [], readings };
  }
}

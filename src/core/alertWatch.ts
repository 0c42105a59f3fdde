import type { Alert } from '../protocol';
import { keyOf, type Session } from './model/session';
import { oneLine } from './model/text';
import { lineOf, textOf, titleOf } from './view/wording';

/** Long enough for what is being asked to reach the transcript, and for what happens together to be told together. */
const GATHER_FOR = 600;
const VERBS = { blocked: 'needs you', failed: 'failed', finished: 'finished' };

function newsOf({ state, stateSince, finishedAt, loading }: Session): { kind: Alert['kind']; at: string } | null {
  const at = finishedAt ?? stateSince;
  const kind = state === 'needs-input' ? 'blocked' : state === 'error' ? 'failed' : finishedAt && 'finished';
  return kind && at && !loading ? { kind, at } : null;
}

/** Tells of sessions that block, fail or finish from now on. One that has moved on by then is not mentioned. */
export class AlertWatch {
  private startedAt = Date.now();
  private readonly startedAfter = performance.now();
  private kinds = new Map<string, Alert['kind'] | undefined>();
  private sessions: readonly Session[] = [];
  private readonly due = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly tell: (alerts: Alert[]) => void) {}

  update(sessions: readonly Session[]): void {
    const before = this.kinds;
    // The clock may have been set back since.
    this.startedAt = Math.min(this.startedAt, Math.ceil(Date.now() - (performance.now() - this.startedAfter)));
    this.sessions = sessions;
    this.kinds = new Map();
    for (const session of sessions) {
      const [key, news] = [keyOf(session), newsOf(session)];
      this.kinds.set(key, news?.kind);
      if (news && news.kind !== before.get(key) && Date.parse(news.at) > this.startedAt) this.due.add(key);
    }
    if (this.due.size > 0) this.timer ??= setTimeout(() => this.flush(), GATHER_FOR);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private flush(): void {
    const alerts = this.sessions.flatMap((session): Alert[] => {
      const [id, news] = [keyOf(session), newsOf(session)];
      if (!news || !this.due.has(id)) return [];
      const title = `${oneLine(titleOf(session), 60) ?? ''} ${VERBS[news.kind]}`;
      return [{ id, ...news, title, text: oneLine(textOf(lineOf(session))) ?? '' }];
    });
    this.timer = undefined;
    this.due.clear();
    if (alerts.length > 0) this.tell(alerts);
  }
}

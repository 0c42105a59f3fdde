import { isDeepStrictEqual } from 'node:util';
import { Processes } from '../io/processes';
import { hasEnded, lastHookOf } from '../model/hooks';
import type { Presence } from '../model/presence';
import { signalsFrom, type Hooks, type Signal, type Signals } from '../model/signals';
import type { LimitReading } from '../usage/limits';

/** What has reached Lookout's own folder about one root: its sessions' payloads, and pasted limits. */
export class RootSignals {
  readonly sessions = new Map<string, Signals>();
  pasted: readonly LimitReading[] = [];
  onChange: (sessionId: string) => void = () => undefined;
  /** By session, and then by file. */
  private readonly saved = new Map<string, Map<string, Signal>>();
  /** Null once the process has gone. */
  private readonly holders = new Map<string, Presence | null>();
  private readonly processes = new Processes();

  /** A null signal means that the file has gone. */
  set(sessionId: string, file: string, signal: Signal | null): void {
    const files = this.saved.get(sessionId) ?? new Map<string, Signal>();
    const known = files.get(file);
    // A status line can be run every second, and saying the same again is no news.
    if (signal ? known?.type === 'status' && isDeepStrictEqual({ ...signal, at: known.at }, known) : !known) return;
    if (signal) files.set(file, signal);
    else files.delete(file);
    this.holders.delete(sessionId);
    if (files.size > 0) {
      this.saved.set(sessionId, files);
      this.sessions.set(sessionId, signalsFrom([...files.values()]));
    } else {
      this.saved.delete(sessionId);
      this.sessions.delete(sessionId);
    }
    this.onChange(sessionId);
  }

  /** The live processes that hooks have named, among the sessions that the agent itself would not announce. */
  presences(isAnnounced: (sessionId: string) => boolean): Presence[] {
    const presences: Presence[] = [];
    for (const [id, { hooks }] of this.sessions) {
      if (isAnnounced(id)) continue;
      const holder = this.holders.has(id) ? this.holders.get(id) : this.holderOf(id, hooks);
      const isAlive = holder?.pid && this.processes.stillRuns(holder.pid, null);
      this.holders.set(id, isAlive ? holder : null);
      if (isAlive) presences.push(holder);
    }
    return presences;
  }

  private holderOf(sessionId: string, hooks: Hooks): Presence | null {
    const last = lastHookOf(hooks);
    if (!last?.pid || hasEnded(hooks)) return null;
    const { pid, at, cwd } = last;
    const ancestors = this.processes.ancestorsIfRunning(pid, null, at);
    const unsaid = { status: null, detail: null, userTitle: null, agentTitle: null, host: null, version: null };
    const startedAt = hooks.started?.pid === pid ? hooks.started.at : 0;
    return ancestors && { ...unsaid, sessionId, pid, ancestors, cwd, startedAt, switchedAt: 0, statusAt: at };
  }
}

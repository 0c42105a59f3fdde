import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { causeOf, isMissing } from '../../io/errors';
import { loadJson } from '../../io/loadJson';
import { pidScope, Processes } from '../../io/processes';
import { asNumber, asPath, asText, asTime, type JsonObject } from '../../model/json';
import type { Presence } from '../../model/presence';
import type { Problem } from '../../model/snapshot';
import { oneLine } from '../../model/text';

/** The folder also holds key files, which are never opened. */
const ENTRY_NAME = /^\d+\.json$/;
const HOSTS = new Map([
  ['claude-vscode', 'the Claude Code panel'],
  ['claude-desktop', 'the Claude app'],
]);

interface Entry {
  /** The file's content, to tell a rewrite from a change. */
  text: string;
  pid: number;
  /** With the pid, this names one process for good: a reused pid has another start. */
  start: string | null;
  presence: Presence;
  alive: boolean;
}

/** Claude Code's `sessions/<pid>.json` files. One stays behind after kill -9, so each pid is checked. */
export class Registry {
  private readonly entries = new Map<string, Entry>();
  private readonly unreadable = new Map<string, string>();
  private readonly everListed = new Set<string>();
  private readonly processes = new Processes();
  private readable = false;

  constructor(private readonly folder: string) {}

  refresh(name?: string): void {
    const names = name === undefined ? new Set([...this.entries.keys(), ...this.list()]) : [name];
    for (const entry of names) if (ENTRY_NAME.test(entry)) this.read(entry);
  }

  presences(): Presence[] {
    const entries = [...this.entries.values()];
    for (const entry of entries) {
      entry.alive &&= entry.presence.pid === null || this.processes.runsOn(entry.pid, entry.start);
    }
    return entries.filter((entry) => entry.alive).map((entry) => entry.presence);
  }

  /** Versions before 2.1 keep no registry, even beside a newer one that does. */
  announces(sessionId: string, version: string | null): boolean {
    return this.everListed.has(sessionId) || (this.readable && !/^([01]\.|2\.0\.)/.test(version ?? ''));
  }

  problems(): Problem[] {
    return [...this.unreadable].map(([path, message]) => ({ path, message }));
  }

  /** An entry is named after its process. One that a dead process left broken hides nothing. */
  doubts(): Problem[] {
    const mayLive = (path: string) => path === this.folder || this.processes.stillRuns(parseInt(basename(path)), null);
    return this.problems().filter(({ path }) => mayLive(path));
  }

  private list(): string[] {
    this.unreadable.clear();
    try {
      const names = readdirSync(this.folder);
      this.readable = true;
      return names;
    } catch (error) {
      this.readable = false;
      if (!isMissing(error)) this.unreadable.set(this.folder, causeOf(error));
      return [];
    }
  }

  private read(name: string): void {
    const path = join(this.folder, name);
    const known = this.entries.get(name);
    const loaded = loadJson(path);
    this.unreadable.delete(path);
    if (loaded.kind === 'missing') this.entries.delete(name);
    // The file is rewritten in place. A read that lands in between keeps the last good value.
    if (loaded.kind === 'broken' && !known) this.unreadable.set(path, loaded.why);
    if (loaded.kind !== 'ok' || loaded.text === known?.text) return;

    const { value, text } = loaded;
    const sessionId = asText(value.sessionId);
    const pid = asNumber(value.pid) ?? parseInt(name, 10);
    if (!sessionId) return void this.unreadable.set(path, 'it names no session');
    this.everListed.add(sessionId);
    const start = asText(value.procStart) ?? asNumber(value.procStart)?.toString() ?? null;
    const startedAt = asTime(value.startedAt) ?? 0;
    const same = known?.alive && known.pid === pid && known.start === start && known.presence.pid !== null;
    const domain = asText(value.pidDomain);
    const ancestors = same
      ? known.presence.ancestors
      : isOtherSystem(domain)
        ? null
        : this.processes.ancestorsIfRunning(pid, start, loaded.modifiedAt);
    const unverifiable = ancestors === null && (isOtherSystem(domain) || isOtherLinux(domain));
    const process = { sessionId, startedAt, pid: unverifiable ? null : pid, ancestors: ancestors ?? [] };
    const presence = { ...process, ...announcementIn(value) };
    this.entries.set(name, { text, pid, start, presence, alive: ancestors !== null || unverifiable });
  }
}

/**
 * A container, WSL or another machine can share the folder, and its pids mean nothing here. `pidDomain` is "darwin",
 * "win32:<host>" or "linux:<machine id>:<pid namespace>".
 */
function isOtherSystem(domain: string | null): boolean {
  const platform = /^(darwin|win32|linux)\b/.exec(domain ?? '')?.[1];
  return platform !== undefined && platform !== process.platform;
}

/** Outside containers, every machine's namespace has the same number. */
function isOtherLinux(domain: string | null): boolean {
  const [, machine, namespace] = /^linux:(.*):(pid:\[\d+\])$/.exec(domain ?? '') ?? [];
  if (!namespace) return false;
  const own = pidScope();
  return namespace !== own.namespace || Boolean(machine && own.machine && machine !== own.machine);
}

function announcementIn(entry: JsonObject): Omit<Presence, 'sessionId' | 'startedAt' | 'pid' | 'ancestors'> {
  const status = statusIn(entry);
  const name = oneLine(asText(entry.name));
  const switchedAt = asTime(entry.sessionSince) ?? 0;
  // After /clear the entry still has the title of the conversation before.
  const namesThisSession = (asTime(entry.nameSince) ?? Infinity) >= switchedAt;
  return {
    status,
    switchedAt,
    statusAt: asTime(entry.statusUpdatedAt) ?? asTime(entry.updatedAt) ?? asTime(entry.startedAt) ?? 0,
    detail: status === 'dialog' && entry.waitingFor !== 'dialog open' ? oneLine(asText(entry.waitingFor)) : null,
    cwd: asPath(entry.cwd),
    userTitle: entry.nameSource === 'user' && namesThisSession ? name : null,
    agentTitle: entry.nameSource === 'auto' && namesThisSession ? name : null,
    host: hostIn(entry),
    version: oneLine(asText(entry.version)),
  };
}

function statusIn({ status, waitingFor }: JsonObject): Presence['status'] {
  if (status === 'busy' || status === 'idle') return status;
  // The turn is over and it is the user's move, though a command such as a dev server runs on.
  if (status === 'shell') return 'idle';
  if (status !== 'waiting') return null;
  if (waitingFor === 'input needed') return 'question';
  return /^(permission|approve)/.test(asText(waitingFor) ?? 'permission') ? 'permission' : 'dialog';
}

function hostIn(entry: JsonObject): string | null {
  const entrypoint = asText(entry.entrypoint) ?? '';
  const tmuxSession = oneLine(asText(entry.tmux)?.split(':')[0], 40);
  if (entrypoint.startsWith('sdk')) return 'a script or another app';
  return HOSTS.get(entrypoint) ?? (tmuxSession && `tmux session ${tmuxSession}`);
}

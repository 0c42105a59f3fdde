import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { uptime } from 'node:os';
import { dirname } from 'node:path';
import { SECOND } from '../../format';
import { codeOf } from './errors';
import { ProcessHandles } from './processHandles';

export interface ProcessInfo {
  parent: number;
  /** On Linux, clock ticks since boot. Elsewhere, epoch milliseconds. */
  start: number;
  /** On Linux, the program's name if it has a terminal. */
  interactive?: string | null;
}

const DEEPEST_TREE = 32;
const TICKS_PER_SECOND = 100;
/** A process registers after it starts. This allows for clocks that count whole seconds. */
const START_SLACK = 2 * SECOND;
const LIST_LIFETIME = 10 * SECOND;
const WINDOWS_LIST =
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object { ' +
  "'{0} {1} {2:r}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToUniversalTime() }";

/** Whether a process lives, is still the same one, and who started it. */
export class Processes {
  private readonly statLine = Buffer.alloc(1024);
  private readonly handles = new ProcessHandles();
  private list = new Map<number, ProcessInfo>();
  private listedAt = -Infinity;

  constructor(private readonly platform = process.platform) {}

  /**
   * The ancestors of `pid`, nearest first, or null if it is dead or is now another process. `startTicks` is its start
   * as /proc gave it, and `registeredAt` a time by which it had started.
   */
  ancestorsIfRunning(pid: number, startTicks: string | null, registeredAt: number): number[] | null {
    if (!this.stillRuns(pid, startTicks)) return null;
    let info = this.infoOf(pid, registeredAt);
    // Ticks are proof. A time of day is the lesser test, since setting the clock moves it.
    const proven = this.platform === 'linux' && isTicks(startTicks);
    if (info && !proven && this.startTimeOf(info) > registeredAt + START_SLACK) return null;
    const ancestors: number[] = [];
    while (info && info.parent > 1 && ancestors.length < DEEPEST_TREE) {
      const parent = this.platform === 'linux' ? this.readStat(info.parent) : this.list.get(info.parent);
      // Windows goes on naming a parent that has ended, and soon gives its pid to another process.
      if (this.platform === 'win32' && (!parent || parent.start > info.start)) break;
      ancestors.push(info.parent);
      info = parent;
    }
    return ancestors;
  }

  /** The same as `stillRuns`, and far cheaper for a process that is asked about every second. */
  runsOn(pid: number, startTicks: string | null): boolean {
    if (this.handles.confirms(pid)) return true;
    const runs = this.stillRuns(pid, startTicks);
    if (runs && this.platform === 'linux') this.handles.hold(pid);
    return runs;
  }

  stillRuns(pid: number, startTicks: string | null): boolean {
    if (!Number.isInteger(pid) || pid <= 0) return false;
    if (this.platform === 'linux') {
      const info = this.readStat(pid);
      return info !== undefined && (!isTicks(startTicks) || info.start === Number(startTicks));
    }
    try {
      return process.kill(pid, 0);
    } catch (error) {
      return codeOf(error) === 'EPERM';
    }
  }

  /** The processes of this program that have a terminal. Only Linux can say. */
  inTerminals(name: string): { pid: number; startedAt: number }[] {
    const pids = this.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Boolean) : [];
    return pids.flatMap((pid) => {
      const info = this.readStat(pid);
      return info?.interactive === name ? { pid, startedAt: this.startTimeOf(info) } : [];
    });
  }

  private startTimeOf({ start }: ProcessInfo): number {
    return this.platform === 'linux' ? Date.now() - (uptime() - start / TICKS_PER_SECOND) * SECOND : start;
  }

  /** A list takes a second on Windows, so one serves for every process that had started by then. */
  private infoOf(pid: number, startedBy: number): ProcessInfo | undefined {
    if (this.platform === 'linux') return this.readStat(pid);
    const now = Date.now();
    if (this.listedAt < Math.min(startedBy, now) || Math.abs(now - this.listedAt) > LIST_LIFETIME) {
      this.list = parseProcessList(this.runList());
      this.listedAt = now;
    }
    return this.list.get(pid);
  }

  private readStat(pid: number): ProcessInfo | undefined {
    let file: number | undefined;
    try {
      file = openSync(`/proc/${pid}/stat`, 'r');
      const line = this.statLine.toString('latin1', 0, readSync(file, this.statLine));
      // The program's name comes in brackets, and may hold spaces and brackets itself.
      const fields = line.slice(line.lastIndexOf(')') + 2).split(' ', 20);
      const isZombie = fields[0] === 'Z' || fields[0] === 'X';
      const interactive = fields[4] === '0' ? null : line.slice(line.indexOf('(') + 1, line.lastIndexOf(')'));
      return isZombie ? undefined : { parent: Number(fields[1]), start: Number(fields[19]), interactive };
    } catch {
      return undefined;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  /** Empty if the list cannot be had. Not knowing must not turn a live session into a closed one. */
  private runList(): string {
    // Windows looks for a program in the working folder first, and that may be a stranger's repository.
    const cwd = dirname(process.execPath);
    const options = { cwd, encoding: 'utf8', timeout: 5 * SECOND, windowsHide: true, stdio: 'pipe' } as const;
    try {
      return this.platform === 'win32'
        ? execFileSync('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_LIST], options)
        : execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,lstart='], { ...options, env: { LC_ALL: 'C', TZ: 'UTC' } });
    } catch {
      return '';
    }
  }
}

/** Null unless this is Linux, and the process is the user's own. */
export function workingFolderOf(pid: number): string | null {
  return orNull(() => readlinkSync(`/proc/${pid}/cwd`));
}

/** What a pid is unique within, on Linux. Null for what cannot be read. */
export function pidScope(): { machine: string | null; namespace: string | null } {
  return {
    machine: orNull(() => readFileSync('/etc/machine-id', 'latin1').trim()),
    namespace: orNull(() => readlinkSync('/proc/self/ns/pid')),
  };
}

function orNull(read: () => string): string | null {
  try {
    return read();
  } catch {
    return null;
  }
}

function isTicks(start: string | null): boolean {
  return /^\d+$/.test(start ?? '');
}

/** Lines of "pid, parent, start in UTC". */
export function parseProcessList(text: string): Map<number, ProcessInfo> {
  const rows = [...text.matchAll(/^\s*(\d+)\s+(\d+)\s+(.+?)(?: GMT)?\s*$/gm)];
  return new Map(
    rows.map(([, pid, parent, start]) => [
      Number(pid),
      { parent: Number(parent), start: Date.parse(`${start ?? ''} GMT`) },
    ]),
  );
}

import { SECOND } from '../../../format';
import { realPath } from '../../io/paths';
import { workingFolderOf, type Processes } from '../../io/processes';
import type { Presence } from '../../model/presence';

/** A terminal opens its first thread this soon after it starts, even if it has to start the daemon first. */
const OPENS_WITHIN = 20 * SECOND;
/** A process's start is known to about this. */
const CLOCK_SLACK = 100;

/**
 * The terminal's `codex` that shows one of the daemon's threads. Nothing records that, so it is the only one in the
 * thread's folder, or else the one that started just before the thread. Null when neither settles it.
 */
export function clientOf(
  { startedAt }: Presence,
  cwd: string,
  holders: ReadonlySet<number | null>,
  processes: Processes,
): Pick<Presence, 'pid' | 'ancestors'> | null {
  const here = processes
    .inTerminals('codex')
    .filter(({ pid }) => !holders.has(pid) && workingFolderOf(pid) === realPath(cwd))
    .filter((client) => client.startedAt <= startedAt + CLOCK_SLACK)
    .sort((a, b) => b.startedAt - a.startedAt);
  const [latest, earlier] = here;
  if (!latest || (earlier && startedAt - latest.startedAt > OPENS_WITHIN)) return null;
  const ancestors = processes.ancestorsIfRunning(latest.pid, null, Date.now());
  return ancestors && { pid: latest.pid, ancestors };
}

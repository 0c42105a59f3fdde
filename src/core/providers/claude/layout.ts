import type { Placement } from '../provider';

export type Role = 'transcript' | 'agent-meta' | 'model-calls' | 'title-note';

export const SHELVES = 'projects';
/** Lookout's own addition, which mirrors `projects`. Claude Code neither lists it nor cleans it up. */
export const ARCHIVE = 'lookout-archive';

/**
 *     sessions/<pid>.json                                        the live registry
 *     projects/<folder>/<id>.jsonl                               a session
 *     projects/<folder>/agent-<agent>.jsonl                      a sub-agent, in 2.0
 *     projects/<folder>/<id>/custom-title.json                   who gave it its title
 *     projects/<folder>/<id>/subagents/…/agent-<agent>.jsonl     a sub-agent, with its .meta.json
 *     projects/<folder>/<id>/subagents/model-calls/calls.jsonl.record    compaction calls
 *
 * `<folder>` is a lossy spelling of the working directory, so it is never decoded.
 */
export function place(path: readonly string[], isFolder: boolean): Placement | null {
  if (path[0] === ARCHIVE) {
    const placement = place([SHELVES, ...path.slice(1)], isFolder);
    return placement?.kind === 'file' ? { ...placement, archived: true } : placement;
  }
  const [top, , sessionId, section] = path;
  const name = path.at(-1) ?? '';
  if (top === 'sessions') return isFolder && path.length === 1 ? { kind: 'registry' } : null;
  if (top !== SHELVES) return null;
  if (sessionId === undefined) return isFolder ? { kind: 'shelf' } : null;
  if (section === 'custom-title.json' && !isFolder) return file(sessionId, null, 'title-note');
  if (section === undefined ? name === 'memory' : section !== 'subagents') return null;
  if (isFolder) return { kind: 'session-folder', sessionId };

  const agent = /^agent-(.+?)\.(jsonl|meta\.json)$/.exec(name);
  const owner = section === undefined ? null : sessionId;
  if (agent) return file(owner, agent[1] ?? null, agent[2] === 'jsonl' ? 'transcript' : 'agent-meta');
  if (owner) return name === 'calls.jsonl.record' ? file(owner, null, 'model-calls') : null;
  return name.endsWith('.jsonl') ? file(name.slice(0, -'.jsonl'.length), null, 'transcript') : null;
}

function file(sessionId: string | null, thread: string | null, role: Role): Placement {
  return {
    kind: 'file',
    format: role === 'agent-meta' || role === 'title-note' ? 'document' : 'lines',
    sessionId,
    thread,
    role,
  };
}

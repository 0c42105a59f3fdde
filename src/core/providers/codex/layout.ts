import { asObject, asText, parseObject, type JsonObject } from '../../model/json';
import type { Owner, Placement, SessionFile } from '../provider';

export const LOCKS = 'thread-writer-locks';
const ARCHIVE = 'archived_sessions';
const ROLLOUT = /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_[\da-f-]+)?\.jsonl(?:\.zst)?$/i;

/**
 *     thread-writer-locks/<id>.lock                      held while a thread is open
 *     sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl      a thread, which may be a sub-agent's
 *     sessions/YYYY/MM/DD/rollout-<time>-<id>_<n>.jsonl  the same thread after a rewind
 *     archived_sessions/rollout-…                        either, and either may end in .zst
 */
export function place(path: readonly string[], isFolder: boolean): Placement | null {
  const [top] = path;
  if (top === LOCKS) return isFolder && path.length === 1 ? { kind: 'registry' } : null;
  if (top !== 'sessions' && top !== ARCHIVE) return null;
  if (isFolder) return { kind: 'shelf' };
  const thread = ROLLOUT.exec(path.at(-1) ?? '')?.[1];
  if (!thread) return null;
  return { kind: 'file', format: 'lines', sessionId: null, thread, role: 'rollout', archived: top === ARCHIVE };
}

export function ownerOf(firstLine: Buffer, { thread }: SessionFile): Owner | null {
  // A stray line would pass for one that names no parent.
  if (thread === null || !firstLine.includes('"type"')) return null;
  // The line is some 20 KB of instructions, and is parsed only if it may name a parent.
  const meta = firstLine.includes('"parent_thread_id"') ? asObject(parseObject(firstLine.toString())?.payload) : {};
  const parent = parentIn(meta);
  if (parent === null || parent === thread) return { sessionId: thread, thread: null };
  const root = asText(meta.session_id);
  return { sessionId: root !== null && root !== thread ? root : parent, thread };
}

/** The thread that started a sub-agent or a reviewer. Older versions name it only in `source`. */
export function parentIn(meta: JsonObject): string | null {
  return asText(meta.parent_thread_id) ?? asText(spawnIn(meta).parent_thread_id);
}

export function spawnIn(meta: JsonObject): JsonObject {
  return asObject(asObject(asObject(meta.source).subagent).thread_spawn);
}

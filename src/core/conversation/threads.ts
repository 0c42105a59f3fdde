import type { ThreadAddress } from '../../protocol/reader';
import type { CatalogFile } from '../io/catalog';
import type { AgentTracker } from '../live/agentTracker';
import type { ThreadId } from '../model/events';
import type { Narrator } from '../model/passage';
import { keyOf } from '../model/session';

/** Where one conversation is written, and how to read it. */
export interface StoredThread {
  tracker: AgentTracker;
  sessionId: string;
  address: ThreadAddress;
  /** Oldest first. */
  files: CatalogFile[];
  narrate: Narrator;
}

/** A session's own conversation and its sub-agents'. */
export function threadsOf(tracker: AgentTracker, sessionId: string): StoredThread[] {
  const threads = new Map<ThreadId, StoredThread>();
  const id = keyOf({ agent: tracker.provider.id, id: sessionId });
  for (const file of tracker.filesOf(sessionId).sort(byName)) {
    const narrate = tracker.provider.narratorOf(file);
    if (!narrate) continue;
    const address = { id, agentId: file.thread };
    const thread = threads.get(file.thread) ?? {
      tracker,
      sessionId,
      address,
      files: [],
      narrate: file.thread === null ? narrate : asSubagents(narrate),
    };
    thread.files.push(file);
    threads.set(file.thread, thread);
  }
  return [...threads.values()];
}

/** A sub-agent's prompts come from the agent that started it, not from the user. */
function asSubagents(narrate: Narrator): Narrator {
  return (line) => {
    const narration = narrate(line);
    const passages = narration.passages.map((one) => (one.kind === 'prompt' ? { ...one, label: 'Task' } : one));
    return { ...narration, passages };
  };
}

/** An archived file is older than one in use. */
function byName(a: CatalogFile, b: CatalogFile): number {
  return Number(b.archived ?? false) - Number(a.archived ?? false) || (a.path < b.path ? -1 : 1);
}

import type { SubagentFacts, ThreadId } from './events';
import type { Subagent } from './session';
import { EMPTY_THREAD, type Ending, type Thread } from './thread';

export interface SubagentNode extends SubagentFacts {
  id: string;
  thread: Thread;
  state: Subagent['state'];
}

/**
 * Every sub-agent of a session, each followed by its children, in the order that they started. With `mayInherit`, the
 * session is at work in a process that had another before it.
 */
export function subagentTree(
  threads: ReadonlyMap<ThreadId, Thread>,
  mayInherit: boolean,
  handedOn?: ReadonlySet<ThreadId>,
): SubagentNode[] {
  const nodes = new Map<string, SubagentNode>();
  const endings = new Map<string, Ending>();
  const spawnedHere = new Set<string>();
  const nodeOf = (id: string): SubagentNode => {
    const thread = threads.get(id) ?? EMPTY_THREAD;
    const node = nodes.get(id) ?? {
      id,
      thread,
      state: 'running',
      description: null,
      type: null,
      parentId: null,
      callId: null,
      stopped: false,
    };
    nodes.set(id, node);
    return node;
  };

  for (const [threadId, thread] of threads) {
    if (threadId !== null) nodeOf(threadId);
    for (const [id, ending] of thread.endings) if (ending.at >= (endings.get(id)?.at ?? 0)) endings.set(id, ending);
    for (const [id, facts] of thread.subagents) {
      // A fork copies the calls that started its parent's sub-agents, but not their files.
      if (!threads.has(id)) continue;
      const node = nodeOf(id);
      if (threadId !== id) spawnedHere.add(id);
      node.description ??= facts.description ?? null;
      node.type ??= facts.type ?? null;
      node.callId ??= facts.callId ?? null;
      node.stopped ||= facts.stopped ?? false;
      node.parentId ??= facts.parentId ?? (threadId === id ? null : threadId);
    }
  }

  for (const node of nodes.values()) {
    node.description ??= node.thread.firstPrompt;
    node.state = handedOn?.has(node.id)
      ? 'done'
      : ownState(node.thread, endings.get(node.id) ?? endings.get(node.callId ?? ''));
  }
  // Clearing a session copies its sub-agents' descriptions to the next one, long before any writes a line there.
  const belongs = ({ id, thread, state, stopped }: SubagentNode) =>
    thread.turn !== 'none' || spawnedHere.has(id) || (mayInherit && state === 'running' && !stopped);
  return inTreeOrder([...nodes.values()].filter(belongs));
}

/** Done is reversible: lines newer than the notice of its end mean that the agent was woken. */
function ownState(thread: Thread, ending: Ending | undefined): Subagent['state'] {
  if (ending && ending.at >= thread.lastAt) return ending.outcome;
  if (thread.turn === 'completed') return 'done';
  return thread.turn === 'failed' || thread.turn === 'interrupted' ? 'failed' : 'running';
}

function inTreeOrder(nodes: SubagentNode[]): SubagentNode[] {
  const startOf = (node: SubagentNode) => node.thread.firstAt || Number.MAX_SAFE_INTEGER;
  nodes.sort((a, b) => startOf(a) - startOf(b) || (a.id < b.id ? -1 : 1));
  const children = new Map<string | null, SubagentNode[]>(nodes.map((node) => [node.id, []]));
  for (const node of nodes) children.get(node.parentId)?.push(node);

  const ordered = new Set<SubagentNode>();
  const visit = (node: SubagentNode): void => {
    if (ordered.has(node)) return;
    ordered.add(node);
    for (const child of children.get(node.id) ?? []) {
      visit(child);
      if (child.state === 'running' && node.state === 'done') node.state = 'running';
    }
  };
  nodes.filter((node) => !children.has(node.parentId)).forEach(visit);
  // Whatever is left names a parent in a cycle, and still has spend to show.
  nodes.forEach(visit);
  return [...ordered];
}

/** The state of a sub-agent whose session is no longer at work: it cannot still be running. */
export function stateAtRest({ state, thread }: SubagentNode): Subagent['state'] {
  if (state !== 'running') return state;
  return thread.lastStep === 'reply' ? 'done' : 'failed';
}

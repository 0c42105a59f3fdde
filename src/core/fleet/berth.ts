import { asNumber, asObject, asObjects, asText } from '../model/json';
import type { Session } from '../model/session';

/** The agent of a plain shell's card. */
export const SHELL = 'shell';

/** A terminal that Lookout started, or will start again. It outlasts its process, and its session's `/clear`. */
export interface Berth {
  id: string;
  agent: string;
  sessionId: string;
  cwd: string;
  /** The agent's folder that has its transcript. Null for the one that the agent uses by itself. */
  root: string | null;
  title: string | null;
  /** False while there is no conversation to resume. */
  prompted: boolean;
  startedAt: number;
  /** The terminal's process. */
  pid: number | null;
  /** A time by which that process had started. */
  pidAt: number;
  launchId: string | null;
  model: string | null;
  effort: string | null;
  /** The session that has been told the title which its agent chose. */
  titledSession: string | null;
}

/** Whether there is anything to resume. A fork has its parent's conversation before it has a prompt of its own. */
export function hasConversation({ usage, titleSource, state, forkedFrom }: Session): boolean {
  return (
    usage.requests > 0 ||
    titleSource === 'prompt' ||
    titleSource === 'agent' ||
    state === 'error' ||
    forkedFrom !== null
  );
}

export function storedBerths(berths: readonly Berth[]): unknown {
  return { version: 1, berths };
}

export function berthsFrom(stored: unknown): Berth[] {
  return asObjects(asObject(stored).berths).flatMap((berth) => {
    const [id, agent, sessionId, cwd] = [berth.id, berth.agent, berth.sessionId, berth.cwd].map(asText);
    if (!id || !agent || !sessionId || !cwd) return [];
    return {
      id,
      agent,
      sessionId,
      cwd,
      root: asText(berth.root),
      title: asText(berth.title),
      prompted: berth.prompted === true,
      startedAt: asNumber(berth.startedAt) ?? 0,
      pid: asNumber(berth.pid),
      pidAt: asNumber(berth.pidAt) ?? 0,
      launchId: asText(berth.launchId),
      model: asText(berth.model),
      effort: asText(berth.effort),
      titledSession: asText(berth.titledSession),
    };
  });
}

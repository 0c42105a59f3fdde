import { join } from 'node:path';

/** The two flat folders that the scripts save to. Neither exists before its first payload. */
export function payloadFolders(home: string): { status: string; hooks: string } {
  return { status: join(home, 'live', 'status'), hooks: join(home, 'live', 'hooks') };
}

export interface PayloadName {
  agent: string;
  sessionId: string;
  /** The hook's event; null for a status line. */
  event: string | null;
}

/** Reads `<agent>.<session>[.<event>].json`. Null for any other name, such as a file still being written. */
export function parsePayloadName(name: string): PayloadName | null {
  const [, agent, sessionId, event = null] = /^([a-z]+)\.([\w-]{1,64})(?:\.([\w-]{1,64}))?\.json$/.exec(name) ?? [];
  return agent && sessionId ? { agent, sessionId, event } : null;
}

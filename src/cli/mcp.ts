import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createServer } from '../hooks/mcp/server';
import type { Host } from './host';

/** Serves until the agent closes the input. */
export function serveMcp({ version, terminal }: Host): void {
  serveStdio(() => createServer(version), { onerror: ({ message }) => terminal.warn(message) });
}

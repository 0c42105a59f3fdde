import { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

// Every word here is sent with each of the user's requests.
const INSTRUCTIONS =
  'update_state sets this session’s card on the user’s board. Call it at the start of a task, at milestones and when blocked, alongside other tool calls.';

const text = (meaning: string) => z.string().nullish().describe(meaning);

const state = z.object({
  title: text('The task, in a few words'),
  tldr: text('Where it stands, in one line'),
  progress: z.object({ value: z.number().min(0).max(1), label: z.string().optional() }).nullish(),
  needsInput: text('What you need from the user'),
  error: text('What failed'),
  skill: text('The skill in use'),
});

/** The agent writes each call to its transcript, and cards read it there, so the server only checks and answers. */
export function createServer(version: string): McpServer {
  const server = new McpServer({ name: 'lookout', version }, { instructions: INSTRUCTIONS });
  server.registerTool(
    'update_state',
    {
      description: 'Update this session’s card. An absent field keeps its value; null clears it.',
      inputSchema: state,
      // Plan mode refuses a tool that is not read-only, and a deferred one costs a request to look up.
      annotations: { readOnlyHint: true, openWorldHint: false },
      _meta: { 'anthropic/alwaysLoad': true },
    },
    () => ({ content: [{ type: 'text', text: 'Updated.' }] }),
  );
  return server;
}

// The MCP server, until the agent closes its input. It is a program of its own, since the editor's Node runs it too.
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../package.json';
import { exitPromptly } from './core/io/exit';
import { printable } from './core/model/text';
import { createServer } from './hooks/mcp/server';

serveStdio(() => createServer(version), { onerror: ({ message }) => console.error(`lookout: ${printable(message)}`) });
process.once('beforeExit', exitPromptly);

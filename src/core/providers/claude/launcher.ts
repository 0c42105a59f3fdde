import type { Launcher, LaunchRequest } from '../../../api';
import { relativeTo } from '../../model/text';
import { EFFORTS } from '../efforts';

const SERVER = 'lookout';

/** A mention cannot hold a quote, and reads "#" as the start of a line range. Such a file is only named. */
function mention(path: string): string {
  return /["#]/.test(path) ? `(read the file ${JSON.stringify(path)})` : `@"${path}"`;
}

function firstMessage({ message, files = [], cwd }: LaunchRequest): string[] {
  const mentions = files.map((path) => mention(relativeTo(cwd, path)));
  // Even after "--", a lone word such as "update" is taken for a subcommand, unless a space follows it.
  if (message) return ['--', `${[message, ...mentions].join(' ')} `];
  return mentions.length > 0 ? [`--prefill=${mentions.join(' ')}`] : [];
}

export const EXTENSION = 'anthropic.claude-code';

export const launcher: Launcher = {
  command: 'claude',
  resumes: true,
  takes: ['message', 'files'],
  installAdvice: 'Install Claude Code (https://code.claude.com/docs/en/setup)',
  installFolders: ['.local/bin', '.claude/local'],
  extension: { id: EXTENSION, folder: 'resources/native-binary' },
  parentVariables: [
    'AI_AGENT',
    'CLAUDECODE',
    'CLAUDE_CODE_CHILD_NOTES_DIR',
    'CLAUDE_CODE_CHILD_SESSION',
    'CLAUDE_CODE_ENTRYPOINT',
    'CLAUDE_CODE_EXECPATH',
    'CLAUDE_CODE_MESSAGING_SOCKET',
    'CLAUDE_CODE_MESSAGING_TOKEN',
    'CLAUDE_CODE_PERSONS_COREDUMP_FILTER',
    'CLAUDE_CODE_SESSION_ATTENDED',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS',
    'CLAUDE_EFFORT',
    'CLAUDE_PID',
  ],
  models: [
    { value: 'fable', label: 'Fable', description: 'The most capable, and the dearest' },
    { value: 'opus', label: 'Opus', description: 'For complex work' },
    { value: 'sonnet', label: 'Sonnet', description: 'For routine work, at a lower price' },
    { value: 'haiku', label: 'Haiku', description: 'The fastest and the cheapest' },
    { value: 'opusplan', label: 'Opus, then Sonnet', description: 'Opus in plan mode, and Sonnet outside it' },
  ],
  efforts: EFFORTS,
  commands: [
    { line: '/context', description: 'Show what fills the context window', button: 'context' },
    {
      line: '/usage',
      description: 'Show the plan’s limits and this session’s cost',
      showsLimits: true,
      button: 'usage',
    },
    {
      line: '/compact',
      description: 'Replace the conversation with a summary of it',
      confirm: true,
      button: 'compact',
    },
    { line: '/model', description: 'Choose the model', button: 'model' },
    { line: '/effort', description: 'Choose how much the model thinks' },
    { line: '/rewind', description: 'Go back to an earlier message' },
    { line: '/diff', description: 'Show the uncommitted changes' },
    { line: '/export', description: 'Save or copy the conversation' },
    { line: '/memory', description: 'Edit the memory files' },
    { line: '/permissions', description: 'Edit which tools may run unasked' },
    { line: '/mcp', description: 'Manage MCP servers' },
    { line: '/hooks', description: 'Show the hooks' },
    { line: '/config', description: 'Open the settings' },
    { line: '/status', description: 'Show the version, account and model' },
    { line: '/help', description: 'List every command and key' },
  ],
  prompt: {
    // The space does not break. In menus, and in the box that starts background sessions, it is an ordinary one.
    marker: '❯\u00a0',
    otherMarkers: ['!\u00a0'],
    edge: '^─',
    scrolledEdge: '^─+ ↑ \\d+ more ─',
    busyHint: '· esc to interrupt|^\\s*Send or clear your message to answer',
    busyWhenTinted: true,
    foldedPaste: '^\\[Pasted text #\\d+[^\\]]*\\]$',
    // The offer to make auto mode the default comes a moment after the box, and Enter would accept it.
    warmUp: 1000,
    // Ctrl+C empties the box too, but a second one ends the session. Ctrl+Y brings back what these delete.
    keys: { interrupt: '\x1b', deleteLine: '\x0b\x15', nextMode: '\x1b[Z' },
  },
  clearLine: '/clear',
  renameLine: (title) => `/rename ${title}`,

  // Each value is joined to its flag, so that it can never be read as another.
  argsFor(request) {
    const { kind, sessionId, model, effort, stateServer } = request;
    const args = [`--${kind === 'new' ? 'session-id' : 'resume'}=${sessionId}`];
    if (model) args.push(`--model=${model}`);
    if (effort) args.push(`--effort=${effort}`);
    if (stateServer) {
      const config = JSON.stringify({ mcpServers: { [SERVER]: stateServer } });
      args.push(`--mcp-config=${config}`, `--allowedTools=mcp__${SERVER}__update_state`);
    }
    return [...args, ...firstMessage(request)];
  },
};

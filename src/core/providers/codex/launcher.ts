import type { Launcher, LaunchRequest, StateServer } from '../../../api';
import { relativeTo } from '../../model/text';
import { EFFORTS } from '../efforts';

/** Codex splits this option's value at commas. */
const IMAGE = /^[^,]+\.(png|jpe?g|gif|webp)$/i;

/** A JSON string is also a TOML one. */
function inToml({ command, args, env }: StateServer): string {
  const variables = Object.entries(env).map(([name, value]) => `${JSON.stringify(name)}=${JSON.stringify(value)}`);
  return `{command=${JSON.stringify(command)},args=${JSON.stringify(args)},env={${variables.join(',')}}}`;
}

/** Only images can be attached. Any other file is named, for the agent to read. */
function firstMessage({ message, files = [], cwd }: LaunchRequest): string[] {
  if (!message) return [];
  const images = files.filter((path) => IMAGE.test(path));
  const named = files.filter((path) => !images.includes(path)).map((path) => JSON.stringify(relativeTo(cwd, path)));
  const text = named.length > 0 ? `${message}\n\nRead ${named.join(', ')}.` : message;
  return [...images.map((path) => `--image=${path}`), '--', text];
}

export const launcher: Launcher = {
  command: 'codex',
  resumes: true,
  takes: ['message', 'files'],
  installAdvice: 'Install Codex (npm install -g @openai/codex)',
  installFolders: ['.local/bin'],
  parentVariables: [
    'CODEX_CI',
    'CODEX_SANDBOX',
    'CODEX_SANDBOX_NETWORK_DISABLED',
    'CODEX_SESSION_ID',
    'CODEX_THREAD_ID',
  ],
  models: [
    { value: 'gpt-6.3-astra', label: 'GPT-6.3 Astra', description: 'The most capable, and the dearest' },
    { value: 'gpt-6.2-sol', label: 'GPT-6.2 Sol', description: 'For most work, with a larger window' },
    { value: 'gpt-6.1-terra', label: 'GPT-6.1 Terra', description: 'For routine work, at a lower price' },
    { value: 'gpt-6-luna', label: 'GPT-6 Luna', description: 'The fastest and the cheapest' },
  ],
  efforts: EFFORTS,
  commands: [
    { line: '/status', description: 'Show the context, the tokens used and the limits', button: 'context' },
    {
      line: '/compact',
      description: 'Replace the conversation with a summary of it',
      confirm: true,
      button: 'compact',
    },
    { line: '/model', description: 'Choose the model and its effort', button: 'model' },
    { line: '/fast', description: 'Switch the faster, dearer service tier on or off' },
    { line: '/plan', description: 'Plan before changing anything' },
    { line: '/review', description: 'Review the changes' },
    { line: '/diff', description: 'Show the uncommitted changes' },
    { line: '/new', description: 'Start another conversation in this terminal' },
    { line: '/fork', description: 'Go on in a copy of this conversation' },
    { line: '/export', description: 'Save or copy the conversation' },
    { line: '/permissions', description: 'Choose what may run unasked' },
    { line: '/mcp', description: 'Show the MCP servers' },
    { line: '/hooks', description: 'Review the hooks' },
    { line: '/skills', description: 'Show the skills' },
    { line: '/ps', description: 'Show the commands that run in the background' },
  ],
  prompt: {
    marker: '› ',
    otherMarkers: ['! '],
    // The box is ruled, or else tinted and padded where the terminal tells its colours.
    edge: '^(─|\\s*$)',
    alwaysHints: true,
    scrolledEdge: '(?!)',
    busyHint: 'esc to interrupt\\)',
    busyWhenTinted: false,
    foldedPaste: '^\\[Pasted Content \\d+ chars\\]$',
    // The box is drawn before it takes Enter.
    warmUp: 1000,
    keys: { interrupt: '\x1b', deleteLine: '\x0b\x15', nextMode: '\x1b[Z' },
  },
  // Unlike /new, it asks nothing.
  clearLine: '/clear',
  renameLine: (title) => `/rename ${title}`,

  readTitle(title) {
    const sessionPrefix = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]+/.exec(title)?.[0];
    return sessionPrefix ? { sessionPrefix, asks: title.includes('Action Required') } : null;
  },

  faultOf: ({ message, files }) =>
    files?.length && !message ? 'Codex takes attached files only with a first message. Write one too.' : null,

  // With no daemon, the terminal's own process holds the thread, and the thread ends with the terminal.
  argsFor(request) {
    const { kind, sessionId, model, effort, stateServer } = request;
    const args = ['--no-daemon', '--config=tui.terminal_title=["activity","thread-id"]'];
    if (model) args.push(`--model=${model}`);
    if (effort) args.push(`--config=model_reasoning_effort="${effort}"`);
    if (stateServer) args.push(`--config=mcp_servers.lookout=${inToml(stateServer)}`);
    return [...(kind === 'resume' ? ['resume', sessionId] : []), ...args, ...firstMessage(request)];
  },
};

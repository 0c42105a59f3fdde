import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { version } from '../../package.json';
import { ClaudeTerminal } from '../support/claudeTerminal';
import { lookout } from '../support/cli';
import { limitHeaders, startMessagesApi, text, tool } from '../support/messagesApi';
import { savedPayloads } from '../support/payloads';
import { setUpClaude } from '../support/realClaude';
import { PROJECT, until, useSandbox } from '../support/sandbox';
import { AWKWARD_HOME, commandEntry } from '../support/setup';

const TOOL = 'mcp__lookout__update_state';
const STATE = { title: 'Fix the cart', progress: { value: 0.4, label: '2 of 5' }, needsInput: null };
const RESETS_AT = Math.floor(Date.now() / 1000) + 7200;
const OWN_STATUS_LINE = String.raw`printf '\033[35m%s\033[0m\nsecond "line" é\n' "it's $(grep -o 'Opus [0-9.]*')"`;
const answer = (words, output) => [
  { blocks: [text(words)], usage: { input_tokens: 10, cache_read_input_tokens: 123_990, output_tokens: output } },
];
const SCRIPT = {
  one: answer('First answer.', 1000),
  two: answer('Second answer.', 2000),
  three: answer('Third answer.', 3000),
  touch: [{ blocks: [tool('Bash', { command: 'touch made.txt' })] }, { blocks: [text('Touched.')] }],
  report: [{ blocks: [tool(TOOL, STATE)] }, { blocks: [text('Reported.')] }],
};

describe('set-up, with the real Claude Code and only the files of the .vsix', () => {
  let sandbox, claude, shop, home, extension, requests;
  useSandbox((next) => (sandbox = next));

  async function prepare(options) {
    requests = [];
    [shop, home] = [sandbox.folder('shop'), join(sandbox.home, AWKWARD_HOME)];
    const headers = limitHeaders({ used: 0.69, resetsAt: RESETS_AT }, { used: 0.49, resetsAt: RESETS_AT + 86_400 });
    const api = await startMessagesApi(sandbox, SCRIPT, {}, { headers, onRequest: (body) => requests.push(body) });
    claude = setUpClaude(sandbox, api, [shop], options);
    mkdirSync(sandbox.root);
    execFileSync('unzip', ['-q', join(PROJECT, `agent-lookout-${version}.vsix`), '-d', sandbox.folder('vsix')]);
    extension = join(sandbox.home, 'vsix', 'extension');
  }
  const program = () => join(extension, 'dist', 'lookout.cjs');
  const setup = (...args) =>
    execFileSync(process.execPath, [program(), 'setup', ...args], {
      env: { ...sandbox.env, LOOKOUT_HOME: home },
      cwd: shop,
    });
  const start = (options) => ClaudeTerminal.start(sandbox, claude, shop, options);
  const writeSettings = (settings) => writeFileSync(join(sandbox.root, 'settings.json'), JSON.stringify(settings));
  const savedOf = (kind, { id }) => savedPayloads(home, kind).filter(({ sessionId }) => sessionId === id);

  /** A turn that needs a permission, so that every hook of a turn fires. */
  async function touch(terminal, whileAsked) {
    await terminal.type('Make a file #touch');
    await terminal.shows(/Do you want to proceed/);
    await whileAsked?.();
    // A dialog ignores keys for its first moments.
    await until(() => {
      terminal.press('Enter');
      return !terminal.screen().includes('Do you want to proceed');
    });
    await terminal.shows(/Touched\./);
    await terminal.idle();
  }

  it('shows the user’s status line the same when wrapped', async () => {
    await prepare();
    writeSettings({ statusLine: commandEntry(OWN_STATUS_LINE, { padding: 3 }) });
    const statusLineOf = async (terminal) => {
      await terminal.shows(/it's Opus 5\.6\n +second "line" é/);
      return terminal
        .screen('-e')
        .match(/.*it's Opus 5\.6|.*second "line" é/g)
        .join('\n');
    };
    const before = await statusLineOf(await start());
    setup('enable', 'statusline', '--yes');
    const wrapped = await start();
    assert.equal(await statusLineOf(wrapped), before);
    assert.ok(before.includes('\x1b[35m'));
    assert.equal(savedOf('status', wrapped).length, 1);
  });

  it('saves each session’s own cost and the limits, and prints its own line', async () => {
    await prepare({ subscriber: true });
    setup('enable', 'statusline', '--yes');
    const terminals = [];
    for (const tag of ['one', 'two', 'three']) {
      terminals.push(await start());
      await terminals.at(-1).say(`Answer #${tag}`, /answer\.[^]*ctx 31% · 5h 69% · wk 49%/);
    }
    const costs = [];
    for (const terminal of terminals) {
      const [{ pid, payload }] = savedOf('status', terminal);
      assert.equal(pid, terminal.entry().pid);
      assert.ok(payload.transcript_path.startsWith(sandbox.root));
      assert.deepEqual(payload.rate_limits.five_hour, { used_percentage: 69, resets_at: RESETS_AT });
      await terminal.exit();
      const total = await until(() => terminal.transcript().findLast(({ type }) => type === 'cost-state'));
      assert.equal(payload.cost.total_cost_usd, total.totalCostUSD);
      costs.push(total.totalCostUSD);
    }
    assert.equal(new Set(costs).size, 3);
    assert.equal(readdirSync(join(home, 'live', 'status')).length, 3);
  });

  it('leaves out of a fork’s cost what it inherited, from a parent that is open or has been left', async () => {
    await prepare();
    setup('enable', 'statusline', '--yes');
    const parent = await start();
    await parent.say('Answer #three', /Third answer/);
    for (const hasLeft of [false, true]) {
      if (hasLeft) await parent.exit();
      const fork = await start({ args: ['--resume', parent.id, '--fork-session'] });
      await fork.say('Answer #one', /First answer/);
      const { reportedCostUsd, costUsd } = await until(() => {
        const shown = lookout(sandbox, ['show', fork.id, '--json'], { LOOKOUT_HOME: home }).json();
        return shown.statusLine.cost === 'current' && shown;
      });
      assert.ok(Math.abs(reportedCostUsd - costUsd) < 0.001, `$${reportedCostUsd} against $${costUsd}`);
      assert.equal(savedOf('status', fork)[0].payload.cost.total_cost_usd > 2 * costUsd, hasLeft);
    }
  });

  it('records each event, and adds no byte to any request', async () => {
    await prepare();
    const play = async (whileAsked) => {
      requests.length = 0;
      const terminal = await start({ env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false' } });
      await touch(terminal, () => whileAsked?.(terminal));
      await terminal.say('Answer #one', /First answer/);
      await terminal.exit();
      rmSync(join(shop, 'made.txt'));
      const sent = requests.map((body) => JSON.stringify(body).replaceAll(terminal.id, 'session')).sort();
      return { terminal, sent };
    };
    const plain = await play();
    setup('enable', 'hooks', '--yes');
    const hooked = await play(async (terminal) => {
      const asked = await until(() => savedOf('hooks', terminal).find(({ event }) => event === 'PermissionRequest'));
      assert.deepEqual([asked.payload.tool_input.command, asked.pid], ['touch made.txt', terminal.entry().pid]);
    });
    assert.ok(plain.sent.length >= 3);
    assert.ok(plain.sent.join() === hooked.sent.join(), 'the requests differ');
    const events = [
      'PermissionRequest',
      'PostToolUse',
      'PreToolUse',
      'SessionEnd',
      'SessionStart',
      'Stop',
      'UserPromptSubmit',
    ];
    await until(() => events.every((name) => savedOf('hooks', hooked.terminal).some(({ event }) => event === name)));
  });

  for (const mode of ['manual', 'plan']) {
    it(`gets an update_state call into the transcript in ${mode} mode`, async () => {
      await prepare();
      const servers = {
        mcpServers: { lookout: { command: process.execPath, args: [program(), 'mcp'] } },
      };
      const terminal = await start({ mode, args: ['--mcp-config', JSON.stringify(servers), '--allowedTools', TOOL] });
      // The prompt is drawn before the server has connected.
      await terminal.say('/mcp', /lookout.*(connected|1 tool)/, 'Escape');
      await terminal.say('Report #report', /Reported\./);
      const blocks = (type) =>
        terminal.transcript().flatMap((line) => (line.type === type ? line.message.content : []));
      const result = await until(() => blocks('user').find(({ type }) => type === 'tool_result'));
      const call = blocks('assistant').find(({ id }) => id === result.tool_use_id);
      assert.deepEqual([call.name, call.input, result.content], [TOOL, STATE, [text('Updated.')]]);
      const offered = requests.find(({ tools }) => tools?.length).tools.find(({ name }) => name === TOOL);
      assert.deepEqual([Object.keys(offered.input_schema.properties).length, offered.defer_loading], [6, undefined]);
    });
  }

  for (const [what, folders] of [
    ['the extension', () => [extension]],
    ['the extension and Lookout’s folder', () => [extension, home]],
  ]) {
    it(`leaves Claude Code without an error after the removal of ${what}`, async () => {
      await prepare();
      writeSettings({ statusLine: commandEntry(OWN_STATUS_LINE) });
      for (const feature of ['hooks', 'statusline']) setup('enable', feature, '--yes');
      for (const folder of folders()) rmSync(folder, { recursive: true });
      const terminal = await start();
      await touch(terminal);
      await terminal.say('Answer #one', /First answer[^]*it's Opus 5\.6/);
      assert.doesNotMatch(terminal.screen(), /hook|error|fail/i);
      await terminal.exit();
      const complaints = terminal
        .transcript()
        .filter(({ attachment, hookErrors }) => /hook/.test(attachment?.type) || hookErrors?.length > 0);
      assert.deepEqual(complaints, []);
    });
  }

  it('reports the model, effort and mode that Claude Code then uses', async () => {
    await prepare();
    for (const change of [
      'model opus',
      'model sonnet --scope project',
      'effortLevel high --scope project',
      'effortLevel low --scope local',
      'permissions.defaultMode acceptEdits',
      'cleanupPeriodDays 365',
    ])
      setup('set', ...change.split(' '), '--yes');
    const reported = JSON.parse(setup('settings', '--json')).roots[0].settings.map(({ value }) => value);
    assert.deepEqual(reported, ['sonnet', 'low', 'acceptEdits', 365]);

    const args = ['-p', 'Answer #one', '--output-format', 'stream-json', '--verbose'];
    const child = sandbox.spawn(claude.program, args, {
      cwd: shop,
      env: claude.env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const [output] = await Promise.all([readAll(child.stdout), once(child, 'exit')]);
    const { model, output_config } = requests.at(-1);
    const { permissionMode } = JSON.parse(output.split('\n')[0]);
    assert.deepEqual([model, output_config.effort, permissionMode], ['claude-sonnet-5-6', 'low', 'acceptEdits']);
  });
});

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findCli } from '../../src/core/launch/findProgram';
import { Outbox } from '../../src/core/launch/outbox';
import { describeExit, planLaunch, renameLine, stateServer } from '../../src/core/launch/plan';
import { launcher } from '../../src/core/providers/claude/launcher';
import { gate, startMessagesApi, text, tool } from '../support/messagesApi';
import { setUpClaude } from '../support/realClaude';
import { RelayTerminal } from '../support/relayTerminal';
import { PROJECT, until, useSandbox } from '../support/sandbox';

const STATES = { idle: 'idle', busy: 'working', waiting: 'needs-input' };
const LOOKS = [
  ['on the full screen', {}],
  ['inline and without colour', { CLAUDE_CODE_NO_FLICKER: '0', NO_COLOR: '1' }],
];
const paste = (words) => `\x1b[200~${words}\x1b[201~`;

describe('the real Claude Code in the relay', () => {
  let sandbox, claude, cwd, requests, dropped;
  useSandbox((next) => (sandbox = next));

  beforeEach(async () => {
    cwd = sandbox.folder('shop');
    requests = [];
    dropped = [];
    const script = {
      ask: [{ blocks: [tool('Bash', { command: 'touch made.txt' })] }],
      slow: [{ when: gate().opened }],
      state: [
        { blocks: [tool('mcp__lookout__update_state', { title: 'Carts' })] },
        { blocks: [tool('Bash', { command: 'touch made.txt' })] },
      ],
      suggest: [{ blocks: [text('Fixed.')] }, { blocks: [text('run the tests')] }],
    };
    const api = await startMessagesApi(sandbox, script, {}, { onRequest: (body) => requests.push(body) });
    claude = setUpClaude(sandbox, api, [cwd]);
  });

  const wasSent = (words) => requests.some(({ messages }) => JSON.stringify(messages).includes(words));
  const wasApproved = () => existsSync(join(cwd, 'made.txt'));

  function open(request = {}, { env, flags = ['--permission-mode=manual'], ...options } = {}) {
    const setting = { name: 'the setting', value: claude.program };
    const program = findCli(launcher, { setting, home: sandbox.home, env: {}, platform: process.platform });
    const launch = planLaunch(launcher, program, { kind: 'new', sessionId: randomUUID(), cwd, ...request }, null);
    launch.args.unshift(...flags);
    return new RelayTerminal(sandbox, launch, { ...options, env: { ...claude.env, ...env } });
  }

  /** A session with an outbox that is told what the registry and the relay say. */
  async function start(request, options) {
    const terminal = open(request, options);
    const client = await terminal.connect();
    const entry = () => claude.registry().find(({ pid }) => pid === client.status.agentPid);
    const outbox = new Outbox(client, { onChange() {}, onDropped: (...drop) => dropped.push(drop) });
    const observe = () => {
      try {
        outbox.observe(STATES[entry()?.status] ?? null, client.status.prompt);
      } catch (error) {
        // The registry's files are rewritten in place.
        if (!(error instanceof SyntaxError) && error.code !== 'ENOENT') throw error;
      }
    };
    const timer = setInterval(observe, 50);
    sandbox.onDispose(() => {
      clearInterval(timer);
      outbox.dispose();
    });
    await terminal.until(() => entry()?.status && client.status.prompt !== 'hidden');
    const holds = (reason) => terminal.until(() => outbox.reason === reason);
    const arrives = (words) =>
      terminal.until(() => wasSent(words) && outbox.held.length === 0).finally(() => assert.deepEqual(dropped, []));
    /** What the relay answers by itself, as it must when the registry is behind. */
    const answerTo = (words) =>
      until(() => client.type(words).then((outcome) => !['user-typing', 'starting'].includes(outcome) && outcome));
    return { terminal, client, outbox, entry, observe, holds, arrives, answerTo };
  }

  for (const [look, env] of LOOKS)
    it(`holds text while a permission prompt is open, ${look}`, async () => {
      const { terminal, client, outbox, holds, arrives, answerTo } = await start({}, { env });
      outbox.send('make a file #ask');
      await terminal.shows(/Do you want to proceed/);
      await terminal.promptIs('hidden');
      outbox.send('1');
      outbox.send('afterwards #next');
      await holds('asking');
      assert.equal(await answerTo('yes'), 'hidden');
      assert.equal(await client.press('next-mode'), 'hidden');
      terminal.press('\x1b[B');
      await terminal.shows(/❯ 2\./);
      assert.deepEqual([outbox.held.length, wasSent('afterwards')], [2, false]);
      terminal.press('\x1b');
      await arrives('afterwards');
      assert.equal(wasApproved(), false);
    });

  it('answers nothing in a dialog that opens by itself just after the prompt', async () => {
    const settings = join(sandbox.folder('.claude'), 'settings.json');
    writeFileSync(settings, '{ "permissions": { "defaultMode": "default" } }');
    const { terminal, client, outbox, holds, arrives } = await start({}, { flags: [] });
    outbox.send('early words');
    await terminal.shows(/Make auto mode your default/);
    await holds('asking');
    // A dialog that has only just opened may not close at the first Esc.
    await terminal.until(async () => (await client.press('interrupt')) && client.status.prompt !== 'hidden');
    await arrives('early words');
    assert.doesNotMatch(readFileSync(settings, 'utf8'), /"auto"/);
  });

  it('holds text over half-typed input, and sends it alone afterwards', async () => {
    const { terminal, outbox, holds, arrives, answerTo } = await start();
    terminal.press('half a tho');
    await terminal.promptIs('draft');
    outbox.send('held words');
    await holds('draft');
    assert.equal(await answerTo('forced'), 'draft');
    terminal.press('ught');
    await terminal.shows(/❯.half a thought\s*$/m);
    terminal.press('\r');
    await arrives('held words');
    assert.deepEqual([wasSent('"half a thought'), wasSent('"held words'), wasSent('forced')], [true, true, false]);
  });

  it('knows an empty prompt after each way of filling and emptying it', async () => {
    const { terminal, client, outbox, arrives, answerTo } = await start();
    outbox.send('for the history');
    await arrives('for the history');
    await terminal.shows(/Done\./);
    const ways = [
      ['ab', '\x7f\x7f'],
      ['abc', '\x15'],
      [' ', '\x7f'],
      ['!', '\x7f'],
      ['\x1b[A', '\x15'],
      [paste('x'.repeat(2000)), '\x15'],
      [paste('one\ntwo'), '\x03'],
    ];
    for (const [fill, empty] of ways) {
      await terminal.promptIs('empty');
      terminal.press(fill);
      await terminal.promptIs('draft');
      terminal.press(empty);
    }
    for (const draft of ['a', '\nsecond line', '\n']) {
      await terminal.promptIs('empty');
      terminal.press(paste(draft));
      await terminal.promptIs('draft');
      terminal.press(draft === 'a' ? '\x01' : '\x1b[D');
      assert.equal(await answerTo('forced'), 'draft');
      assert.equal(await client.press('empty-input'), 'done');
    }
    terminal.press('\x1b[O\x1b[I\x1b[<35;10;5M');
    outbox.send('at last');
    await arrives('at last');
  });

  it('refuses while the agent works, and sees the prompt that an early Esc puts back', async () => {
    const { terminal, outbox, arrives, answerTo } = await start();
    outbox.send('think #slow');
    await arrives('think #slow');
    assert.equal(await answerTo('forced'), 'busy');
    terminal.press('\x1b');
    await terminal.promptIs('draft');
  });

  it('types over a dimmed suggestion', async () => {
    const { terminal, outbox, arrives } = await start({}, { env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1' } });
    outbox.send('first');
    outbox.send('fix it #suggest');
    await terminal.shows(/❯\u00a0run the tests/);
    outbox.send('my own words');
    await arrives('"my own words');
  });

  for (const [look, env] of LOOKS)
    it(`types long, wide and awkward text into a small terminal, ${look}`, async () => {
      const { client, outbox, arrives } = await start({}, { cols: 50, rows: 14, env });
      writeFileSync(join(cwd, 'shipping.ts'), '');
      for (const words of ['日本語 🙂 café', 'look at @shi', 'wrap '.repeat(150).trim(), 'fold '.repeat(900).trim()]) {
        outbox.send(words);
        await arrives(words);
      }
      await assert.rejects(client.type('!touch made.txt'), /would not be sent as a message/);
    });

  const BEFORE_CLEAR = {
    'a turn with no reply yet': ['#slow', /esc to interrupt/],
    'a permission prompt': ['#ask', /Do you want to proceed/],
    'a draft of several lines': ['hello', /Done\./, 'one\ntwo\nthree'],
    'a draft under a permission prompt': ['#ask', /Do you want to proceed/, 'three'],
    'a menu': ['/model', /Select model/],
  };
  for (const [what, [words, sign, draft]] of Object.entries(BEFORE_CLEAR))
    it(`clears a session over ${what}`, async () => {
      const { terminal, outbox, entry, arrives, observe } = await start();
      const { sessionId } = entry();
      outbox.send(words);
      await terminal.shows(sign);
      await until(() => outbox.held.length === 0);
      if (draft) terminal.press(paste(draft));
      if (draft) await terminal.promptIs('draft');
      observe();
      outbox.clear(launcher.clearLine);
      await terminal.until(() => entry().sessionId !== sessionId);
      outbox.send('fresh start');
      await arrives('"fresh start');
      assert.deepEqual([wasApproved(), wasSent('three')], [false, false]);
    });

  it('renames, switches mode, and knows every command that it offers', async () => {
    const { terminal, client, outbox, entry } = await start();
    outbox.send(renameLine(launcher, '--help $(x)\r\x1b[201~ carts\\'));
    await terminal.until(() => entry().name === '--help $(x) [201~ carts\\');
    await terminal.until(async () => (await client.press('next-mode')) === 'done');
    await terminal.shows(/accept edits on/);
    for (const { line } of launcher.commands) {
      terminal.press(line);
      await terminal.shows(new RegExp(`^\\W*${line}( \\(.*\\))? {2,}\\w`, 'm'));
      assert.equal(await client.press('empty-input'), 'done');
    }
  });

  it('starts with an id, a model, an effort and files, whatever session started the editor', async () => {
    const files = [join(sandbox.folder('shop', 'my notes'), '-a b.txt'), join(sandbox.home, 'outside.txt')];
    files.forEach((path, index) => writeFileSync(path, `content of file ${index}`));
    const sessionId = randomUUID();
    const env = { CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1', CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' };
    const request = { sessionId, model: 'sonnet', effort: 'high', files, message: '--version' };
    const { terminal, entry } = await start(request, { env });
    await terminal.shows(/Done\./);
    const { model, output_config } = requests.find((body) => JSON.stringify(body).includes('content of file 0'));
    assert.match(model, /sonnet/);
    assert.deepEqual([output_config.effort, wasSent('content of file 1')], ['high', true]);
    assert.deepEqual([entry().sessionId, entry().entrypoint], [sessionId, 'cli']);
  });

  it('leaves files in the input box when there is no message', async () => {
    writeFileSync(join(cwd, 'a b.txt'), 'attached content');
    const { terminal } = await start({ files: [join(cwd, 'a b.txt')] });
    await terminal.promptIs('draft');
    assert.deepEqual(requests, []);
    terminal.press('explain');
    await terminal.shows(/@"a b.txt" ?explain/);
    terminal.press('\r');
    await until(() => wasSent('attached content'));
  });

  it('pre-approves update_state and nothing else', async () => {
    const server = stateServer(process.execPath, join(PROJECT, 'dist', 'mcp.cjs'));
    const { terminal } = await start({ stateServer: server, message: 'go #state' });
    await terminal.shows(/touch made.txt[^]*Do you want to proceed/);
    assert.deepEqual([wasSent('Updated.'), wasApproved()], [true, false]);
  });

  it('ends with its terminal, and resumes its conversation', async () => {
    const sessionId = randomUUID();
    const first = await start({ sessionId, message: 'doctor' });
    await first.terminal.shows(/Done\./);
    await until(() => sandbox.stateOf({ id: sessionId }).summary);
    first.terminal.pty.destroy();
    await until(() => claude.registry().length === 0);
    const { outbox, arrives, entry } = await start({ kind: 'resume', sessionId });
    requests.length = 0;
    outbox.send('go on');
    await arrives('go on');
    assert.deepEqual([wasSent('"doctor'), entry().sessionId], [true, sessionId]);
  });

  it('tells why a launch ended at once', async () => {
    const terminal = open({ kind: 'resume' });
    await terminal.ended;
    assert.match(describeExit(terminal.folder.takeExit(terminal.launchId)), /at once, with code 1: .*No conversation/);
  });

  it('shows a start-up dialog as drawn, with no prompt', async () => {
    const terminal = open({ cwd: sandbox.folder('untrusted') });
    const client = await terminal.connect();
    await terminal.shows(/trust/);
    await until(() => client.status.drawn);
    assert.equal(await client.type('hello'), 'hidden');
  });
});

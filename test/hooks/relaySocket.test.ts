import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { RelayClient } from '../../src/hooks/relay/client';
import { RelayFolder } from '../../src/hooks/relay/folder';
import { RelayTerminal } from '../support/relayTerminal';
import { PROJECT, until, useSandbox } from '../support/sandbox';

const prompt = {
  marker: '> ',
  otherMarkers: ['! '],
  edge: '^----',
  scrolledEdge: '^---- more',
  warmUp: 0,
  busyHint: '^working',
  busyWhenTinted: false,
  foldedPaste: '^folded$',
  keys: { interrupt: '\x1b', deleteLine: '\x15', nextMode: '\x1b[Z' },
};

describe("the relay's socket", () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  async function start(quirk = '', options = {}) {
    const log = join(sandbox.home, 'log');
    writeFileSync(log, '');
    const args = [join(PROJECT, 'test', 'support', 'promptProgram.cjs'), log, quirk];
    const launch = { program: process.execPath, args, prompt: { ...prompt, ...options.prompt }, record: { card: 7 } };
    const terminal = new RelayTerminal(sandbox, launch, options);
    const client = await terminal.connect();
    await until(() => client.status.drawn);
    const address = terminal.folder.addressOf(terminal.pty.pid);
    const events = () => readFileSync(log, 'utf8').split('\n').filter(Boolean);
    /** Everything that the relay says to a client that sends these bytes and leaves. */
    const answersTo = async (bytes) => {
      const socket = connect(address).on('error', () => {});
      const answers = await readAll(socket.end(bytes)).catch(() => '');
      return answers.split('\n').filter(Boolean).map(JSON.parse);
    };
    return { terminal, client, address, events, answersTo };
  }

  it('gives its status to a new client that knows only the pid, and pushes changes', async () => {
    const { terminal, client } = await start();
    client.dispose();
    const seen = [];
    const folder = new RelayFolder(terminal.folder.path);
    const listener = { onStatus: (status) => seen.push(status.prompt), onClose: () => seen.push('closed') };
    const again = await RelayClient.connect(folder, terminal.pty.pid, listener);
    const { agentPid, ...status } = again.status;
    assert.deepEqual(status, { record: { card: 7 }, title: 'Action Required | shop', prompt: 'empty', drawn: true });
    terminal.press('a');
    await until(() => seen.length === 1);
    process.kill(agentPid);
    await until(() => seen.length === 2);
    assert.deepEqual(seen, ['draft', 'closed']);
    await assert.rejects(again.type('late'), /has closed/);
    assert.equal(await RelayClient.connect(folder, process.pid), null);
  });

  it('has drawn nothing while the program is silent', async () => {
    const terminal = new RelayTerminal(sandbox, { program: '/bin/cat' });
    const client = await terminal.connect();
    assert.deepEqual([client.status.drawn, await client.type('hello')], [false, 'hidden']);
  });

  for (const name of ['short', 'long'.repeat(30)])
    it(`is private in a folder with a name of ${name.length} letters`, async () => {
      const folder = sandbox.folder(name);
      chmodSync(folder, 0o777);
      const { terminal, address } = await start('', { folder });
      const modes = [folder, dirname(address), address].map((path) => statSync(path).mode & 0o777);
      assert.deepEqual(modes, [0o700, 0o700, 0o600]);
      assert.ok(address.length < 104);
      terminal.pty.kill();
      await terminal.ended;
      assert.equal(existsSync(address), false);
    });

  it('refuses a folder that is a link', () => {
    const folder = join(sandbox.home, 'link');
    symlinkSync(sandbox.folder('elsewhere'), folder);
    assert.throws(() => new RelayTerminal(sandbox, { program: '/bin/cat' }, { folder }), /is a link/);
  });

  it('types lines in order, whatever the terminal reports meanwhile', async () => {
    const { terminal, client, events } = await start();
    terminal.press('\x1b[I\x1b[<35;3;4M\x1b[?1;2c\x1b[12;1R');
    assert.deepEqual(await Promise.all([client.type('one 日本'), client.type('two')]), ['done', 'done']);
    assert.deepEqual(events(), ['pasted', 'sent one 日本', 'pasted', 'sent two']);
  });

  it('does not press Enter in a dialog that opens after the text', async () => {
    const { client, events } = await start('asks');
    assert.equal(await client.type('hello'), 'unconfirmed');
    assert.deepEqual(events(), ['pasted']);
  });

  it('takes its text back if the agent starts to work', async () => {
    const { terminal, client, events } = await start('works');
    assert.equal(await client.type('hello'), 'busy');
    await terminal.promptIs('busy');
    assert.deepEqual(events(), ['pasted']);
  });

  it('does not type while a start-up dialog may still come', async () => {
    const { client, events } = await start('', { prompt: { warmUp: 1e9 } });
    assert.deepEqual([await client.type('hello'), events()], ['starting', []]);
  });

  it('never types into a program that would take the text as keys', async () => {
    const { client } = await start('takes no paste');
    assert.equal(await client.type('hello'), 'hidden');
  });

  it("keeps the user's keys until its own line is sent", async () => {
    const { terminal, client, events } = await start('freezes');
    const typed = client.type('ours');
    await until(() => events().length === 1);
    terminal.press('theirs');
    // The relay has had its chance to pass the keys on by the time that it has greeted another client.
    (await RelayClient.connect(terminal.folder, terminal.pty.pid)).dispose();
    process.kill(client.status.agentPid, 'SIGUSR2');
    assert.equal(await typed, 'done');
    await terminal.shows(/> theirs/);
    assert.deepEqual(events(), ['pasted', 'sent ours']);
  });

  it('names what is wrong with a request, and types nothing', async () => {
    const { events, answersTo } = await start();
    const line = (fields) => `${JSON.stringify({ version: 1, id: 1, type: 'type', ...fields })}\n`;
    const cases = [
      [line({ text: 'a\rb' }), /control character/],
      [line({ text: '\x1b[201~y' }), /control character/],
      [line({ text: '\x9b201~y' }), /control character/],
      [line({ text: ' ' }), /empty/],
      [line({ text: ' !rm x' }), /starts with "!"/],
      [line({ text: 'x'.repeat(8001) }), /longer than 8000/],
      [line({ text: 5 }), /no valid "text"/],
      [line({ type: 'press', key: '\r' }), /no valid "key"/],
      [line({ text: 'x', version: 2 }), /version 2/],
      ['x'.repeat(70_000), /too long/],
      ['{\n', /not JSON/],
    ];
    for (const [bytes, cause] of cases) assert.match((await answersTo(bytes)).at(-1).message, cause);
    assert.deepEqual(events(), []);
  });

  it('survives any bytes', async () => {
    const { client, events, answersTo } = await start();
    const withControl = fc
      .tuple(fc.string(), fc.constantFrom(...'\r\n\x1b\x03\x7f\x9b'))
      .map((parts) => parts.join(''));
    const request = fc.record({
      version: fc.constantFrom(1, 1, 0, '1'),
      id: fc.oneof(fc.integer(), fc.jsonValue()),
      type: fc.constantFrom('type', 'press', 'status', '__proto__'),
      text: fc.oneof(withControl, fc.integer()),
      key: fc.jsonValue(),
    });
    const piece = fc.oneof(fc.uint8Array(), fc.json(), request.map(JSON.stringify));
    const property = fc.property(fc.array(piece, { maxLength: 4 }), async (pieces) => {
      const answers = await answersTo(Buffer.concat(pieces.flatMap((one) => [Buffer.from(one), Buffer.from('\n')])));
      assert.equal(answers.filter(({ type }) => type === 'error').length > 0, pieces.length > 0);
    });
    await fc.assert(property, { seed: 6, numRuns: 200 });
    assert.equal(await client.type('still here'), 'done');
    assert.deepEqual(events(), ['pasted', 'sent still here']);
  });

  it('is refused by a client when it speaks another version', async () => {
    const folder = new RelayFolder(sandbox.folder('relays'));
    const server = createServer((socket) => socket.end('{"version":2,"type":"status"}\n'));
    await once(server.listen(join(folder.path, 'newer')), 'listening');
    sandbox.onDispose(() => server.close());
    folder.announce(process.pid, server.address());
    await assert.rejects(RelayClient.connect(folder, process.pid), /version 2 .* Restart the session/);
  });
});

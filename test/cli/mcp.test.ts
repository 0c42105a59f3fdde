import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { CLI } from '../support/cli';
import { useSandbox } from '../support/sandbox';

describe('lookout mcp', () => {
  let sandbox, program;
  useSandbox((next) => {
    // A copy of the built files has no node_modules above it, as in an installed extension.
    program = join((sandbox = next).folder('dist'), 'lookout.cjs');
    cpSync(dirname(CLI), dirname(program), { recursive: true });
  });

  async function connect() {
    const child = sandbox.spawn(process.execPath, [program, 'mcp']);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    let id = 0;
    const ask = async (method, params) => {
      send({ id: ++id, method, params });
      return JSON.parse((await lines.next()).value).result;
    };
    const clientInfo = { name: 'test', version: '1' };
    const server = await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    send({ method: 'notifications/initialized' });
    return { child, server, ask, update: (fields) => ask('tools/call', { name: 'update_state', arguments: fields }) };
  }

  it('offers one small tool that is read-only and always loaded', async () => {
    const { server, ask } = await connect();
    const { tools } = await ask('tools/list');
    const [{ name, inputSchema, annotations, _meta }] = tools;
    assert.deepEqual([server.serverInfo.name, tools.length, name], ['lookout', 1, 'update_state']);
    assert.equal(Object.keys(inputSchema.properties).join(), 'title,tldr,progress,needsInput,error,skill');
    assert.deepEqual([annotations.readOnlyHint, _meta['anthropic/alwaysLoad']], [true, true]);
    assert.ok(JSON.stringify([server.instructions, tools]).length < 1300);
  });

  it('answers in a word, writes nothing, and ends with its input', async () => {
    const { child, update } = await connect();
    const cleared = { title: null, tldr: null, progress: null, needsInput: null, error: null, skill: null };
    for (const fields of [{}, cleared, { title: 'Fix the cart', progress: { value: 0.4, label: '2 of 5' } }])
      assert.deepEqual(await update(fields), { content: [{ type: 'text', text: 'Updated.' }] });
    child.stdin.end();
    assert.deepEqual(await once(child, 'exit'), [0, null]);
    assert.equal(existsSync(join(sandbox.home, '.lookout')), false);
  });

  it('names the field that is wrong, and outlives a line that is not JSON', async () => {
    const { child, update } = await connect();
    child.stdin.write('not JSON\n');
    const { isError, content } = await update({ progress: { value: 40 } });
    assert.equal(isError, true);
    assert.match(content[0].text, /^.*progress\.value.*$/);
  });

  it('is not loaded by other commands, and nor is setup', async () => {
    for (const bundle of ['mcp.cjs', 'setup.cjs']) rmSync(join(dirname(program), bundle));
    const exitOf = async (...args) => (await once(sandbox.spawn(process.execPath, [program, ...args]), 'exit'))[0];
    assert.deepEqual([await exitOf('sessions'), await exitOf('setup', 'status'), await exitOf('mcp')], [0, 1, 1]);
  });
});

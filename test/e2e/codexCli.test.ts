import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { planLaunch } from '../../src/core/launch/plan';
import { launcher } from '../../src/core/providers/codex/launcher';
import { lookout } from '../support/cli';
import { setUpCodex } from '../support/realCodex';
import { RelayTerminal } from '../support/relayTerminal';
import { asksToRun, says, startResponsesApi } from '../support/responsesApi';
import { useSandbox } from '../support/sandbox';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

describe('the real Codex, in terminals of its own', () => {
  const script = { wait: [{ items: [asksToRun('sleep 3')] }, { items: [says('Slept.')] }] };
  let sandbox, shop, api, codex;
  useSandbox((made) => (sandbox = made));
  beforeEach(async () => {
    shop = sandbox.folder('shop');
    api = await startResponsesApi(sandbox, script);
    codex = setUpCodex(sandbox, api.url, shop);
  });
  const run = (...args) => lookout(sandbox, args, { PATH: codex.path });
  const terminalWith = (...args) =>
    new RelayTerminal(sandbox, { program: codex.program, args, cwd: shop }, { direct: true, env: codex.env });
  const watched = (terminal, live, check) => terminal.until(() => live.snapshots.at(-1).sessions.find(check));

  /** Codex ignores keys for a moment after it draws a dialog, and does not show for how long. */
  async function answer(terminal, dialog, keys) {
    await terminal.shows(dialog);
    await sleep(1500);
    terminal.press(keys);
  }

  it('starts with the model, the effort, an image and a message that looks like an option', async () => {
    const files = [join(shop, 'a pixel.png'), join(shop, 'notes, old.txt')];
    for (const path of files) writeFileSync(path, PIXEL, 'base64');
    const choices = { model: 'gpt-6.2-sol', effort: 'high', message: '--help me', files };
    const request = { kind: 'new', sessionId: '00000000-0000-4000-8000-000000000000', cwd: shop, ...choices };
    const program = { path: codex.program, args: [] };
    assert.throws(() => planLaunch(launcher, program, { ...request, message: ' ' }, null), /only with a first message/);
    const terminal = new RelayTerminal(sandbox, planLaunch(launcher, program, request, null), { env: codex.env });
    const session = await watched(terminal, sandbox.watch(), ({ finishedAt }) => finishedAt);
    const [{ model, reasoning, input }] = api.requests;
    assert.deepEqual([model, reasoning.effort, session.model, session.effort], ['gpt-6.2-sol', 'high', model, 'high']);
    assert.match(JSON.stringify(input), /"input_image".*--help me\\n\\nRead \\"notes, old.txt\\"/);
  });

  it('asks the daemon about an approval, finds the terminal, and will not delete what the daemon has open', async () => {
    const live = sandbox.watch();
    const terminal = terminalWith('Rest #wait');
    const { id, guessed, waitingFor, process } = await watched(terminal, live, ({ state }) => state === 'needs-input');
    assert.deepEqual([guessed, waitingFor.kind, waitingFor.detail], [false, 'permission', 'sleep 3']);
    // Codex's launcher replaces itself with the native program.
    assert.equal(process.pid, terminal.pty.pid);
    assert.ok(codex.daemonPids().length > 0);
    assert.equal(run('sessions', '--json').json().sessions[0].state, 'needs-input');
    await answer(terminal, /Yes, proceed/, '\r');
    await live.until({ id }, ({ state, guessed }) => state === 'working' && !guessed);
    await live.until({ id }, ({ state }) => state === 'idle', 20_000);

    terminal.pty.kill();
    await live.until({ id }, ({ process }) => process.host === 'Codex’s background server');
    const { status, stderr } = run('delete', id, '--yes');
    assert.equal(status, 1);
    assert.match(stderr, /it is open\. Runs in Codex’s background server/);
    await codex.stopDaemon();
    await live.until({ id }, ({ state }) => state === 'closed');
  });

  it('shows one card for a terminal whose approvals go to a reviewer, with or without the daemon', async () => {
    const live = sandbox.watch();
    const locks = join(sandbox.codexRoot, 'thread-writer-locks');
    const [terminal] = [terminalWith('--approve-for-me'), terminalWith('--approve-for-me', '--no-daemon')];
    await terminal.until(() => readdirSync(locks).filter((name) => !name.startsWith('.')).length === 4);
    await terminal.until(() => live.snapshots.at(-1).sessions.length === 2);
    await sleep(2000);
    assert.equal(new Set(live.snapshots.flatMap(({ sessions }) => sessions.map(({ id }) => id))).size, 2);
  });

  it('hears of an approval from its hooks, which leave the choice to the user', async () => {
    assert.match(run('setup', 'enable', 'hooks', '--yes').stdout, /only once you have trusted them/);
    assert.ok(!existsSync(sandbox.root));
    const live = sandbox.watch();
    const terminal = terminalWith('--no-daemon', 'Rest #wait');
    await answer(terminal, /Trust all and continue/, '2\r');
    const { id, waitingFor } = await watched(terminal, live, ({ state }) => state === 'needs-input');
    assert.equal(waitingFor.detail, 'sleep 3');
    await answer(terminal, /Yes, proceed/, '\r');
    await live.until({ id }, ({ state, summary }) => state === 'idle' && summary === 'Slept.', 20_000);
    run('setup', 'disable', 'hooks', '--yes');
    assert.ok(!existsSync(join(sandbox.codexRoot, 'hooks.json')));
  });

  it('renames, archives, unarchives and deletes through Codex, and gives its reason for a refusal', async () => {
    const exec = async (...args) =>
      /"thread_id":"([^"]+)"/.exec(await codex.run('exec', '--json', '--skip-git-repo-check', ...args))[1];
    const parent = await exec('One');
    const fork = await exec('fork', parent, 'Two');
    const spent = run('usage', '--json').json().total;
    const change = (...args) => {
      const { status, stderr } = run(...args, '--yes');
      assert.equal(status, 0, stderr);
    };

    change('rename', parent, 'A "new" name');
    assert.equal(sandbox.stateOf({ id: parent }).title, 'A "new" name');
    assert.match(readFileSync(join(sandbox.codexRoot, 'session_index.jsonl'), 'utf8'), /A \\"new\\" name/);
    change('archive', fork);
    assert.equal(sandbox.stateOf({ id: fork }).archived, true);
    await assert.rejects(exec('resume', fork, 'Three'), /archived/);
    change('unarchive', fork);
    assert.equal(sandbox.stateOf({ id: fork }).archived, false);

    assert.match(run('delete', parent, '--yes').stderr, /Codex refused: .*forked history still references it/);
    for (const id of [fork, parent]) change('delete', id);
    assert.deepEqual([sandbox.read().sessions, run('usage', '--json').json().total], [[], spent]);
    assert.deepEqual(codex.daemonPids(), []);
  });
});

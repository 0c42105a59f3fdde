import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { planLaunch, renameLine } from '../../src/core/launch/plan';
import { profiles } from '../../src/core/providers/profiles';
import { faultOfText } from '../../src/hooks/relay/protocol';
import { withoutRelay } from '../../src/hooks/relay/start';
import { asToastText, withoutIcons } from '../../src/ui/plainText';
import { CLI, lookout, startLookout } from '../support/cli';
import { runs } from '../support/fuzz';
import { SPY, watchPrivacy } from '../support/privacy';
import { Rollout, used } from '../support/rollout';
import { until, useSandbox } from '../support/sandbox';

const hostile = (mark) => `=${mark}\x1b]52;c;eA==\x07\x9b2J\u202e\r\nforged\t,=1;@2"`;
const OBEYED = /[^\P{Cc}\n]|[\u202a-\u202e]|^\s*forged/mu;

describe('what agents and their tools write', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  /** A waiting session of each agent, with `textFor` wherever text can be. */
  function writeSessions(textFor, cwd) {
    const session = sandbox.session({ id: 'abc', cwd, branch: textFor('branch'), model: textFor('model') });
    session.title(textFor('title')).prompt(textFor('prompt'));
    session.entry({ type: 'permission-mode', permissionMode: textFor('mode'), version: textFor('version') });
    session
      .note({ type: textFor('type') })
      .spawn(textFor('agent'))
      .answer(textFor('report'));
    session.result(session.call('Write', { file_path: `/${textFor('file')}`, content: 'x' }));
    for (let attempt = 0; attempt < 4; attempt++)
      session.result(
        session.call(textFor('tool'), { description: textFor('about') }),
        {},
        { content: textFor('output'), is_error: true },
      );
    session.call('Bash', { command: textFor('command') });
    session.announce('waiting', { waitingFor: 'permission prompt', tmux: textFor('tmux') });
    const rollout = new Rollout(sandbox.codexRoot, { cwd, model: textFor('model'), old: true });
    const limits = { limit_id: textFor('limit'), primary: { used_percent: 5, window_minutes: 300 } };
    rollout
      .prompt(textFor('prompt'))
      .call('exec_command', { cmd: textFor('command') })
      .output(textFor('output'));
    rollout.answer(textFor('reply'), used(9, 9), limits);
    return { session, rollout };
  }

  const readingCommands = (rollout) => [
    ['sessions', '--all'],
    ['show', 'abc'],
    ['show', rollout.id],
    ['advise', 'abc'],
    ['search', 'forged'],
    ['usage', '--by', 'session'],
    ['limits'],
    ['doctor'],
  ];

  it('acts on no terminal and no spreadsheet, through any command', async () => {
    const { session, rollout } = writeSessions(hostile, `/work/${hostile('folder')}`);
    writeFileSync(join(dirname(session.path), `${hostile('name')}.jsonl`), 'torn\n');
    const groupings = ['model', 'branch', 'project'].map((by) => ['usage', '--by', by]);
    const commands = [...readingCommands(rollout), ...groupings, ['advise'], ['show', 'abc', '--json'], ['show', '=']];
    const outputs = commands.map((args) => lookout(sandbox, args)).map(({ stdout, stderr }) => stdout + stderr);
    const { lines } = await startLookout(sandbox, ['watch']);
    outputs.push(await until(() => lines.join().includes('=command') && lines.join('\n')));
    for (const output of outputs) assert.doesNotMatch(output, OBEYED);
    for (const mark of 'title folder branch model command agent file tool output reply limit type name'.split(' '))
      assert.ok(outputs.join().includes(`=${mark}`), `no command shows the ${mark}`);

    for (const by of ['session', 'model', 'branch', 'project']) {
      const csv = lookout(sandbox, ['usage', '--csv', '--by', by]).stdout;
      assert.match(csv, /forged/);
      assert.doesNotMatch(csv, OBEYED);
      assert.doesNotMatch(
        csv.replace(/"((?:[^"]|"")*)"/g, (_, cell) => cell.charAt(0)),
        /(^|[,;])\s*[=+@-]/m,
      );
    }
  });

  const anyText = fc.string({
    unit: fc.constantFrom(
      ...'[]()$*_`<>!&#\\-:/ a\n\r\x1b\u202e',
      '$(bug)',
      '](command:a)',
      'https://a.example',
      '&amp;',
    ),
    size: 'medium',
  });

  it('makes no icon in a label, and no link in a toast', async () => {
    const property = fc.property(anyText, (text) => {
      assert.doesNotMatch(withoutIcons(text), /\$\(|\p{Cc}/u);
      assert.doesNotMatch(asToastText(text), /\]\(|\p{Cc}/u);
    });
    await fc.assert(property, runs(500));
  });

  it('becomes no option of an agent, no second line at its prompt, and no variable of the editor', async () => {
    const plan = (launcher, request) =>
      planLaunch(
        launcher,
        { path: '/cli', args: [] },
        { kind: 'resume', sessionId: 'a', cwd: sandbox.home, ...request },
        1,
      );
    for (const { launcher } of profiles) {
      for (const text of ['--yolo', '-x', 'a b', 'a\n', '$(id)', '../a'])
        for (const field of ['sessionId', 'model', 'effort'])
          assert.throws(() => plan(launcher, { [field]: text }), /is not a/);
      assert.throws(() => withoutRelay(plan(launcher, { cwd: sandbox.folder('${env:HOME}') })), /would replace/);
      const isOneLine = (title) =>
        [renameLine(launcher, title) ?? []].flat().every((line) => faultOfText(line) === null);
      await fc.assert(fc.property(anyText, isOneLine), runs(200));
    }
  });

  it('is read with no connection, no login, no program and no write outside Lookout’s folder', async () => {
    const privacy = watchPrivacy(sandbox, dirname(CLI));
    const { session, rollout } = writeSessions((mark) => `forged ${mark}`, sandbox.folder('shop'));
    const env = { ...privacy.env, NODE_OPTIONS: `--require "${SPY}"` };
    const [address] = (await startLookout(sandbox, ['serve'], env)).lines;
    const question = encodeURIComponent(JSON.stringify({ type: 'export', format: 'csv' }));
    assert.match(await (await fetch(`${address.replace('/?', '/answers?')}&question=${question}`)).text(), /abc/);
    for (const args of [...readingCommands(rollout), ['setup', 'status'], ['setup', 'settings']])
      assert.equal(lookout(sandbox, args, env).status, 0, args.join(' '));
    privacy.assertKept(session.path);
  });
});

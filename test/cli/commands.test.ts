import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { lookout, startLookout } from '../support/cli';
import { assertHas } from '../support/lines';
import { until, useSandbox } from '../support/sandbox';

describe('the CLI', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const run = (...args) => lookout(sandbox, args);
  function blocked(script) {
    const session = sandbox.session(script).title('Fix the cart total').prompt('Go');
    session.call('Bash', { command: 'npm run migrate' }, { input: 100_000, output: 0, cacheRead: 0 });
    return session.announce('waiting', {
      waitingFor: 'permission prompt',
      statusUpdatedAt: Date.parse('2027-01-02T00:00:00Z'),
    });
  }

  it('lists open sessions in the public shape, and closed ones with --all', () => {
    const { id } = blocked();
    sandbox.session().prompt('Closed');
    assertHas(run('sessions', '--json').json(), {
      sessions: [
        {
          id,
          agent: 'claude',
          title: 'Fix the cart total',
          cwd: '/work/shop',
          project: '/work/shop',
          branch: 'main',
          model: 'claude-opus-5-6',
          state: 'needs-input',
          waitingFor: { kind: 'permission', detail: 'npm run migrate', since: '2027-01-02T00:00:00.000Z' },
          summary: null,
          progress: null,
          context: { tokens: 100_000, window: 400_000, percent: 25 },
          usage: { requests: 1, input: 100_000, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 },
          costUsd: 0.4,
          reportedCostUsd: null,
          subagents: [],
        },
      ],
    });
    assertHas(run('sessions', '--all', '--json').json().sessions, [{ state: 'needs-input' }, { state: 'closed' }]);
  });

  it('fits its table to the terminal, wide characters included', () => {
    blocked();
    sandbox.session().title('日本語のとても長いタイトル 🚀'.repeat(5)).announce('busy');
    for (const columns of [30, 60, 80, 200]) {
      const lines = lookout(sandbox, ['sessions'], { COLUMNS: String(columns) })
        .stdout.trimEnd()
        .split('\n');
      assert.equal(lines[0], '1 needs you, 1 working');
      assert.equal(lines.length, 4);
      assert.ok(
        lines.every((line) => stringWidth(line) <= columns),
        lines.join('\n'),
      );
      if (columns >= 80) assert.match(lines[2], /needs you.*Fix the cart total.*Allow npm run migrate\?/);
    }
  });

  it('lets no transcript text act on the terminal', () => {
    const hostile = 'a\x1b]0;title\x07\x1b[2J\x9b31m\u202eb\rc';
    const session = sandbox
      .session({ id: 'abc', cwd: `/work/${hostile}`, branch: hostile, model: hostile })
      .title(hostile);
    session
      .prompt(hostile)
      .announce('waiting', { tmux: hostile })
      .note({ type: hostile })
      .spawn(hostile)
      .call('Bash', { command: hostile });
    for (const command of [
      ['sessions'],
      ['show', 'abc'],
      ['doctor'],
      ...['model', 'project', 'branch', 'session'].map((by) => ['usage', '--by', by]),
    ].flatMap((args) => [args, [...args, '--json']])) {
      const { status, stdout, stderr } = run(...command);
      assert.equal(status, 0);
      assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]/u, command.join(' '));
    }
  });

  it('shows one session by a unique prefix, and lists the candidates otherwise', () => {
    blocked({ id: 'abc-1' }).spawn('Check the rates');
    blocked({ id: 'abd-2' });
    assert.equal(run('show', 'abc', '--json').json().id, 'abc-1');
    assert.match(run('show', 'abc').stdout, /Allow npm run migrate\?[^]*Check the rates +general-purpose · running/);
    assertHas(run('show', 'ab'), { status: 1, stdout: '' });
    assert.match(run('show', 'ab').stderr, /ambiguous[^]*abc-1[^]*abd-2/);
    assert.match(run('show', 'zzz').stderr, /no session's id starts with "zzz"/);
  });

  it('watches, printing a line at the start and on each change', async () => {
    const session = blocked();
    const { lines } = await startLookout(sandbox, ['watch', '--json']);
    assertHas(JSON.parse(lines[0]).sessions, [{ state: 'needs-input', usage: { requests: 1 } }]);
    session.exit();
    await until(() => lines.length > 1);
    assert.deepEqual(lines.slice(1), ['{"sessions":[]}']);
  });

  it('diagnoses folders, versions, skipped lines and unpriced models', () => {
    blocked({ model: 'claude-opus-9' }).note({ type: 'novel' });
    const env = { CLAUDE_CONFIG_DIR: `${sandbox.root},/no/such` };
    const { stdout } = lookout(sandbox, ['doctor'], env);
    for (const text of [
      `${sandbox.root} (1 session; live registry found)`,
      '/no/such (no such folder)',
      'claude 2.1.358',
      '1 × unknown type "novel"',
      'claude-opus-9',
    ]) {
      assert.ok(stdout.includes(text), text);
    }
    assertHas(lookout(sandbox, ['doctor', '--json'], env).json(), {
      skippedLines: 1,
      unpricedModels: ['claude-opus-9'],
    });
  });

  it('names a missing folder, and fails on one that cannot be read', () => {
    const stderr = `lookout: no Claude Code folder at ${sandbox.root}\nlookout: no Codex folder at ${sandbox.codexRoot}\n`;
    assertHas(run('sessions', '--json'), { status: 0, stderr });
    const file = join(sandbox.home, 'file');
    writeFileSync(file, '');
    const failure = { status: 1, stdout: '', stderr: `lookout: could not read ${file}: not a directory\n` };
    assertHas(lookout(sandbox, ['sessions'], { CLAUDE_CONFIG_DIR: file }), failure);
  });

  it('exits 2 on wrong usage, and names the mistake', () => {
    for (const args of [['sesions'], ['sessions', '--jsn'], ['serve', '--port', '99999'], ['sessions', 'extra']]) {
      const { status, stderr } = run(...args);
      assert.equal(status, 2);
      assert.match(stderr, /sesions|--jsn|99999|too many arguments/);
    }
    assert.equal(run('--help').status, 0);
  });
});

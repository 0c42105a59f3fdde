import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { lookout } from '../support/cli';
import { assertDollars, assertHas, jsonLines } from '../support/lines';
import { FIXTURES, sumUsage, useSandbox } from '../support/sandbox';

const readLines = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
/** What `--fork-session` took over from the parent, which Claude Code leaves in the fork's total. */
const INHERITED_USD = {
  '2d2f54a0-c6ba-4a68-a66e-35954888b795': 0.062746,
  '22222222-2222-4222-8222-222222222222': 0.059288,
};

describe('recordings of the real Claude Code', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  afterEach(() => sinon.restore());
  const read = (name, scope) => sandbox.read({ scope, env: { CLAUDE_CONFIG_DIR: join(FIXTURES, name) } });
  const sessionIn = (name, idPrefix) => read(name, { idPrefix }).sessions.find(({ id }) => id.startsWith(idPrefix));

  for (const name of readdirSync(FIXTURES)) {
    it(`${name}: adds up to the tokens served, and to Claude Code's own cost`, () => {
      const expected = JSON.parse(readFileSync(join(FIXTURES, name, 'expected.json'), 'utf8'));
      const { sessions, roots } = read(name);
      assertHas(sumUsage(sessions), expected.tokens);
      const { total } = lookout(sandbox, ['usage', '--json'], { CLAUDE_CONFIG_DIR: join(FIXTURES, name) }).json();
      assert.deepEqual(total.usage, sumUsage(sessions));
      assertHas(roots, [{ skippedLines: [], problems: [] }]);
      for (const { id, costUsd, reportedCostUsd } of sessions) {
        const cliTotal = expected.cliTotalUsd[id];
        if (cliTotal === null) assert.equal(reportedCostUsd, null);
        else assertDollars(reportedCostUsd, cliTotal - (INHERITED_USD[id] ?? 0));
        // Calls with no line, such as the title's, make the difference.
        assert.ok(costUsd <= (reportedCostUsd ?? Infinity) + 1e-9);
      }
    });
  }

  it('gives a fork its own cost when it is read alone', () => {
    const fork = sessionIn('print', '2222');
    assert.equal(fork.usage.requests, 1);
    assertDollars(fork.reportedCostUsd, 0.016632);
  });

  it('reports no total for a fork whose parent is gone, and still counts only its own requests', () => {
    cpSync(join(FIXTURES, 'print'), sandbox.root, { recursive: true });
    rmSync(join(sandbox.root, 'projects/-home-dev-a-shop/11111111-1111-4111-8111-111111111111.jsonl'));
    const fork = sandbox.stateOf({ id: '22222222-2222-4222-8222-222222222222' });
    assertHas(fork, { reportedCostUsd: null, usage: { requests: 1 } });
  });

  it('reads titles, settings, skills and task lists', () => {
    const renamed = { title: 'Cart work', model: 'claude-sonnet-5-6', effort: 'medium', permissionMode: 'acceptEdits' };
    assertHas(sessionIn('lifecycle', '5ebb'), {
      ...renamed,
      branch: null,
      project: '/home/dev-a/shop',
      billing: 'api',
    });
    assertHas(sessionIn('print', '7a14'), { title: 'Use it #skill', skill: 'greet' });
    assertHas(sessionIn('print', 'aebf'), { title: '/greet', skill: 'greet' });
    for (const id of ['2295', '2aa0'])
      assertHas(sessionIn('print', id), { progress: { fraction: 0, label: '0/1 Fixing total' } });
    assertHas(sessionIn('print', 'b700'), { cwd: '/home/dev-a/shop' });
    assertHas(sessionIn('rate-limits', '67b4'), {
      billing: 'subscription',
      context: { tokens: 200_000, window: 400_000, percent: 50 },
    });
  });

  for (const name of ['subagents', 'subagents-foreground']) {
    it(`${name}: builds the tree of sub-agents`, () => {
      const { subagents } = read(name).sessions[0];
      const byTask = Object.fromEntries(subagents.map((agent) => [agent.description, agent]));
      assertHas(byTask, {
        'Explore the cart': {
          state: 'done',
          parentId: null,
          type: 'Explore',
          model: 'claude-haiku-5-5',
          usage: { requests: 2 },
        },
        'Fix the tax': { state: 'done', parentId: null },
        'Check the rates': { state: 'done', parentId: byTask['Fix the tax'].id },
        'Doomed job': { state: 'failed', usage: { requests: 0 } },
      });
    });
  }

  /** What a card said at each moment when the registry rested for a while, given only what was on disk by then. */
  function replay(name) {
    const source = join(FIXTURES, name);
    const files = readdirSync(source, { recursive: true }).filter((path) => /^projects.*jsonl$/.test(path));
    const moments = readLines(join(source, 'registry.jsonl'));
    const clock = sinon.useFakeTimers({ toFake: ['Date'] });
    cpSync(source, sandbox.root, { recursive: true });
    const said = moments.flatMap(({ at, entry }, index) => {
      const now = at + 600;
      if ((moments[index + 1]?.at ?? Infinity) < now) return [];
      for (const file of files) {
        const lines = readLines(join(source, file));
        const count = lines.findIndex((line) => Date.parse(line.timestamp) > now || line.type === 'cost-state');
        const path = join(sandbox.root, file);
        writeFileSync(path, jsonLines(count < 0 ? lines : lines.slice(0, count)));
        const meta = file.replace(/jsonl$/, 'meta.json');
        if (count === 0) rmSync(join(sandbox.root, meta), { force: true });
        else if (existsSync(join(source, meta))) cpSync(join(source, meta), join(sandbox.root, meta));
      }
      writeFileSync(
        join(sandbox.folder('.claude', 'sessions'), '1.json'),
        JSON.stringify({ ...entry, pid: process.pid }),
      );
      clock.setSystemTime(now);
      const { state, waitingFor, error, activity, subagents } = sandbox.stateOf({ id: entry.sessionId });
      const running = subagents.filter((agent) => agent.state === 'running').length;
      return [state, waitingFor?.kind, waitingFor?.detail, error, activity?.target, running && `${running} running`]
        .filter(Boolean)
        .join(': ');
    });
    return said.filter((text, index) => text !== said[index - 1]);
  }

  it('follows prompts, questions, plans and every kind of Esc', () => {
    const write = 'needs-input: permission: /home/dev-a/shop/denied.txt';
    assert.deepEqual(replay('needs-input'), [
      'idle',
      ...['needs-input: permission: touch a.txt; sleep 2', 'working: touch a.txt; sleep 2', 'idle'], // approved
      ...[write, 'idle'], // refused with Esc
      ...['needs-input: question: Which currency?', 'idle'],
      ...['working', 'needs-input: plan', 'idle'],
      ...['working', 'idle'], // Esc in mid-stream
      ...['working', 'idle'], // Esc before the first byte, which leaves no line
      ...['working: sleep 9', 'idle'], // Esc on a running tool
      ...['working', 'idle', 'working', 'idle'], // prompts queued during a turn
      write,
    ]);
  });

  it('follows sub-agents that outlive the turn, and a prompt from a nested one', () => {
    assert.deepEqual(replay('subagents'), [
      'idle',
      'working: 2 running',
      'needs-input: permission: touch rates.txt: 2 running',
      'working: 2 running',
      'idle',
      'working: 1 running',
      'idle',
    ]);
  });

  it('names the cause of each API error', () => {
    const errors = replay('errors').filter((text) => text.startsWith('error'));
    assert.match(
      errors.join('\n'),
      /^.*overloaded \(529\)\n.*\(429\).*\n.*400 Bad request\n.*output token maximum.*\n.*Invalid API key.*$/,
    );
  });

  it('shows a usage limit', () => {
    assert.equal(replay('rate-limits').at(-1), "error: You've hit your 5-hour limit · resets 7:42pm (UTC)");
  });
});

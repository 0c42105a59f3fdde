import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  appendFileSync,
  existsSync,
  linkSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { withSight } from '../../../src/core/fleet/sight';
import { lockHolders } from '../../../src/core/io/lockHolders';
import { codex } from '../../../src/core/providers/codex';
import { callsInScript } from '../../../src/core/providers/codex/script';
import { sessionUnder } from '../../../src/core/view/focus';
import { DAY, HOUR, SECOND } from '../../../src/format';
import { lookout } from '../../support/cli';
import { assertHas } from '../../support/lines';
import { writeProgram } from '../../support/programs';
import { Rollout, used, useRecording } from '../../support/rollout';
import { until, useSandbox } from '../../support/sandbox';

describe('a Codex session', () => {
  let sandbox;
  useSandbox((made) => (sandbox = made));
  const start = (options) => new Rollout(sandbox.codexRoot, options);
  const only = () => sandbox.read().sessions[0];
  const lockOf = ({ id }) => join(sandbox.folder('.codex', 'thread-writer-locks'), `${id}.lock`);

  /** Cuts a recording short after its first line that matches. */
  function recordedUntil(name, pattern) {
    const path = useRecording(sandbox, name).at(-1);
    const lines = readFileSync(path, 'utf8').split('\n');
    writeFileSync(path, `${lines.slice(0, lines.findIndex((line) => pattern.test(line)) + 1).join('\n')}\n`);
    return { id: JSON.parse(lines[0]).payload.id };
  }

  describe('that a process holds', function () {
    before(function () {
      if (process.platform !== 'linux') this.skip();
    });

    /** One real process takes all these locks, as if at the time `at`. */
    async function hold(threads, at = 1e12) {
      const locks = [threads].flat().map(lockOf);
      for (const path of locks) writeFileSync(path, '');
      for (const path of locks) utimesSync(path, at / 1000, at / 1000);
      const flocks = locks.flatMap((path) => ['flock', '--no-fork', path]);
      const holder = sandbox.spawn(flocks[0], [...flocks.slice(1), 'sh', '-c', 'echo; exec sleep 600']);
      await once(holder.stdout, 'data');
      return holder;
    }

    for (const [name, pattern, expected] of [
      ['states', /"UserMessage"/, { state: 'working', guessed: false }],
      ['states', /"task_complete"/, { state: 'idle', guessed: false, summary: 'Hello.' }],
      ['states', /require_escalated/, { state: 'working', guessed: true, activity: { target: 'touch approved.txt' } }],
      ['states', /"turn_aborted"/, { state: 'idle', summary: 'Interrupted' }],
      ['waits', /"delivery":"async"/, { state: 'working', guessed: false }],
      ['limits', /usage_limit_exceeded/, { state: 'error', guessed: false }],
      [
        'rewind',
        /"name":"request_user_input"/,
        { guessed: false, waitingFor: { kind: 'question', detail: 'Which one?' } },
      ],
      [
        'rewind',
        /"last_agent_message":"Here it is/,
        { guessed: true, waitingFor: { kind: 'plan', detail: 'Fix the cart' } },
      ],
    ]) {
      it(`is ${expected.state ?? expected.waitingFor.kind} after ${pattern.source}`, async () => {
        const thread = recordedUntil(name, pattern);
        const { pid } = await hold(thread);
        assertHas(sandbox.stateOf(thread), { ...expected, process: { pid } });
      });
    }

    it('has a card before its first prompt, follows its rollout and its name, and closes on a kill', async () => {
      const thread = { id: '01a2d780-ca37-7650-bbaf-e9523deb40e5' };
      const live = sandbox.watch({ scope: 'open' });
      const holder = await hold(thread, Date.now());
      await live.until(thread, ({ state, title }) => state === 'idle' && title === null);
      const rollout = start({ id: thread.id, at: Date.now() }).prompt('Go');
      await live.until(thread, ({ state, title }) => state === 'working' && title === 'Go');
      const name = (thread_name) => {
        const entry = { id: thread.id, thread_name, updated_at: new Date(rollout.at).toISOString() };
        appendFileSync(join(sandbox.codexRoot, 'session_index.jsonl'), `${JSON.stringify(entry)}\n`);
      };
      name('Made up');
      await live.until(thread, ({ title, titleSource }) => title === 'Made up' && titleSource === 'agent');
      name('Mine');
      await live.until(thread, ({ title, titleSource }) => title === 'Mine' && titleSource === 'user');
      holder.kill('SIGKILL');
      await live.until(thread, ({ state, guessed }) => state === 'closed' && !guessed);
    });

    it('follows writes that make no file event, as on macOS, within a second', async () => {
      const clock = sinon.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
      sandbox.onDispose(() => clock.restore());
      const rollout = start();
      // A write through another link is not reported to this folder's watcher.
      const unwatched = join(sandbox.home, 'rollout');
      linkSync(rollout.path, unwatched);
      rollout.path = unwatched;
      await hold(rollout);
      const live = sandbox.watch({ scope: 'open' });
      await live.until(rollout, ({ state }) => state === 'idle');
      rollout.prompt('Go');
      clock.tick(SECOND);
      await live.until(rollout, ({ state }) => state === 'working');
    });

    it('is idle when its turn or its failure was an earlier process’s', async () => {
      const killed = start().prompt('Go').script('await tools.exec_command({cmd: "make"})');
      const failed = start()
        .prompt('Go')
        .event('task_complete', { error: { message: 'No.' } });
      await hold([killed, failed], Date.now());
      for (const thread of [killed, failed]) assertHas(sandbox.stateOf(thread), { state: 'idle', guessed: false });
    });

    it('gives a sub-agent’s lock no card, even before the sub-agent has a file', async () => {
      const parent = start().prompt('Go');
      const child = parent.spawn('scout').prompt('Look');
      const reviewer = { id: '01a2d784-0159-73a1-a1b2-ed10922c0743' };
      await hold([parent, child, reviewer]);
      const unborn = lockOf(reviewer);
      utimesSync(unborn, new Date(), new Date());
      renameSync(unborn, `${unborn}.aside`);
      const live = sandbox.watch({ scope: 'open' });
      await live.until(parent, ({ state, subagents }) => state === 'working' && subagents[0]?.state === 'running');
      renameSync(`${unborn}.aside`, unborn);
      live.engine.refresh();
      child.answer('Seen.');
      await live.until(parent, ({ subagents }) => subagents[0].state === 'done');
      assert.deepEqual(
        new Set(live.snapshots.flatMap(({ sessions }) => sessions.map(({ id }) => id))),
        new Set([parent.id]),
      );
    });

    it('gives no card to a reviewer’s thread that is opened along with it', async () => {
      const [own, reviewer] = ['5126', '5205'].map((time) => ({ id: `01a2e0f2-${time}-7f01-a535-0c130bcdad0f` }));
      await hold([own, reviewer]);
      assertHas(sandbox.read().sessions, [own]);
    });

    it('is the terminal’s when it is the latest of those that the process holds', async () => {
      const [left, current] = [start().prompt('One').answer('1'), start({ at: Date.now() - 9000 }).prompt('Two')];
      const { pid } = await hold([left, current]);
      const { sessions } = sandbox.read();
      for (const order of [sessions, sessions.toReversed()]) assert.equal(sessionUnder(pid, order).id, current.id);
    });

    it('is found by the lock table and by lsof alike, and a stale lock by neither', async () => {
      const [held, stale] = [start(), start()];
      writeFileSync(lockOf(stale), '');
      const { pid } = await hold(held);
      const platforms = ['linux', ...(existsSync('/usr/bin/lsof') ? ['darwin'] : [])];
      for (const platform of platforms)
        assert.deepEqual(lockHolders([held, stale].map(lockOf), platform), new Map([[lockOf(held), pid]]));
    });

    it('is not deleted while only a sub-agent of it is open', async () => {
      const parent = start().prompt('Go').answer('Done.');
      await hold(parent.spawn('scout').prompt('Look'));
      const log = join(sandbox.home, 'asked');
      const answerAll = `while read -r line; do echo "$line" >>'${log}'; echo '{"id":1,"result":{}}'; done`;
      writeProgram(join(sandbox.home, '.local', 'bin', 'codex'), answerAll);
      assert.match(lookout(sandbox, ['delete', parent.id, '--yes']).stderr, /one of its sub-agents is open in Codex/);
      assert.doesNotMatch(readFileSync(log, 'utf8'), /delete/);
    });

    it('takes its terminal’s word on an approval and on a plan', async () => {
      const thread = start().prompt('Go').script('await tools.exec_command({cmd: "make"})');
      await hold(thread);
      const asking = withSight(only(), { asksSince: 5, showsInputBox: false });
      assertHas(asking, { state: 'needs-input', guessed: false, waitingFor: { kind: 'permission', detail: 'make' } });
      for (const session of [only(), asking])
        assertHas(withSight(session, { asksSince: null, showsInputBox: true }), { state: 'working', guessed: false });
      thread.item('Plan', { text: '# Ship' }).answer('Here.');
      const states = [false, true].map((showsInputBox) => withSight(only(), { asksSince: null, showsInputBox }).state);
      assert.deepEqual(states, ['needs-input', 'idle']);
    });
  });

  it('is closed with no lock, unless its version takes none: then its state is a guess', () => {
    const [current, old] = [start().prompt('Go'), start({ old: true }).prompt('Go')];
    assertHas(sandbox.stateOf(current), { state: 'closed', guessed: false });
    assertHas(sandbox.stateOf(old), { state: 'working', guessed: true });
  });

  it('says why Codex could not be asked', () => {
    const { id } = start().prompt('Go').answer('Done.');
    writeProgram(join(sandbox.home, '.local', 'bin', 'codex'), 'echo "config.toml is broken" >&2; exit 1');
    const { status, stderr } = lookout(sandbox, ['archive', id, '--yes']);
    assert.equal(status, 1);
    assert.match(stderr, /Codex ended without an answer: config\.toml is broken/);
  });

  it('shows 100 less the percentage that Codex says is left', () => {
    for (const [tokens, left] of [
      [20_300, 97],
      [30_110, 93],
      [100_500, 64],
      [11_764, 100],
      [300_000, 0],
    ]) {
      const thread = start().prompt('Go').answer('ok', used(tokens, 0));
      assertHas(sandbox.stateOf(thread).context, { tokens, window: 258_400, percent: 100 - left, compactsAt: 244_800 });
    }
  });

  it('tells a compaction on request from one that Codex chose, and takes neither for a step', () => {
    for (const [name, trigger, steps] of [
      ['states', 'manual', 5],
      ['compact-auto', 'auto', 2],
      ['compact-remote', 'auto', 2],
    ]) {
      rmSync(sandbox.codexRoot, { recursive: true, force: true });
      useRecording(sandbox, name);
      const engine = sandbox.engine();
      const [main] = engine.dossierOf(engine.read().sessions[0]).story().chapters;
      assert.deepEqual([main.compactions.map((one) => one.trigger), main.steps.length], [[trigger], steps], name);
    }
  });

  it('is one session across a rewind, with the steps of both its files', () => {
    useRecording(sandbox, 'rewind');
    rmSync(join(sandbox.codexRoot, 'session_index.jsonl'));
    const engine = sandbox.engine();
    const { sessions } = engine.read();
    assertHas(sessions, [{ title: 'Say hello #hello', permissionMode: 'plan', context: { tokens: 28_220 } }]);
    assert.equal(engine.dossierOf(sessions[0]).story().chapters[0].steps.length, 6);
  });

  it('has its sub-agents and its reviewer, without what they copied from it', () => {
    for (const name of ['subagent', 'guardian']) useRecording(sandbox, name);
    const subagents = sandbox.read().sessions.flatMap((session) => session.subagents);
    assertHas(
      subagents.sort((a, b) => a.usage.output - b.usage.output),
      [
        { description: 'Review of approvals', state: 'done', usage: { output: 55 } },
        { description: 'scout', state: 'done', usage: { output: 77 } },
      ],
    );
  });

  it('takes its progress from a plan in a script or in a call, but not from one that failed', () => {
    useRecording(sandbox, 'plans');
    const labels = sandbox.read().sessions.map(({ progress }) => progress?.label ?? 'none');
    assert.deepEqual(labels.sort(), ['1/3 Fix the total', '1/3 Fix the total', 'none']);
  });

  it('lists each call once, with the step that made it, and the files that it touched', () => {
    useRecording(sandbox, 'basic');
    const engine = sandbox.engine();
    const { steps } = engine.dossierOf(engine.read().sessions[0]).story().chapters[0];
    assertHas(
      steps.map(({ calls }) => calls),
      [
        [{ name: 'Shell', target: 'ls', outcome: 'done' }],
        [{ name: 'Edit', path: '/home/dev-b/shop/note.txt', outcome: 'done', change: { added: 1, removed: 0 } }],
        [],
      ],
    );
  });

  it('matches what a script ran to what it spelt out, and adds what it did not', () => {
    const thread = start().prompt('Go');
    thread.script(
      "for (const cmd of list) await tools.exec_command({cmd}); await tools.exec_command({cmd: `sed -n '1,9p' a.ts`,})",
    );
    thread
      .record(used(100, 1))
      .ran('make', 'No rule', 2)
      .ran('ls')
      .ran("sed -n '1,9p' a.ts", 'text')
      .output('Script completed');
    const engine = sandbox.engine();
    assertHas(
      engine
        .dossierOf(engine.read().sessions[0])
        .story()
        .chapters[0].calls.map(({ target, outcome }) => [target, outcome])
        .sort(),
      [
        ['/work/shop/a.ts', 'done'],
        ['ls', 'done'],
        ['make', 'failed'],
      ],
    );
  });

  it('reads a script’s literals without running it', () => {
    const script = String.raw`const patch = 'a\'b\n\u00e9'; await tools.apply_patch(patch);
      tools.exec_command({ cmd: "echo tools.fake(1)", 'n': [1, -2.5, true,], }); tools.other(process.exit(1)); tools.cut({a: "`;
    assert.deepEqual(callsInScript(script), [
      { name: 'apply_patch', input: "a'b\né" },
      { name: 'exec_command', input: { cmd: 'echo tools.fake(1)', n: [1, -2.5, true] } },
      { name: 'other', input: undefined },
      { name: 'cut', input: undefined },
    ]);
  });

  it('is advised in Codex’s words', () => {
    const thread = start({ old: true }).prompt('Go');
    for (let attempt = 0; attempt < 6; attempt++) {
      thread.call('exec_command', { cmd: 'npm test' }).record(used(240_000, 10, { cached: 230_000 }));
      thread.output(`Chunk ID: a${'bcdefg'[attempt]}\nProcess exited with code 1\nOutput:\nCannot find module`).count();
    }
    const { findings } = lookout(sandbox, ['advise', thread.id, '--json']).json();
    assert.deepEqual(findings.map(({ rule }) => rule).sort(), ['context-pressure', 'failing-loop']);
    assert.doesNotMatch(JSON.stringify(findings), /claude/i);
  });

  it('is searched and told once, also when it is compressed', () => {
    for (const name of ['compressed', 'basic', 'legacy']) useRecording(sandbox, name);
    const found = (text) =>
      lookout(sandbox, ['search', text, '--json'])
        .json()
        .matches.map(({ role }) => role);
    assert.deepEqual(
      [found('An old session').length, found('Listing files').length, found('#classic').length],
      [1, 1, 1],
    );
    const lines = readFileSync(
      useRecording(sandbox, 'basic').find((path) => path.includes('cfe50c5cd938')),
      'utf8',
    );
    const passages = lines
      .trim()
      .split('\n')
      .flatMap((line) => codex.narratorOf()(JSON.parse(line)).passages);
    assertHas(passages, [
      { kind: 'prompt', text: 'List the files #tool' },
      { kind: 'thought', text: 'Look around.' },
      { kind: 'reply', text: 'Listing files.' },
      { kind: 'call', call: { id: 'call_1', target: 'ls' } },
      { kind: 'result', call: { id: 'call_1' }, text: 'README.md\n', failed: false },
      { kind: 'call', patch: '*** Add File: note.txt\n+hello' },
      { kind: 'result' },
      { kind: 'reply', text: 'Done.' },
    ]);
  });

  describe('and its plan’s limits', () => {
    const window = (used_percent, window_minutes) => ({
      used_percent,
      window_minutes,
      resets_at: (Date.now() + HOUR) / 1000,
    });
    const limits = () =>
      lookout(sandbox, ['limits', '--json'])
        .json()
        .limits.map((one) => [one.windowMinutes, one.model, one.usedPercent]);

    it('go by their length and their id, and a reading with none erases none', () => {
      const thread = start().prompt('Go');
      thread.answer('1', undefined, { limit_id: 'codex', primary: window(41, 10_080), secondary: null });
      thread.answer('2', undefined, { limit_id: 'codex_other', limit_name: 'Other', primary: window(3, 300) });
      thread.answer('3', undefined, { limit_id: 'codex', primary: null, secondary: null });
      assert.deepEqual(limits(), [
        [300, 'Other', 3],
        [10_080, null, 41],
      ]);
    });

    it('come from the last session, however long it is closed, and never from a fork’s copy', () => {
      const at = Date.now() - 3 * DAY;
      const parent = start({ at, old: true })
        .prompt('Go')
        .answer('1', undefined, { primary: window(10, 10_080) });
      const later = start({ at: at + HOUR })
        .prompt('Go')
        .answer('2', undefined, { primary: window(20, 10_080) });
      for (const { path, at } of [parent, later]) utimesSync(path, at / 1000, at / 1000);
      assert.deepEqual(limits(), [[10_080, null, 20]]);
      parent.fork({ at: Date.now() - 9000 }).replay(parent);
      utimesSync(later.path, new Date(), new Date());
      assert.deepEqual(limits(), [[10_080, null, 20]]);
    });
  });

  it('is not mentioned where Codex has never run, and is found once it has', async () => {
    sandbox.session().announce('idle');
    assert.doesNotMatch(lookout(sandbox, ['doctor']).stdout, /codex/i);
    const live = sandbox.watch();
    start().prompt('Go');
    await until(() => live.snapshots.at(-1).sessions.length === 2);
  });
});

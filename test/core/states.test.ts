import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pidScope } from '../../src/core/io/processes';
import { assertHas, writeTranscript } from '../support/lines';
import { until, useSandbox } from '../support/sandbox';

const PERMISSION = { waitingFor: 'permission prompt' };
const MINUTE = 60_000;
const onLinux = process.platform === 'linux' ? it : it.skip;
const statOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
const notice = (agent, status) => ({
  type: 'queue-operation',
  operation: 'enqueue',
  content: `<task-notification>\n<task-id>${agent.agentId}</task-id>\n<status>${status}</status>\n</task-notification>`,
});

describe('a session’s state', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const check = (session, expected) => assertHas(sandbox.stateOf(session), expected);

  describe('with the registry', () => {
    it('exists before there is a transcript, and takes no derived name for a title', () => {
      const session = sandbox.session().announce('idle', { name: 'shop-8e', nameSource: 'derived' });
      check(session, { state: 'idle', guessed: false, title: null, project: '/work/shop', context: null, costUsd: 0 });
    });

    it('takes a pending tool for work until the registry says that it waits', () => {
      const session = sandbox.session().prompt('Migrate').announce('busy');
      session.call('Bash', { command: 'npm run migrate' });
      check(session, { state: 'working', waitingFor: null, activity: { tool: 'Bash', target: 'npm run migrate' } });
      session.announce('waiting', PERMISSION);
      check(session, {
        state: 'needs-input',
        activity: null,
        waitingFor: { kind: 'permission', detail: 'npm run migrate' },
      });
    });

    it('waits even before the call is on disk', () => {
      check(sandbox.session().prompt('Go').announce('waiting', PERMISSION), {
        waitingFor: { kind: 'permission', detail: null },
      });
    });

    it('asks about a reply’s calls in order', () => {
      const session = sandbox.session().prompt('Go').announce('waiting', PERMISSION);
      const read = session.call('Read', { file_path: '/etc/hostname' });
      const first = session.call('Bash', { command: 'first # note\nrm -r build' });
      session.call('Bash', { command: 'second' });
      check(session, { waitingFor: { detail: '/etc/hostname' } });
      check(session.result(read), { waitingFor: { detail: 'first # note ⏎ rm -r build' } });
      session.entry({ type: 'call-started', toolUseId: first, name: 'Bash', input: { command: 'first' } });
      check(session, { waitingFor: { detail: 'second' } });
    });

    it('asks about the sub-agent’s call, not one that has long been running', () => {
      const session = sandbox.session();
      session.ago = MINUTE;
      const agent = session.prompt('Go').spawn('Clean up');
      session.call('Bash', { command: 'npm test' });
      agent.ago = session.ago = 0;
      agent.call('Bash', { command: 'rm -r build' });
      check(session.announce('waiting', PERMISSION), { waitingFor: { detail: 'rm -r build' } });
    });

    it('names every call that a queue of sub-agents’ prompts may have reached', () => {
      const session = sandbox.session().prompt('Go');
      const [first, second] = [session.spawn('One'), session.spawn('Two')];
      first.ago = session.ago = MINUTE;
      first.call('Bash', { command: 'npm test' });
      second.call('Bash', { command: 'rm cart.js' });
      check(session.announce('waiting', PERMISSION), { waitingFor: { detail: 'npm test or rm cart.js' } });
    });

    it('keeps its sub-agents when a second process leaves the session', () => {
      const session = sandbox.session();
      session.prompt('Go').spawn('Audit').call('Bash', { command: 'touch a' });
      session.answer('Started.').note({ type: 'cost-state', totalCostUSD: 1 }).announce('waiting', PERMISSION);
      check(session, { waitingFor: { detail: 'touch a' } });
    });

    it('takes neither an error nor a finish along into a branch', () => {
      const branched = { sessionSince: Date.now() + MINUTE };
      check(sandbox.session().prompt('Go').fail(400, 'Bad').announce('idle', branched), { state: 'idle' });
      check(sandbox.session().prompt('Go').answer('Done.').announce('idle', branched), { finishedAt: null });
    });

    it('tells plans and dialogs from permissions', () => {
      const session = sandbox.session().prompt('Plan').announce('waiting', PERMISSION);
      session.call('ExitPlanMode', { plan: '# Split the cart\n\nFirst…' });
      check(session, { waitingFor: { kind: 'plan', detail: 'Split the cart' } });
      check(session.announce('waiting', { waitingFor: 'dialog open' }), {
        waitingFor: { kind: 'dialog', detail: null },
      });
    });

    it('lets newer lines overrule a registry that is stuck', () => {
      const session = sandbox.session();
      session.ago = MINUTE;
      session.prompt('Go').announce('waiting', PERMISSION).ago = 0;
      check(session.prompt('[Request interrupted by user for tool use]'), {
        state: 'idle',
        summary: 'Interrupted',
        finishedAt: null,
      });
    });

    it('is an error until the next prompt, and not after a resume', () => {
      const session = sandbox.session().prompt('Go').fail(401, 'Invalid API key').announce('idle');
      check(session, { state: 'error', error: 'Invalid API key' });
      check(session.prompt('Again').announce('idle'), { state: 'idle', error: null, summary: null });
      check(session.fail(401, 'Invalid API key').note({ type: 'cost-state', totalCostUSD: 0 }), { state: 'idle' });
    });

    it('is no error when it is resumed after a kill, which leaves no line', () => {
      const session = Object.assign(sandbox.session(), { ago: MINUTE }).prompt('Go').fail(401, 'Invalid API key');
      check(session.announce('idle', { startedAt: Date.now() - 2 * MINUTE }), { state: 'error' });
      check(session.announce('idle', { startedAt: Date.now() }), { state: 'idle', error: null, finishedAt: null });
    });

    it('hands a running sub-agent to the session that follows a clear, and fails it only where it was cut short', async () => {
      const old = Object.assign(sandbox.session(), { ago: MINUTE });
      const agent = old.prompt('Go').spawn('Look around');
      const meta = agent.path.replace(/jsonl$/, 'meta.json');
      utimesSync(meta, new Date(Date.now() - 2 * MINUTE), new Date(Date.now() - 2 * MINUTE));
      old.answer('Started.').note({ type: 'cost-state', totalCostUSD: 1 });
      const next = sandbox.session().announce('busy', { sessionSince: Date.now() });
      const live = sandbox.watch();
      await live.until(old, ({ subagents }) => subagents[0].state === 'failed');

      cpSync(meta, meta.replace(old.id, next.id));
      writeFileSync(meta.replace(old.id, next.id).replace(agent.agentId, 'over'), '{ "finished": true }');
      await live.until(old, ({ subagents }) => subagents[0].state === 'done' && subagents[0].handedOn);
      check(next, { state: 'working', subagents: [{ description: 'Look around', state: 'running' }] });

      new next.constructor({ root: sandbox.root, cwd: '/work/shop', id: next.id }, agent.agentId).call('Read', {});
      next.note({ type: 'cost-state', totalCostUSD: 1 }).exit();
      check(next, { state: 'closed', subagents: [{ state: 'failed', handedOn: false }] });
    });

    it('is not at work when it is resumed after a kill that cut a sub-agent short', () => {
      const session = Object.assign(sandbox.session(), { ago: MINUTE });
      const agent = session.prompt('Go').spawn('Look around');
      session.answer('Started.').ago = 0;
      check(session.announce('idle', { status: undefined }), { state: 'idle', subagents: [{ state: 'failed' }] });
      const stopped = notice(agent, 'stopped');
      session.announce('idle').entry(stopped).prompt(stopped.content);
      check(session, { state: 'idle', finishedAt: null });
    });

    it('is finished, not blocked, after a turn, even with a command left running', () => {
      const session = sandbox
        .session()
        .prompt('Serve')
        .answer('## Result\n\nThe **server** is on `:3000`.\nMore.')
        .announce('shell');
      check(session, { state: 'idle', summary: 'The server is on :3000.' });
      assert.ok(sandbox.stateOf(session).finishedAt);
    });

    it('follows the more urgent of two processes', () => {
      const first = sandbox.session().prompt('Go').announce('idle');
      sandbox.session({ id: first.id }).announce('waiting', PERMISSION);
      assertHas(sandbox.read().sessions, [{ state: 'needs-input' }]);
    });

    it('reopens a sub-agent that wakes after its notice', () => {
      const session = sandbox.session();
      session.ago = MINUTE;
      const agent = session.prompt('Go').spawn('Audit');
      session.answer('Started.').entry(notice(agent, 'completed')).announce('busy');
      check(session, { subagents: [{ state: 'done' }] });
      agent.ago = 0;
      agent.call('Read', { file_path: 'a.ts' });
      check(session, { state: 'working', finishedAt: null, subagents: [{ state: 'running' }] });
      session.exit();
      check(session, { state: 'closed', subagents: [{ state: 'failed' }] });
    });

    it('accepts Task as the old name of Agent', () => {
      const session = sandbox.session().prompt('Go').announce('busy');
      const call = session.call('Task', { description: 'Old style' });
      const agent = new session.constructor({ root: sandbox.root, cwd: '/work/shop', id: session.id }, 'old').prompt(
        'Long prompt',
      );
      session.result(call, { status: 'completed', agentId: agent.agentId });
      check(session, { subagents: [{ description: 'Old style', state: 'done' }] });
    });

    it('never shows the false idle between background work and its follow-up', async () => {
      const session = sandbox.session().prompt('Go').answer('Started.').announce('busy');
      const live = sandbox.watch();
      await live.until(session, ({ state }) => state === 'working');
      session.announce('idle');
      await sleep(280);
      session.announce('busy').answer('All done.');
      await live.until(session, ({ summary }) => summary === 'All done.');
      assert.deepEqual([...new Set(live.history(session).map(({ state }) => state))], ['working']);
      session.announce('idle');
      await live.until(session, ({ state, finishedAt }) => state === 'idle' && finishedAt);
    });

    it('does not take a false idle for the end on a first look either', () => {
      const session = sandbox.session();
      const agent = session.prompt('Go').spawn('Audit').answer('Fine.');
      check(session.answer('Started.').entry(notice(agent, 'completed')).announce('idle'), { state: 'working' });
    });

    it('moves to a new card on /clear', async () => {
      const before = sandbox.session({ slot: 7 }).prompt('Old work').answer('Done.').announce('idle');
      const live = sandbox.watch();
      await live.until(before, ({ state }) => state === 'idle');
      const carried = { name: 'Old work', nameSource: 'auto', nameSince: 1, sessionSince: 2 };
      const after = sandbox.session({ slot: 7 });
      writeTranscript(sandbox.root, `${after.id}/subagents/agent-old.meta.json`, '{"description":"Old agent"}');
      after.announce('idle', carried);
      await live.until(before, ({ state }) => state === 'closed');
      assertHas(await live.until(after, ({ state }) => state === 'idle'), {
        title: null,
        usage: { requests: 0 },
        subagents: [],
      });
    });

    it('keeps its state through a half-written registry entry', async () => {
      const session = sandbox.session().prompt('Go').announce('waiting', PERMISSION);
      const live = sandbox.watch();
      writeFileSync(session.registryPath, '{"pid":');
      session.title('Still here');
      assertHas(await live.until(session, ({ title }) => title === 'Still here'), { state: 'needs-input' });
    });
  });

  describe('when the process ends', () => {
    it('is closed after kill -9, although no file changes', async () => {
      const agent = sandbox.idleProcess();
      const session = sandbox.session({ pid: agent.pid }).prompt('Go').announce('waiting', PERMISSION);
      const live = sandbox.watch();
      await live.until(session, ({ state }) => state === 'needs-input');
      agent.kill('SIGKILL');
      assertHas(await live.until(session, ({ state }) => state === 'closed'), {
        waitingFor: null,
        guessed: false,
        process: null,
      });
    });

    onLinux('is closed when its pid now belongs to another process', () => {
      const start = statOf(process.pid)[19];
      const session = sandbox.session().prompt('Go');
      check(session.announce('busy', { procStart: start }), { state: 'working', process: { pid: process.pid } });
      check(session.announce('busy', { procStart: String(start - 1) }), { state: 'closed' });
    });

    it('is closed when an entry with no start time is older than its pid’s process', () => {
      const session = sandbox.session({ pid: sandbox.idleProcess().pid }).prompt('Go').announce('busy');
      utimesSync(session.registryPath, new Date(Date.now() - MINUTE), new Date(Date.now() - MINUTE));
      check(session, { state: 'closed' });
    });

    onLinux('is closed while the process is a zombie', async () => {
      const parent = sandbox.spawn('sh', ['-c', 'sleep 0.1 & echo $!; exec sleep 60']);
      const pid = Number((await once(parent.stdout, 'data'))[0]);
      await until(() => statOf(pid)[0] === 'Z');
      check(sandbox.session({ pid }).prompt('Go').announce('busy'), { state: 'closed' });
    });

    it('does not look here for a process of another system or machine', () => {
      const { machine, namespace } = pidScope();
      const elsewhere = { state: 'working', guessed: true, process: { pid: null } };
      for (const pidDomain of ['darwin', 'win32:desk', 'linux::pid:[1]']) {
        if (pidDomain.startsWith(process.platform)) continue;
        for (const pid of [2 ** 30, process.pid])
          check(sandbox.session({ pid }).announce('busy', { pidDomain }), elsewhere);
      }
      if (!machine) return;
      const on = (id) =>
        sandbox
          .session({ pid: 2 ** 30 })
          .prompt('Go')
          .announce('busy', { pidDomain: `linux:${id}:${namespace}` });
      check(on('another'), elsewhere);
      check(on(machine), { state: 'closed' });
    });

    it('believes a process in a container for a while, as a guess', () => {
      const session = sandbox.session({ pid: 2 ** 30 });
      const foreign = { pidDomain: 'linux:abc:pid:[1]' };
      check(session.announce('busy', foreign), { state: 'working', guessed: true, process: { pid: null } });
      check(session.announce('busy', { ...foreign, statusUpdatedAt: Date.now() - 31 * MINUTE }).title('Old'), {
        state: 'closed',
      });
    });
  });

  describe('with no registry', () => {
    it('is guessed from the transcript', () => {
      const session = sandbox.session().prompt('Go');
      const call = session.call('Bash', { command: 'ls' });
      check(session, { state: 'working', guessed: true });
      const question = session.result(call).call('AskUserQuestion', { questions: [{ question: 'Which?' }] });
      check(session, { state: 'needs-input', guessed: true, waitingFor: { kind: 'question', detail: 'Which?' } });
      check(session.result(question).answer('Done.'), { state: 'idle', guessed: true });
      check(session.prompt('More').fail(529, 'Overloaded'), { state: 'error', error: 'API overloaded (529)' });
      check(session.note({ type: 'cost-state', totalCostUSD: 1 }), { state: 'closed', guessed: false });
    });

    it('is working while a background sub-agent is', () => {
      const session = sandbox.session();
      session.prompt('Go').spawn('Audit');
      check(session.answer('Started.'), { state: 'working', subagents: [{ state: 'running' }] });
    });

    it('does not stay open for ever', () => {
      const session = sandbox.session();
      session.ago = 31 * MINUTE;
      check(session.prompt('Esc came before the first byte'), { state: 'closed', guessed: true });
    });

    it('is guessed for an entry with no status, and for a version that keeps no registry', () => {
      check(sandbox.session().prompt('Go').announce(undefined), { state: 'working', guessed: true });
      check(sandbox.session().entry({ type: 'user', message: { content: 'Go' }, version: '2.0.55' }), {
        state: 'working',
        guessed: true,
      });
      check(sandbox.session().prompt('Go'), { state: 'closed', guessed: false });
    });
  });
});

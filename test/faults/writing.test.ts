import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { configPath, loadConfig } from '../../src/core/config';
import { arrangementFrom, withPinToggled } from '../../src/core/fleet/arrangement';
import { whileLocked } from '../../src/core/io/lock';
import { Favourites } from '../../src/core/projects/favourites';
import { isUnread } from '../../src/core/view/readMarks';
import { HOUR } from '../../src/format';
import { applyPlan } from '../../src/hooks/setup';
import { CardMemory } from '../../src/ui/cardMemory';
import { CLI, killedAtStep, lookout } from '../support/cli';
import { scaled, SEED } from '../support/fuzz';
import { Dice } from '../support/history';
import { reply, tokens, writeTranscript } from '../support/lines';
import { useSandbox } from '../support/sandbox';
import { UserSetup } from '../support/setup';

const WRITERS = [0, 1, 2, 3];
const SETTINGS =
  '{\r\n\t"permissions": { "deny": ["Bash(rm:*)"] },\r\n\t"statusLine": { "type": "command", "command": "echo \\u00e9" }\r\n}';
const CONFIG = '{\n  // Ours.\n  "aliases": { "a": "b" }\n}\n';
const OPTIONS = ['cacheRewriteTokens', 'subagentTokens', 'toolOutputTokens'].map(
  (name) => `advisor.thresholds.${name}`,
);
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

describe('Lookout’s stores', () => {
  let sandbox, user, script;
  useSandbox((next) => {
    user = new UserSetup((sandbox = next), { name: '' });
    user.write(SETTINGS);
    user.write(CONFIG, configPath(user.home));
  });
  before(async () => {
    script = join(mkdtempSync(join(tmpdir(), 'lookout-')), 'writer.cjs');
    const entryPoints = [join(import.meta.dirname, 'writer.ts')];
    // It is started a hundred times, and a bundle starts far sooner than the sources.
    await build({ entryPoints, outfile: script, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
  });
  after(() => rmSync(join(script, '..'), { recursive: true }));

  const optionOf = (writer) => OPTIONS[writer] ?? 'limits.staleMinutes';
  const argumentsOf = (store, writer, from, until) => [
    script,
    JSON.stringify({
      store,
      writer,
      from,
      until,
      user: user.folder,
      assets: user.context.assets,
      option: optionOf(writer),
    }),
  ];

  /** A step that was under way may be stored or not. Each that was reported must be, once. */
  function assertSteps(names, done) {
    const reported = WRITERS.flatMap((writer) => upTo(done[writer]).map((step) => `${writer}-${step}`));
    const underWay = WRITERS.map((writer) => `${writer}-${done[writer] + 1}`);
    assert.deepEqual(names.filter((name) => !underWay.includes(name)).sort(), reported.sort());
  }
  const assertLatest = (stored, done) => assert.ok([done, done + 1].includes(stored), `${stored} after step ${done}`);

  const CHECKS = {
    history(done) {
      const { json, stderr } = lookout(sandbox, ['usage', '--json', '--by', 'session']);
      const { rows } = json();
      assert.equal(stderr, '');
      assertSteps(
        rows.map(({ key }) => key),
        done,
      );
      for (const { key, usage } of rows) assert.deepEqual([usage.requests, usage.output], [1, Number(key.slice(2))]);
    },
    settings(done) {
      const { permissions, cleanupPeriodDays, model } = user.values();
      assert.deepEqual(permissions, { deny: ['Bash(rm:*)'] });
      assertLatest(cleanupPeriodDays, done[2]);
      assertLatest(Number(model.slice('model-'.length)), done[3]);
      for (const feature of ['hooks', 'statusline']) assert.match(user.status(feature).state, /^(on|off)$/);
    },
    options(done) {
      const config = loadConfig(user.home);
      assert.match(user.text(configPath(user.home)), /Ours/);
      for (const writer of WRITERS) {
        const stored = optionOf(writer)
          .split('.')
          .reduce((section, key) => section[key], config);
        assertLatest(stored - 5000, done[writer]);
      }
    },
    favourites(done) {
      const favourites = new Favourites(user.home);
      assertSteps(
        favourites.list().map((path) => basename(path)),
        done,
      );
      assert.deepEqual(favourites.warnings, []);
    },
  };

  for (const [store, check] of Object.entries(CHECKS)) {
    it(`lose and double nothing when four writers of the ${store} are killed at random`, async function () {
      const [dice, rounds, done] = [new Dice(SEED), scaled(7), WRITERS.map(() => 0)];
      this.timeout(rounds * 20_000);
      for (let round = 0; round < rounds; round++) {
        const writers = WRITERS.map((writer) => {
          const child = sandbox.spawn(process.execPath, argumentsOf(store, writer, done[writer] + 1, 5000));
          const steps = createInterface(child.stdout).on('line', (step) => (done[writer] = Number(step)));
          const ended = Promise.all([text(child.stderr), once(child, 'close')]);
          return { child, ended, begun: Promise.race([once(steps, 'line'), ended]) };
        });
        await Promise.all(writers.map(({ begun }) => begun));
        for (const { child } of writers) await sleep(dice.below(30)).then(() => child.kill('SIGKILL'));
        for (const { ended } of writers) assert.deepEqual(await ended, ['', [null, 'SIGKILL']]);
        // A dead writer's lock is taken over after five seconds, which are not waited for here.
        for (const name of readdirSync(user.home)) if (name.endsWith('.lock')) utimesSync(join(user.home, name), 0, 0);
        check(done);
      }
      if (store !== 'settings') return;
      for (const feature of ['hooks', 'statusline']) await user.disable(feature);
      for (const name of ['cleanupPeriodDays', 'model']) await user.set(name, null);
      assert.equal(user.text(), SETTINGS);
    });
  }

  for (const [command, from, to] of [
    ['enable statusline', 'off', 'on'],
    ['disable statusline', 'on', 'off'],
    ['undo', 'on', 'off'],
  ]) {
    it(`make all of “${command}” or none of it, at whichever step it is killed`, async () => {
      const states = new Set();
      for (let step = 0, killed = true; killed; step++) {
        rmSync(user.home, { recursive: true });
        if (from === 'on') await user.enable('statusline');
        const before = user.text();
        killed = killedAtStep(sandbox, ['setup', ...command.split(' '), '--yes'], step);
        rmSync(join(user.home, 'setup.lock'), { recursive: true, force: true });
        const { state } = user.status('statusline');
        assert.equal(state, user.text() === before ? from : to, `step ${step}`);
        states.add(state);

        // Every undo takes back a change that was made, and between them they restore each byte.
        await user.set('model', 'opus');
        const made = Number(from === 'on') + (state === from ? 0 : command === 'undo' ? -1 : 1);
        for (let left = made + 1; left > 0; left--) await user.undo();
        await assert.rejects(user.undo(), /no change to undo/, `step ${step}`);
        assert.deepEqual([user.text(), user.status('statusline').state], [SETTINGS, 'off'], `step ${step}`);
      }
      assert.deepEqual([...states], [from, to]);
    });
  }

  it('refuse a change that was planned before another changed the notes alone', async () => {
    await user.enable('hooks');
    user.write(SETTINGS);
    const plan = user.plan('statusline');
    await user.disable('hooks');
    await assert.rejects(applyPlan(plan), /something else changed it/);
    assert.equal(user.status('hooks').state, 'off');
  });

  it('keep each window’s changes to the cards, though none has heard of the others’', () => {
    const stored = new Map();
    const state = { get: (key) => stored.get(key), update: (key, value) => stored.set(key, structuredClone(value)) };
    const windows = WRITERS.map(() => new CardMemory(state));
    const finishedAt = new Date(Date.now() + HOUR).toISOString();
    const sessions = WRITERS.map((id) => ({ agent: 'claude', id, finishedAt }));
    for (const [index, memory] of windows.entries()) {
      memory.arrange((arrangement) => withPinToggled(arrangement, `claude:${index}`));
      if (index > 0) memory.markRead(sessions[index]);
    }
    assert.equal(arrangementFrom(stored.get('arrangement')).pinned.length, 4);
    assert.deepEqual(
      sessions.map((session) => isUnread(new CardMemory(state).marks, session)),
      [true, false, false, false],
    );
  });

  it('let one at a time take over a dead writer’s lock', async () => {
    const homes = upTo(scaled(40)).map((round) => sandbox.folder(`home-${round}`));
    for (const home of homes) utimesSync(sandbox.folder(basename(home), 'setup.lock'), 0, 0);
    async function contendFor(home) {
      let holders = 0;
      const work = async () => {
        assert.equal(++holders, 1);
        await sleep(20);
        holders -= 1;
      };
      // Each sets out a turn after the last, so that one clears the lock just as another has taken it.
      const contend = async (turns) => {
        for (let turn = 0; turn < turns; turn++) await setImmediate();
        await whileLocked(home, 'setup', work);
      };
      await Promise.all(upTo(8).map(contend));
      assert.deepEqual(readdirSync(home), []);
    }
    await Promise.all(homes.map((home, index) => sleep(index * 25).then(() => contendFor(home))));
  });

  it('take over a lock that was left before the clock went back', async () => {
    const [lock, later] = [join(user.home, 'setup.lock'), new Date(Date.now() + HOUR)];
    mkdirSync(lock);
    utimesSync(lock, later, later);
    await user.enable('hooks');
    assert.equal(user.status('hooks').state, 'on');
  });

  it('keep the latest title after the clock went back', () => {
    const session = sandbox.session().title('Old').answer('Done.');
    const title = () => lookout(sandbox, ['usage', '--json', '--by', 'session']).json().rows[0].title;
    const ahead = join(sandbox.home, 'ahead.cjs');
    user.write(`const { now } = Date; Date.now = () => now() + ${HOUR};`, ahead);
    lookout(sandbox, ['usage'], { NODE_OPTIONS: `--require ${ahead}` });
    session.title('New');
    assert.equal(title(), 'New');
    rmSync(session.path);
    assert.equal(title(), 'New');
  });

  it('keep a favourite when the disk takes only part of its new file', async () => {
    const long = sandbox.folder(...Array(6).fill('x'.repeat(200)));
    user = new UserSetup(sandbox, { name: long.slice(sandbox.home.length) });
    const node = [process.execPath, ...argumentsOf('favourites', 0, 1, 1)];
    const options = { env: sandbox.env, encoding: 'utf8' };
    const { stdout, stderr } = spawnSync('sh', ['-c', 'ulimit -f 1 && exec "$@"', 'sh', ...node], options);
    assert.deepEqual([stdout, readdirSync(new Favourites(user.home).folder)], ['', []]);
    assert.match(stderr, /file too large/);
  });

  describe('on a file system of their own', () => {
    const inOwnMounts = (...command) =>
      spawnSync('unshare', ['--map-root-user', '--mount', ...command], { env: sandbox.env, encoding: 'utf8' });
    beforeEach(function () {
      if (inOwnMounts('mount', '-t', 'tmpfs', 'none', sandbox.home).status !== 0) this.skip();
    });

    for (const [fault, cause, spoil] of [
      ['full', /no space left on device/, 'cat /dev/zero > "$HOME/filler" 2> /dev/null; true'],
      ['read-only', /read-only file system/, 'mount -o remount,ro "$HOME"'],
    ]) {
      it(`stay as they are when it is ${fault}: each change says why it failed, and reading goes on`, () => {
        const session = sandbox.session({ id: 'abc' }).title('Kept').answer('Done.', { input: 5 });
        const writers = Object.keys(CHECKS).filter((store) => store !== 'history');
        lookout(sandbox, ['usage']);
        session.announce('idle').exit();
        writeTranscript(sandbox.root, 'new.jsonl', [reply('new', tokens(2, 0))]);
        sandbox.folder('0-1');
        const readers = [['usage'], ['sessions', '--all'], ['search', 'done'], ['advise'], ['doctor']];
        const changes = [
          ...writers.map((store) => argumentsOf(store, 0, 1, 1)),
          [CLI, 'rename', 'abc', 'Lost', '--yes'],
          [CLI, 'delete', 'new', '--yes'],
        ];
        const commands = [...readers.map((args) => [CLI, ...args, '--json']), ...changes];
        const run = `
          const { spawnSync } = require('child_process');
          const files = () => spawnSync('sh', ['-c', 'find "$HOME" -type f -exec cksum {} + | sort']).stdout.toString();
          const before = files();
          const results = ${JSON.stringify(commands)}.map((args) => spawnSync(process.execPath, args, { encoding: 'utf8' }));
          console.log(JSON.stringify({ before, results, after: files() }));`;
        // The working folder still leads to what the new mount hides.
        const mount = 'cd "$HOME" && mount -t tmpfs -o size=1m none "$HOME" && cp -a . "$HOME" && cd /';
        const { stdout } = inOwnMounts('sh', '-c', `${mount} && (${spoil}) && "$0" -e "$1"`, process.execPath, run);
        const { before, results, after } = JSON.parse(stdout);

        assert.match(before, /settings\.json/);
        assert.equal(after, before);
        for (const [index, { status, stderr }] of results.entries()) {
          assert.equal(status, index < readers.length ? 0 : 1, `${commands[index]}: ${stderr}`);
          if (index === 0 || index >= readers.length) assert.match(stderr, cause);
        }
        const [usage, sessions, search] = results.slice(0, 3).map((result) => JSON.parse(result.stdout));
        assert.deepEqual([usage.total.usage.input, sessions.sessions.length, search.matches.length], [7, 2, 2]);
      });
    }
  });
});

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { decodeSegment } from '../../../src/core/history/segment';
import { LedgerStore } from '../../../src/core/history/store';
import { historyOnThread, readOnThread, scanOnThread } from '../../../src/core/history/thread';
import { RequestTable } from '../../../src/core/usage/requestTable';
import { updateHistory } from '../../../src/core/history/update';
import { claude } from '../../../src/core/providers/claude';
import { CLI, killedAtStep, lookout } from '../../support/cli';
import { writeHistory } from '../../support/history';
import { assertHas, jsonLines, reply, tokens, writeTranscript } from '../../support/lines';
import { FIXTURES, PROJECT, useSandbox } from '../../support/sandbox';

const STORED = join(PROJECT, 'test', 'fixtures', 'ledger-1');
const replies = (...inputs) => inputs.map((input) => reply(`m${input}`, tokens(input, 0)));

describe('the usage ledger', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const root = () => ({ provider: claude, path: sandbox.root, named: false });
  const folder = () => new LedgerStore(join(sandbox.home, '.lookout'), root()).folder;
  const segments = () =>
    fs
      .readdirSync(folder())
      .filter((name) => name.endsWith('.ledger'))
      .sort()
      .map((name) => join(folder(), name));
  const report = (...args) => lookout(sandbox, ['usage', '--json', ...args]);
  const totals = () => report().json().total.usage;
  const write = (name, lines) => writeTranscript(sandbox.root, name, lines);
  const projects = () => join(sandbox.root, 'projects');
  const startScan = () => sandbox.spawn(process.execPath, [CLI, 'usage', '--json']);

  it('neither loses nor doubles when transcripts are deleted, restored, moved or rewritten', () => {
    const { total } = writeHistory(sandbox.root, { megabytes: 8, seed: 1 });
    const bySession = report('--by', 'session').json();
    assert.deepEqual(bySession.total.usage, total);
    fs.cpSync(projects(), join(sandbox.home, 'backup'), { recursive: true });
    fs.rmSync(sandbox.root, { recursive: true });
    assert.deepEqual(report('--by', 'session').json(), bySession);
    fs.cpSync(join(sandbox.home, 'backup'), projects(), { recursive: true });
    const [first] = fs.readdirSync(projects());
    fs.renameSync(join(projects(), first), join(projects(), 'moved'));
    assert.deepEqual(report('--by', 'session').json(), bySession);

    write('a.jsonl', replies(1, 2));
    assert.equal(totals().input, total.input + 3);
    write('a.jsonl', replies(2, 4));
    assert.equal(totals().input, total.input + 7);
  });

  it('reads only what was appended, and a half-written line once it is whole', async () => {
    const line = jsonLines([reply('m9', tokens(9, 0), { nested: {} })]);
    const path = write('a.jsonl', jsonLines(replies(1, 2)) + line.slice(0, -2));
    assert.equal(totals().input, 3);
    const stored = segments();
    assert.deepEqual([totals().input, segments()], [3, stored]);
    fs.appendFileSync(path, line.slice(-2));
    const sizes = [];
    await updateHistory(root(), { home: join(sandbox.home, '.lookout'), onProgress: (_, size) => sizes.push(size) });
    assert.deepEqual([sizes, totals().input], [[line.length], 12]);
  });

  it('reads a file that is too large to be one string', () => {
    const path = write('a.jsonl', replies(1));
    fs.truncateSync(path, 600e6);
    fs.appendFileSync(path, `\n${jsonLines(replies(2))}`);
    assert.equal(totals().input, 3);
  });

  it('finds the model of a compaction call whose lines span two scans', () => {
    const call = (attachment) => ({ type: 'attachment', uuid: 'u', timestamp: '2026-12-01T00:00:00Z', attachment });
    const path = write('a/subagents/model-calls/calls.jsonl.record', [call({ sent: { model: 'claude-sonnet-5-6' } })]);
    report();
    fs.appendFileSync(path, jsonLines([call({ came: { requestId: 'r1', usage: tokens(1e6, 0) } })]));
    assertHas(report('--by', 'model').json().rows, [{ key: 'claude-sonnet-5-6', costUsd: 2 }]);
  });

  it('gives the same result with helper threads', async () => {
    writeHistory(sandbox.root, { megabytes: 30, seed: 2 });
    const shares = [];
    const scan = async (plan) => {
      const started = scanOnThread(join(PROJECT, 'dist'), plan);
      // This thread holds back until the helper has begun, as it would on a large history.
      while (Atomics.load(plan.counters, 0) === 0);
      shares.push((await started).found.files.length);
      return started;
    };
    await updateHistory(root(), { home: join(sandbox.home, '.lookout'), helpers: { most: 1, bytesEach: 1e6, scan } });
    const rowsIn = (env) =>
      lookout(sandbox, ['usage', '--json', '--by', 'session'], env)
        .json()
        .rows.map(({ key, usage }) => [key, usage]);
    assert.ok(shares[0] > 0);
    assert.deepEqual(rowsIn({}), rowsIn({ LOOKOUT_HOME: sandbox.folder('alone') }));
  });

  it('stores the same with a thread that reads ahead, which leaves a known file to this one', async () => {
    const path = write('a.jsonl', replies(1));
    const homes = [join(sandbox.home, '.lookout'), sandbox.folder('alone')];
    for (const home of homes) await updateHistory(root(), { home });
    const { total } = writeHistory(sandbox.root, { megabytes: 20, seed: 4 });
    fs.appendFileSync(path, jsonLines(replies(2)));
    const sent = [];
    const read = (task) => {
      sent.push(...task.paths);
      readOnThread(join(PROJECT, 'dist'), task);
    };
    const progress = [];
    const onProgress = (bytes, all) => progress.push(bytes / all);
    const helpers = { most: 0, bytesEach: 1, read };
    const ahead = await updateHistory(root(), { home: homes[0], helpers, onProgress });
    const alone = await updateHistory(root(), { home: homes[1] });
    assert.deepEqual([sent.length, sent.includes(path)], [alone.ledger.files.size - 1, false]);
    assert.deepEqual(ahead.ledger.toData(), alone.ledger.toData());
    assert.ok(progress.at(-1) > 0.99, `${progress.at(-1)} was read`);
    assert.deepEqual(totals(), { ...total, requests: total.requests + 2, input: total.input + 3 });
  });

  it('stays exact with four scans at once, through many merges of its files', async () => {
    const { total } = writeHistory(sandbox.root, { megabytes: 5, seed: 3 });
    for (let round = 1; round <= 10; round++) {
      const path = write(`round-${round}.jsonl`, replies(round));
      total.input += round;
      const outputs = await Promise.all(
        [1, 2, 3, 4].map(startScan).map((scan) => Promise.all([text(scan.stdout), text(scan.stderr)])),
      );
      for (const [stdout, stderr] of outputs) {
        assert.equal(JSON.parse(stdout).total.usage.input, total.input);
        assert.doesNotMatch(stderr, /could not|damaged/);
      }
      fs.rmSync(path);
    }
    assert.ok(segments().length <= 16, `${segments().length} segments`);
  });

  it('is scanned once for windows that open together', async () => {
    writeHistory(sandbox.root, { megabytes: 20, seed: 3 });
    const openWindow = () => historyOnThread(join(PROJECT, 'dist'), join(sandbox.home, '.lookout'), [root()])(() => {});
    const updates = await Promise.all([1, 2, 3].map(openWindow));
    assert.equal(segments().length, 1);
    const sizes = updates.map(({ ledgers }) => ledgers[0].table.cells.length);
    assert.ok(sizes[0] > 0);
    assert.deepEqual(sizes, [sizes[0], sizes[0], sizes[0]]);
  });

  it('gives a window only what is new to it, whoever found that', async () => {
    const home = join(sandbox.home, '.lookout');
    const source = historyOnThread(join(PROJECT, 'dist'), home, [root()]);
    const given = async () => {
      const table = new RequestTable();
      table.merge((await source(() => {})).ledgers[0].table);
      return Array.from({ length: table.size }, (_, row) => table.get(row).input).sort();
    };
    write('a.jsonl', replies(1));
    assert.deepEqual([await given(), await given()], [[1], []]);
    write('b.jsonl', replies(2));
    assert.deepEqual(await given(), [2]);
    const gone = write('c.jsonl', replies(3));
    await updateHistory(root(), { home });
    fs.rmSync(gone);
    assert.deepEqual([await given(), await given()], [[1, 2, 3], []]);
  });

  it('stays exact after kill -9 at any step of a scan', async () => {
    const { total } = writeHistory(sandbox.root, { megabytes: 1, seed: 4 });
    for (let n = 1; n <= 12; n++) {
      const path = write(`gone-${n}.jsonl`, replies(1000 + n));
      await updateHistory(root(), { home: join(sandbox.home, '.lookout') });
      fs.rmSync(path);
      total.input += 1000 + n;
    }
    write('new.jsonl', replies(1));
    fs.cpSync(folder(), join(sandbox.home, 'before'), { recursive: true });
    // The next scan merges all twelve files.
    let step = 0;
    for (let killed = true; killed; step++) {
      fs.rmSync(folder(), { recursive: true });
      fs.cpSync(join(sandbox.home, 'before'), folder(), { recursive: true });
      killed = killedAtStep(sandbox, ['usage'], step);
      const after = report();
      assert.deepEqual([after.json().total.usage.input, after.stderr], [total.input + 1, ''], `step ${step}`);
    }
    assert.ok(step > 15, `only ${step} steps`);
  });

  it('stays exact after kill -9 in the middle of reading', async () => {
    const { total } = writeHistory(sandbox.root, { megabytes: 40, seed: 5 });
    for (let delay = 30; delay < 250; delay += 20) {
      const scan = startScan();
      setTimeout(() => scan.kill('SIGKILL'), delay);
      await once(scan, 'exit');
    }
    assert.deepEqual(totals(), total);
  });

  it('sets a damaged file aside unchanged, and recovers the rest from it and from the transcripts', () => {
    const gone = write('gone.jsonl', replies(...Array.from({ length: 640 }, (_, n) => n + 1)));
    write('kept.jsonl', replies(5000));
    report();
    fs.rmSync(gone);
    const [path] = segments();
    const bytes = fs.readFileSync(path);
    // Its header, its first copy of the names, and one frame of 64 rows.
    fs.writeFileSync(path, bytes.fill(0, 0, 60).fill(7, 20_000, 20_010));
    const first = report();
    assert.match(first.stderr, /\.ledger is damaged/);
    assert.equal(first.json().total.usage.requests, 641 - 64);
    assert.deepEqual(fs.readFileSync(`${path}.damaged`), bytes);
    assertHas(report(), { stdout: first.stdout, stderr: '' });
  });

  it('reads every transcript again when one of its files has gone', () => {
    const path = write('a.jsonl', replies(1));
    report();
    fs.appendFileSync(path, jsonLines(replies(2)));
    report();
    fs.rmSync(segments()[0]);
    assert.equal(totals().input, 3);
  });

  it('never takes damage for a whole file, nor invents a row', async () => {
    const sound = fs.readFileSync(join(STORED, 'history.ledger'));
    const rowsOf = ({ segment }) =>
      segment.table.cells
        .join()
        .match(/(\d+,?){17}/g)
        ?.map((row) => row.replace(/,$/, '')) ?? [];
    const known = new Set(rowsOf(decodeSegment(Buffer.from(sound))));
    const property = fc.property(
      fc.nat(sound.length - 1),
      fc.integer({ min: 1, max: 255 }),
      fc.boolean(),
      (at, flip, truncates) => {
        const bytes = truncates
          ? Buffer.from(sound.subarray(0, at))
          : Buffer.from(sound).fill(sound[at] ^ flip, at, at + 1);
        const read = decodeSegment(bytes);
        assert.notEqual(read.kind, 'whole');
        assert.ok(read.kind === 'newer' || rowsOf(read).every((row) => known.has(row)));
      },
    );
    await fc.assert(property, { seed: 20270103, numRuns: 500 });
  });

  it('refuses a newer version’s ledger, and leaves it untouched', () => {
    write('a.jsonl', replies(1));
    fs.mkdirSync(folder(), { recursive: true });
    fs.writeFileSync(join(folder(), 'next.ledger'), 'lookout-ledger 2\nwho knows');
    assertHas(report(), { status: 1, stdout: '' });
    assert.match(report().stderr, /next\.ledger was written by a newer Lookout \(format 2/);
    assert.deepEqual(
      fs.readdirSync(folder()).map((name) => fs.readFileSync(join(folder(), name), 'utf8')),
      ['lookout-ledger 2\nwho knows'],
    );
  });

  it('reports rightly, and says that it could not save, when its home cannot be written or the disk fills', () => {
    const { total } = writeHistory(sandbox.root, { megabytes: 3, seed: 6 });
    fs.writeFileSync(join(sandbox.home, 'file'), '');
    const unwritable = lookout(sandbox, ['usage', '--json'], { LOOKOUT_HOME: join(sandbox.home, 'file', 'home') });
    const full = spawnSync('sh', ['-c', 'ulimit -f 4; exec "$@"', 'sh', process.execPath, CLI, 'usage', '--json'], {
      env: sandbox.env,
      encoding: 'utf8',
    });
    for (const { status, stdout, stderr } of [unwritable, full]) {
      assert.equal(status, 0, stderr);
      assert.deepEqual(JSON.parse(stdout).total.usage, total);
      assert.match(stderr, /could not be saved/);
    }
    assert.deepEqual(fs.readdirSync(folder()), []);
  });

  it('is private, and holds no text but a title', () => {
    sandbox.session().title('Cart total').prompt('secret prompt').answer('secret reply');
    report();
    const stored = fs.readFileSync(segments()[0], 'utf8');
    assert.deepEqual([stored.includes('Cart total'), stored.includes('secret')], [true, false]);
    assert.deepEqual(
      [join(sandbox.home, '.lookout'), segments()[0]].map((path) => fs.statSync(path).mode & 0o777),
      [0o700, 0o600],
    );
  });

  it('opens format 1 whole, and knows its requests when their transcripts return', () => {
    fs.cpSync(join(STORED, 'history.ledger'), join(folder(), 'history.ledger'));
    const expected = JSON.parse(fs.readFileSync(join(STORED, 'expected.json'), 'utf8'));
    const check = () => {
      for (const by in expected)
        assertHas(
          report('--by', by)
            .json()
            .rows.sort((a, b) => (a.key < b.key ? -1 : 1)),
          expected[by],
        );
    };
    check();
    for (const name of ['lifecycle', 'edges'])
      fs.cpSync(join(FIXTURES, name, 'projects'), projects(), { recursive: true });
    check();
  });
});

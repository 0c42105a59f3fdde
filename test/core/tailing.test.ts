import assert from 'node:assert/strict';
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import sinon from 'sinon';
import { LineTail } from '../../src/core/io/lineTail';
import { FollowedFile } from '../../src/core/live/followedFile';
import { claude } from '../../src/core/providers/claude';
import { RequestTable } from '../../src/core/usage/requestTable';
import { assertHas, jsonLines, reply, tokens, writeTranscript } from '../support/lines';
import { FIXTURES, until, useSandbox } from '../support/sandbox';

const replies = (...inputs) => jsonLines(inputs.map((input) => reply(`m${input}`, tokens(input, 0))));

describe('tailing', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const a = { id: 'a' };
  const write = (content) => writeTranscript(sandbox.root, 'a.jsonl', content);
  const inputIs = (live, input) => live.until(a, ({ usage }) => usage.input === input);

  it('gives the same state for any split of a transcript’s bytes', async () => {
    const recorded = readdirSync(FIXTURES, { recursive: true }).filter((path) =>
      /(needs-input|lifecycle|subagents).projects.*jsonl$/.test(path),
    );
    const awkward = `\ufeff${replies(1)}{"type":"ai-title","aiTitle":"日本語 🚀"}\r\n\0\0\0${replies(2)}{"torn${replies(4)}${replies(8).trim()}${replies(16)}\n[]\n${replies(32).trim()} `;
    const transcripts = [
      ...recorded.map((path) => readFileSync(join(FIXTURES, path))),
      ...Array(6).fill(Buffer.from(awkward)),
    ];
    const tail = new LineTail();

    function stateAfter(bytes, cuts) {
      const path = write('');
      const table = new RequestTable();
      const file = new FollowedFile(
        { path, sessionId: 'a', thread: null, format: 'lines', role: 'transcript' },
        claude,
        table,
      );
      for (const [index, cut] of [...cuts, bytes.length].entries()) {
        appendFileSync(path, bytes.subarray(cuts[index - 1] ?? 0, cut));
        while (file.read(tail) === 'more');
      }
      const journals = [...file.state.journals].map(([thread, { entries }]) => [
        thread,
        entries.map((entry) => (entry.row >= 0 ? { ...entry, row: table.get(entry.row) } : entry)),
      ]);
      return { threads: file.state.threads, skipped: file.skippedLines, journals };
    }

    // A cut falls anywhere, or next to a closing brace, where a line only looks complete.
    const cut = fc.record({
      fraction: fc.double({ min: 0, max: 1, noNaN: true }),
      salt: fc.nat(),
      atBrace: fc.boolean(),
    });
    const property = fc.property(
      fc.constantFrom(...transcripts),
      fc.array(cut, { maxLength: 60, size: 'max' }),
      (bytes, wanted) => {
        const cuts = wanted.map(({ fraction, salt, atBrace }) => {
          const position = (Math.floor(fraction * bytes.length) + salt) % bytes.length;
          return atBrace ? bytes.indexOf('}', position) + 1 : position;
        });
        assert.deepEqual(
          stateAfter(
            bytes,
            cuts.sort((x, y) => x - y),
          ),
          stateAfter(bytes, []),
        );
      },
    );
    await fc.assert(property, { seed: 20270103, numRuns: 200 });
    const [[, entries]] = stateAfter(Buffer.from(awkward), []).journals;
    assert.deepEqual(
      entries.flatMap(({ row }) => row?.input ?? []),
      [1, 2, 32],
    );
  });

  it('skips and counts bad lines, and reads the rest', () => {
    const deep = `${'['.repeat(200_000)}${']'.repeat(200_000)}`;
    const path = write(
      `${replies(1)}{"torn\nnull\n${deep}\n\n{"type":"from-the-future"}\n{"type":"assistant","message":7}\n{}\n${replies(2)}`,
    );
    const { sessions, roots } = sandbox.read();
    assertHas(sessions, [{ usage: { input: 3 } }]);
    assert.deepEqual(roots[0].skippedLines, [
      { path, reason: 'not a JSON object', count: 3 },
      { path, reason: 'unknown type "from-the-future"', count: 1 },
      { path, reason: 'assistant line with no message', count: 1 },
      { path, reason: 'no type', count: 1 },
    ]);
  });

  it('reads a 20 MB line, and skips one past the limit', () => {
    const padded = (input, size) => jsonLines([reply(`m${input}`, tokens(input, 0), { padding: 'x'.repeat(size) })]);
    write(padded(1, 20e6) + padded(2, 70e6) + replies(4));
    const { sessions, roots } = sandbox.read();
    assertHas(sessions, [{ usage: { input: 5 } }]);
    assertHas(roots[0].skippedLines, [{ reason: 'longer than 64 MiB', count: 1 }]);
  });

  it('reads a half-written line when it completes, and a complete one that lacks its newline', async () => {
    const line = replies(2);
    const path = write(replies(1) + line.slice(0, 40));
    const live = sandbox.watch();
    await inputIs(live, 1);
    appendFileSync(path, line.slice(40, -1));
    await inputIs(live, 3);
    appendFileSync(path, `\n${replies(4)}`);
    await inputIs(live, 7);
    assert.deepEqual(live.snapshots.at(-1).roots[0].skippedLines, []);
  });

  it('reads a file again when it is truncated, rewritten at any size, or replaced', async () => {
    const path = write(replies(1, 2));
    const live = sandbox.watch();
    await inputIs(live, 3);
    write(replies(4));
    await inputIs(live, 4);
    writeFileSync(path, replies(5), { flag: 'r+' });
    await inputIs(live, 5);
    writeFileSync(path, replies(6, 7, 8), { flag: 'r+' });
    await inputIs(live, 21);
    writeFileSync(`${path}.new`, replies(6, 7, 9, 1));
    renameSync(`${path}.new`, path);
    await inputIs(live, 23);
    rmSync(path);
    await until(() => live.snapshots.at(-1).sessions.length === 0);
  });

  it('finds a root, a project folder and sub-agents that appear later', async () => {
    const live = sandbox.watch({ scope: 'open' });
    const roots = [sandbox.root, sandbox.codexRoot].map((path) => ({ path, exists: false }));
    assertHas(live.snapshots.at(-1), { loading: false, sessions: [], roots });
    const session = sandbox.session({ cwd: '/work/new_folder' }).announce('idle');
    await live.until(session, ({ state }) => state === 'idle');
    const inner = session.prompt('Go').announce('busy').spawn('Outer').spawn('Inner');
    await live.until(session, ({ subagents }) => subagents[1]?.description === 'Inner');
    inner.answer('Done.');
    await live.until(
      session,
      ({ subagents }) => subagents[1].state === 'done' && subagents[1].parentId === subagents[0].id,
    );
  });

  it('recovers when a root vanishes and returns', async () => {
    const session = sandbox.session().prompt('Before').announce('busy');
    const live = sandbox.watch();
    await live.until(session, ({ title }) => title === 'Before');
    rmSync(sandbox.root, { recursive: true });
    await until(() => live.snapshots.at(-1).sessions.length === 0);
    session.prompt('After').announce('busy');
    await live.until(session, ({ title, state }) => title === 'After' && state === 'working');
    session.title('Watched again');
    await live.until(session, ({ title }) => title === 'Watched again');
  });

  it('follows an open session in more folders than it has watchers for', async () => {
    for (let n = 0; n < 600; n++) sandbox.folder('.claude', 'projects', `a-${n}`);
    const session = sandbox.session({ cwd: 'zzz' }).announce('idle');
    const live = sandbox.watch({ scope: 'open' });
    session.prompt('Found').announce('busy');
    await live.until(session, ({ title }) => title === 'Found');
    session.title('Followed');
    await live.until(session, ({ title }) => title === 'Followed');
  });

  it('names a file that it cannot read, and reads the others', () => {
    const path = write(replies(1)).replace('a.jsonl', 'loop.jsonl');
    symlinkSync(path, path);
    const { sessions, roots } = sandbox.read();
    assertHas(sessions, [a]);
    assert.deepEqual(roots[0].problems, [{ path, message: 'too many symbolic links encountered' }]);
  });

  it('rests while one agent has no folder, and notices when it gets one', async () => {
    const clock = sinon.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    sandbox.onDispose(() => clock.restore());
    const session = sandbox.session().announce('idle');
    const live = sandbox.watch();
    await live.until(session, () => true);
    const hints = live.engine.trackers.map((tracker) => sinon.spy(tracker, 'hint'));
    clock.tick(5000);
    assert.ok(hints.every(({ notCalled }) => notCalled));
    mkdirSync(sandbox.codexRoot);
    clock.tick(1000);
    await until(() => live.snapshots.at(-1).roots.length === 2);
  });

  it('writes nothing to the agent’s folder', async () => {
    const session = sandbox.session().prompt('Go').announce('busy');
    session.spawn('Audit');
    mkdirSync(join(sandbox.root, 'tasks'));
    const listing = () =>
      readdirSync(sandbox.root, { recursive: true }).map((path) => [path, statSync(join(sandbox.root, path)).mtimeMs]);
    const before = listing();
    const live = sandbox.watch();
    await live.until(session, ({ subagents }) => subagents.length === 1);
    live.engine.refresh();
    assert.deepEqual(listing(), before);
  });
});

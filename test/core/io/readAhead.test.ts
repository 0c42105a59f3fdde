import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { crc32, zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { readOnThread } from '../../../src/core/history/thread';
import { LineTail, LONGEST_LINE, newCheckpoint } from '../../../src/core/io/lineTail';
import { ReadAhead } from '../../../src/core/io/readAhead';
import { parseObject } from '../../../src/core/model/json';
import { runs } from '../../support/fuzz';
import { PROJECT, useSandbox } from '../../support/sandbox';

const DIST = join(PROJECT, 'dist');
const TRAY = 512 * 1024;
const SLICE = 700_000;
const PATIENT = 60_000;
const lineOf = (length) => `{"a":"${'0123456789'.repeat(length / 10 + 1).slice(0, length - 8)}"}`;

/** What a scan is left with after each file, and how many files the other thread read to their ends. */
function readAll(paths, ahead, onLine = () => undefined) {
  const tail = new LineTail();
  let readAhead = 0;
  const files = paths.map((path) => {
    const checkpoint = newCheckpoint();
    let given = [];
    const line = (bytes, start, end) => {
      onLine();
      return given.push(`${end - start} bytes, ${crc32(bytes.subarray(start, end))}`) > 0;
    };
    const sink = {
      line,
      lastLine: (bytes, start, end) => !!parseObject(bytes.toString('utf8', start, end)) && line(bytes, start, end),
      skip: (reason) => given.push(reason),
      restart: () => (given = []),
    };
    try {
      for (;;) {
        const isAhead = ahead?.has(path);
        const times = isAhead ? ahead.read(checkpoint, sink) : tail.read(path, checkpoint, sink, SLICE);
        if (times && isAhead) readAhead += 1;
        if (times) return { given, checkpoint, times: [times.birthtimeMs, times.mtimeMs] };
      }
    } catch (error) {
      return { given, error: error.message };
    }
  });
  return { files, readAhead };
}

describe('reading ahead on another thread', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  function write(name, content) {
    const path = join(sandbox.home, name);
    fs.writeFileSync(path, content);
    return path;
  }
  function readWithThread(paths) {
    const ahead = new ReadAhead(paths, SLICE, PATIENT);
    readOnThread(DIST, ahead.task);
    return readAll(paths, ahead);
  }

  it('gives the same lines and checkpoints as reading here, whatever their lengths and ends', async () => {
    const near = (length) => fc.integer({ min: length - 12, max: length + 12 });
    const length = fc.oneof(
      fc.integer({ min: 8, max: 3000 }),
      near(TRAY / 2),
      near(TRAY),
      near(2 * TRAY),
      near(7 * TRAY),
    );
    const ending = fc.constantFrom('\n', '\r\n', '\n\n \n', '\n\ufeff', '\0\0\0', '', '{"torn":');
    const file = fc.array(fc.tuple(length, ending), { maxLength: 6 });
    const property = fc.property(fc.array(file, { minLength: 1, maxLength: 5 }), (files) => {
      const paths = files.map((lines, n) =>
        write(`${n}.jsonl`, lines.map(([size, end]) => lineOf(size) + end).join('')),
      );
      assert.deepEqual(readWithThread(paths), { ...readAll(paths), readAhead: paths.length });
    });
    await fc.assert(property, { ...runs(25), endOnFailure: true });
  });

  it('goes on after a file that is missing, damaged or no file, and past a line that is too long', () => {
    const lines = `${lineOf(100)}\n`.repeat(20_000);
    const long = write('long.jsonl', lines);
    fs.truncateSync(long, LONGEST_LINE + 1e7);
    fs.appendFileSync(long, `\n${lines}`);
    const paths = [
      join(sandbox.home, 'missing.jsonl'),
      write('whole.jsonl.zst', zstdCompressSync(lines)),
      write('cut.jsonl.zst', Buffer.concat([zstdCompressSync(lines), Buffer.from('not Zstandard at all')])),
      sandbox.folder('folder.jsonl'),
      long,
      write('last.jsonl', lines),
    ];
    const { files } = readAll(paths);
    assert.deepEqual(readWithThread(paths), { files, readAhead: 3 });
    assert.ok(files[4].given.includes('longer than 64 MiB'));
  });

  it('leaves the reading to this thread if the other cannot start', () => {
    const paths = ['a', 'b'].map((name) => write(name, `${lineOf(50)}\n`));
    const ahead = new ReadAhead(paths, SLICE, 50);
    readOnThread(sandbox.home, ahead.task);
    assert.deepEqual(readAll(paths, ahead), readAll(paths));
  });

  it('neither loses nor repeats a line if the other dies in the middle of a file', () => {
    const paths = [100, 30_000, 100].map((count, n) => write(`${n}.jsonl`, `${lineOf(1000)}\n`.repeat(count)));
    const ahead = new ReadAhead(paths, SLICE, 500);
    const worker = new Worker(join(DIST, 'readAheadWorker.cjs'), { workerData: ahead.task });
    let ended;
    // However slowly it starts, it has sent something before this thread's patience is tried.
    Atomics.wait(ahead.task.conveyor.counters, 0, 0);
    assert.deepEqual(
      readAll(paths, ahead, () => void (ended ??= worker.terminate())),
      { ...readAll(paths), readAhead: 1 },
    );
  });
});

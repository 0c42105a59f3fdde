import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import { markdownOf } from '../../src/core/conversation/markdown';
import { reviewOf } from '../../src/core/detail/review';
import { Ledger } from '../../src/core/history/ledger';
import { decodeSegment } from '../../src/core/history/segment';
import { skipValue } from '../../src/core/io/jsonBytes';
import { calendarFor } from '../../src/core/model/days';
import { readUsageScreen } from '../../src/core/providers/claude/usageScreen';
import { usageReport } from '../../src/core/usage/report';
import { BoardFeed } from '../../src/core/view/board';
import { detailViewOf } from '../../src/core/view/detail';
import { readMarksFrom } from '../../src/core/view/readMarks';
import { HOUR, MINUTE } from '../../src/format';
import { receive, replySchema, VERSION } from '../../src/hooks/relay/protocol';
import { runs, scaled } from '../support/fuzz';
import { Dice } from '../support/history';
import { readEveryWay, transcriptsIn } from '../support/readers';
import { RECORDINGS } from '../support/rollout';
import { FIXTURES, PROJECT, useSandbox } from '../support/sandbox';

const ODD_VALUES = [
  ...[null, true, 0, -1, 0.5, 2 ** 32, 1e308, -1e308, '', ' ', '7', 'constructor', '__proto__', '\ud800\0\x1b[2J'],
  ...['+275760-09-13T00:00:00Z', '9999-12-31T23:59:59Z', '/a'.repeat(20_000), [], [null], [[]], {}],
  ...[{ toString: 1 }, [{ toString: 1 }], JSON.parse('{"__proto__":{"type":1}}')],
];

/** Replaces about one value in `rarity`, with an odd one or with one that stood elsewhere. */
function mutate(value, dice, rarity, seen) {
  seen.push(value);
  if (dice.below(rarity) === 0) return dice.pick(dice.chance(0.7) ? ODD_VALUES : seen);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, mutate(inner, dice, rarity, seen)]);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

/** Bytes with a few runs replaced. */
const damaged = (original, pieces) =>
  fc.tuple(original, fc.array(fc.tuple(fc.nat(), fc.nat(3), pieces), { maxLength: 3 })).map(([whole, edits]) =>
    edits.reduce((bytes, [place, length, piece]) => {
      const at = place % (bytes.length + 1);
      return Buffer.concat([bytes.subarray(0, at), Buffer.from(piece), bytes.subarray(at + length)]);
    }, Buffer.from(whole)),
  );

function assertNumbers(shown) {
  JSON.stringify(shown, (key, value) => {
    const isBad =
      typeof value === 'number'
        ? !Number.isFinite(value)
        : /^[^]{0,80}\b(NaN|Invalid Date)\b/.test(typeof value === 'string' ? value : '');
    assert.ok(!isBad, `${key} is ${isBad && value}`);
    return value;
  });
}

describe('fuzzing', function () {
  this.timeout(scaled(60_000));
  let sandbox;
  useSandbox((next) => (sandbox = next));

  it('the byte scanner takes nothing that JSON.parse refuses, and all that JSON.stringify plainly writes', async () => {
    const skip = (bytes) => {
      const padded = Buffer.concat([Buffer.from('[['), bytes, Buffer.from(']"]}e')]);
      return skipValue(new DataView(padded.buffer, padded.byteOffset, padded.length), 2, 2 + bytes.length, 0) - 2;
    };
    const json = fc
      .jsonValue({ stringUnit: fc.constantFrom(...'a"\\\n\x01/ué😀 ]}') })
      .map((one) => JSON.stringify([one]));
    const pieces = fc.constantFrom(...'"\\{}[],:0-.eu\n\0', '', 'null', 'fals', '\\u12');
    const property = fc.property(json, damaged(json, pieces), (sound, bytes) => {
      if (!/\de[+-]/.test(sound)) assert.equal(skip(Buffer.from(sound)), Buffer.byteLength(sound));
      const end = skip(bytes);
      assert.ok(end <= bytes.length);
      if (end >= 0) JSON.parse(bytes.toString('utf8', 0, end));
    });
    await fc.assert(property, runs(3000));
  });

  for (const [agent, recordings, rootOf] of [
    ['Claude Code', FIXTURES, () => sandbox.root],
    ['Codex', RECORDINGS, () => sandbox.codexRoot],
  ]) {
    it(`${agent}’s recordings, with any values in any fields, are read to the end and shown with real numbers`, async () => {
      const options = { ...runs(30), endOnFailure: true };
      const scenario = fc.constantFrom(...readdirSync(recordings));
      const property = fc.property(
        fc.noBias(scenario),
        fc.noBias(fc.nat()),
        fc.constantFrom(8, 25, 100),
        async (name, seed, rarity) => {
          rmSync(rootOf(), { recursive: true, force: true });
          cpSync(join(recordings, name), rootOf(), { recursive: true });
          const [dice, seen] = [new Dice(seed), []];
          const change = (line) => JSON.stringify(mutate(JSON.parse(line), dice, rarity, seen));
          for (const path of transcriptsIn(sandbox))
            writeFileSync(path, readFileSync(path, 'utf8').replace(/^[^\n]+/gm, change));

          const { engine, cards, histories, search, items } = await readEveryWay(sandbox, 'e');
          const reports = [...cards.roots, ...histories.map(({ report }) => report)];
          assert.deepEqual(
            reports.flatMap(({ problems }) => problems),
            [],
          );
          assert.doesNotMatch(JSON.stringify(cards.roots), /not understood/);
          assert.deepEqual(
            search.problems.filter(({ message }) => !message.startsWith('skipped')),
            [],
          );
          const viewpoint = {
            marks: readMarksFrom(null, 0),
            active: null,
            inWorkspace: () => false,
            isHere: () => false,
          };
          const dossiers = cards.sessions.map((session) => engine.dossierOf(session));
          const books = engine.trackers.map((tracker) => tracker.books);
          assertNumbers([
            cards,
            new BoardFeed().next(cards, viewpoint, Date.now()),
            dossiers.map((dossier) => detailViewOf(dossier, cards, { agentId: null, charts: true })),
            dossiers.map((dossier) => reviewOf(dossier, calendarFor())),
            usageReport(books, { by: 'week', calendar: calendarFor() }).rows,
            search.hits.map((hit) => search.matchOf(hit)),
            items.map(markdownOf),
          ]);
          for (const { text, diff, label, target } of items)
            assert.doesNotMatch(text + diff + label + target, /[^\P{Cc}\n\t]/u);
        },
      );
      await fc.assert(property, options);
    });
  }

  it('the ledger’s reader never throws, nor calls a file whole whose frames were lost, repeated or rewritten', async () => {
    const sound = readFileSync(join(PROJECT, 'test', 'fixtures', 'ledger-1', 'history.ledger'));
    const frames = [];
    for (let at = sound.indexOf('\n') + 1; at < sound.length; at += 16 + frames.at(-1)[1].length)
      frames.push([sound.readUInt32LE(at + 4), sound.subarray(at + 16, at + 16 + sound.readUInt32LE(at + 8))]);
    const framed = ([kind, payload]) => {
      const head = Buffer.from(Uint32Array.of(0xfe4b4cff, kind, payload.length, crc32(payload, kind)).buffer);
      return Buffer.concat([head, payload]);
    };
    // With a sound checksum, any bytes of a row's length are a row.
    const isNoRow = ({ length }) => length % 68 !== 0;
    const junk = fc.oneof(fc.uint8Array(), fc.json(), fc.constantFrom('{}', '{"names":7}', '{"files":[null]}'));
    const frame = fc.oneof(
      { weight: 3, arbitrary: fc.constantFrom(...frames) },
      fc.tuple(fc.integer({ min: 1, max: 4 }), junk.map(Buffer.from).filter(isNoRow)),
    );
    const rearranged = fc.tuple(fc.nat(frames.length), fc.nat(2), fc.array(frame, { maxLength: 2 }));
    const file = rearranged.map(([at, removed, added]) =>
      Buffer.concat([Buffer.from('lookout-ledger 1\n'), ...frames.toSpliced(at, removed, ...added).map(framed)]),
    );
    const rowsIn = ({ segment }) => {
      const ledger = new Ledger();
      ledger.merge(segment);
      return Array.from({ length: ledger.table.size }, (_, row) => JSON.stringify(ledger.table.get(row)));
    };
    const known = rowsIn(decodeSegment(Buffer.from(sound)));
    const property = fc.property(fc.oneof(file, damaged(file, fc.uint8Array())), (bytes) => {
      const read = decodeSegment(Buffer.from(bytes));
      if (read.kind === 'whole') assert.deepEqual(rowsIn(read).sort(), known.toSorted());
      if (read.kind === 'damaged') assert.ok(rowsIn(read).every((row) => known.includes(row)));
    });
    await fc.assert(property, runs(1500));
  });

  it('the relay’s replies arrive the same however they are cut, and end at the first that is damaged', async () => {
    const text = fc.string({ unit: 'binary' });
    const status = fc.record({
      record: text,
      agentPid: fc.nat(),
      title: text,
      prompt: fc.constant('empty'),
      drawn: fc.boolean(),
    });
    const reply = fc
      .oneof(
        fc.record({ type: fc.constant('status'), status }),
        fc.record({ type: fc.constant('error'), id: fc.option(fc.nat()), message: text }),
      )
      .map((fields) => `${JSON.stringify({ version: VERSION, ...fields })}\n`);
    const heard = (chunks) => {
      const [socket, events] = [new PassThrough(), []];
      receive(
        socket,
        replySchema,
        (message) => events.push(message),
        (why) => events.push(why),
      );
      socket.pause();
      for (const chunk of chunks) {
        socket.write(chunk);
        socket.read();
      }
      return events;
    };
    const any = damaged(reply, fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.constantFrom(...'\n"{}2')));
    const property = fc.property(
      fc.array(reply),
      fc.array(any),
      fc.integer({ min: 1, max: 50 }),
      (sound, rest, size) => {
        const bytes = Buffer.concat([Buffer.from(sound.join('')), ...rest]);
        const chunks = Array.from({ length: bytes.length / size + 1 }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        const events = heard(chunks);
        assert.deepEqual(events, heard([bytes]));
        assert.deepEqual(
          events.slice(0, sound.length),
          sound.map((line) => JSON.parse(line)),
        );
        assert.ok(events.slice(0, -1).every(({ version }) => version === VERSION));
      },
    );
    await fc.assert(property, runs(300));
  });

  it('the reader of /usage gives possible windows, or says in its own words why not', async () => {
    const screen = fc
      .tuple(
        fc.constantFrom('session', 'week (all models)', 'week (Opus only)'),
        fc.nat(110),
        fc.constantFrom('', 'Jan 2, ', 'Feb 30 at ', 'Dec 33, ', 'Mar 0, '),
        fc.constantFrom('1:29am', '12pm', '23:59', '0am', '2:30am'),
        fc.constantFrom('', '(UTC)', '(America/New_York)', '(Pacific/Kiritimati)'),
      )
      .map(([window, used, day, time, zone]) => `Current ${window}\n█ ${used}% used\nResets ${day}${time} ${zone}\n`);
    const now = fc.constantFrom('2026-12-31T22:00Z', '2027-02-27T00:00Z', '2027-03-14T05:00Z').map(Date.parse);
    const pieces = fc.oneof(fc.string({ unit: 'binary', maxLength: 3 }), fc.constantFrom(...'0.,:-%()'));
    let windows = 0;
    const property = fc.property(damaged(screen, pieces), now, (bytes, now) => {
      let read;
      try {
        read = readUsageScreen(bytes.toString(), now);
      } catch (error) {
        return assert.match(error.message, /^(it is not the text|“.*” (is|has)|the time at which)\P{Cc}*$/u);
      }
      for (const { usedPercent, windowMinutes, resetsAt } of read) {
        assert.ok(usedPercent >= 0 && usedPercent <= 100);
        assert.ok(resetsAt === null || (resetsAt > now - MINUTE && resetsAt <= now + windowMinutes * MINUTE + HOUR));
        assert.ok(resetsAt === null || !/Resets (Feb 30|Dec 33|Mar 0)\b/.test(bytes.toString()));
        windows += 1;
      }
    });
    await fc.assert(property, runs(1500));
    assert.ok(windows > 100, `only ${windows} windows were read`);
  });
});

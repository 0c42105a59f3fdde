import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sinon from 'sinon';
import { configPath, loadConfig } from '../../src/core/config';
import { loadPastedLimits, pastedLimitsPath } from '../../src/core/io/pastedLimits';
import { TranscriptPages } from '../../src/core/io/transcriptPages';
import { Favourites } from '../../src/core/projects/favourites';
import { TranscriptDecoder } from '../../src/core/providers/claude/transcript';
import { readUsageScreen } from '../../src/core/providers/claude/usageScreen';
import { HOUR } from '../../src/format';
import { savePastedLimits, writeOptions } from '../../src/hooks/setup';
import { lookout, startLookout } from '../support/cli';
import { assertHas } from '../support/lines';
import { readEveryWay, transcriptsIn } from '../support/readers';
import { Rollout, used } from '../support/rollout';
import { useSandbox } from '../support/sandbox';
import { UserSetup } from '../support/setup';
import { writeTalk } from '../support/talk';

const ZEROS = '\0'.repeat(5000);
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
/** The order of a call's input is the order in which it is shown, so that is left. */
const reversed = (key, value) =>
  value?.constructor === Object && key !== 'input' ? Object.fromEntries(Object.entries(value).reverse()) : value;
const spaced = (json) => JSON.stringify(JSON.parse(json), null, 1).replace(/\n */g, ' ');
const eachLine = (change) => (text) => text.replace(/^.+$/gm, change);
/** A reply's line, in either agent's words. */
const REPLY = /^\{(?=.*("type":"assistant"|"type":"token_usage_record"))/m;

describe('files as tools and crashes leave them', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));

  describe('transcripts', () => {
    let session, rollout;
    beforeEach(() => {
      session = writeTalk(sandbox.session());
      rollout = new Rollout(sandbox.codexRoot, { at: Date.now() - HOUR }).prompt('Round the total');
      rollout.call('exec_command', { cmd: 'grep total cart.ts' }).record(used(900, 20)).output('total: 1');
      rollout.spawn('audit').prompt('Audit it').answer('The total is right.');
      rollout.answer('The **total** is rounded.');
    });

    async function read() {
      const { cards, histories, search, items } = await readEveryWay(sandbox, 'total');
      const isSkipped = ({ text }) => text.startsWith('A line of the transcript is not shown');
      const count = (reports) => reports.flatMap((one) => one.skippedLines).reduce((sum, one) => sum + one.count, 0);
      const results = {
        cards: cards.sessions,
        requests: histories.map(({ ledger: { table } }) => Array.from({ length: table.size }, (_, n) => table.get(n))),
        hits: search.hits.map(({ at, role, excerpt }) => [at, role, ...excerpt].join()).sort(),
        items: items.filter((item) => !isSkipped(item)).map((item) => ({ ...item, offset: 0, id: '' })),
        problems: [...cards.roots, ...histories.map(({ report }) => report)].flatMap(({ problems }) => problems),
      };
      const skipped = [
        count(cards.roots),
        count(histories.map(({ report }) => report)),
        items.filter(isSkipped).length,
      ];
      return { results, skipped };
    }

    for (const [fault, change, skippedInEach = 0] of [
      ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
      ['blank lines, and no last newline', (text) => `\n \n${text.replaceAll('\n', '\n\t\n\n').trimEnd()}`],
      ['spaced keys', eachLine(spaced)],
      ['reordered keys', eachLine((line) => JSON.stringify(JSON.parse(line), reversed))],
      ['zero bytes around lines', eachLine((line) => ZEROS + line + ZEROS)],
      ['zero bytes in place of newlines', (text) => text.replaceAll('\n', ZEROS)],
      ['a torn line, then zero bytes', (text) => text.replace(REPLY, `{"type":"user","message":{"con${ZEROS}{`), 1],
      ['lines that are not objects', (text) => `null\n[{}]\n"{}"\n${text}7\n`, 4],
      ['deep nesting', (text) => text.replace(REPLY, `{"deep":${nested(100_000)},`)],
    ]) {
      it(`give the clean result in every reader with ${fault}`, async () => {
        const { results } = await read();
        const paths = transcriptsIn(sandbox);
        assert.deepEqual([results.cards.length, results.hits.length, paths.length], [2, 8, 4]);
        for (const path of paths) writeFileSync(path, change(readFileSync(path, 'utf8')));
        assert.deepEqual(await read(), { results, skipped: Array(3).fill(skippedInEach * paths.length) });
      });
    }

    it('give the clean result in every reader with a line of 20 MB', async () => {
      const clean = await read();
      const padding = `{"padding":${JSON.stringify('total, "[{\n'.repeat(1.6e6))},`;
      for (const { path } of [session, rollout])
        writeFileSync(path, readFileSync(path, 'utf8').replace(REPLY, padding));
      assert.deepEqual(await read(), clean);
    });

    it('are not unpacked past a limit to be searched or shown', () => {
      // A Zstandard frame of blocks that each repeat one byte 131,072 times.
      const bomb = Buffer.from(`28b52ffd0038${'0200100a'.repeat(15_000)}0300100a`, 'hex');
      writeFileSync(`${rollout.path}.zst`, bomb);
      assert.throws(() => new TranscriptPages([`${rollout.path}.zst`]), /unpacks to more than 512 MiB/);
    });

    it('lose only the line on which a decoder throws', () => {
      const decode = sinon.stub(TranscriptDecoder.prototype, 'decode').callThrough();
      sandbox.onDispose(() => decode.restore());
      decode.withArgs(sinon.match({ type: 'ai-title' })).throws(new Error('a bug'));
      const { roots, sessions } = sandbox.read();
      assertHas(roots[0], { problems: [], skippedLines: [{ reason: 'not understood (a bug)', count: 1 }] });
      assert.equal(sessions[0].summary, 'Alles in Ordnung.');
    });

    it('lose only the lines that are past a limit, say so, and stay within 256 MB of heap', async () => {
      const env = { NODE_OPTIONS: '--max-old-space-size=256' };
      const run = (...args) => lookout(sandbox, [...args, '--json'], env);
      const clean = run('usage').json().total;
      const line = (value) => `{"type":"assistant","a":"total","message":{"id":"a","usage":{"iterations":${value}}}}\n`;
      const lines = [nested(5e6), `[${'{},'.repeat(5e6)}{}]`, `"${'x'.repeat(65 * 2 ** 20)}"`].map(line);
      writeFileSync(session.path, lines.join('') + readFileSync(session.path, 'utf8'));
      // Codex writes a call's input as JSON within a string.
      rollout.write('response_item', { type: 'function_call', name: 'x', call_id: 'x', arguments: nested(5e6) });

      const usage = run('usage');
      assert.deepEqual(usage.json().total, clean);
      assert.match(usage.stderr, /skipped 3 lines/);
      assert.deepEqual(
        run('doctor')
          .json()
          .roots.flatMap(({ skippedLines }) => skippedLines.map(({ reason, count }) => [reason, count])),
        [
          ['made of more than 1,000,000 values', 2],
          ['longer than 64 MiB', 1],
        ],
      );
      const search = run('search', 'total');
      assert.equal(search.json().matches.length, 8);
      assert.match(search.stderr, /skipped 3 lines that may match/);

      const [address] = (await startLookout(sandbox, ['serve'], env)).lines;
      const question = {
        type: 'markdown',
        id: `claude:${session.id}`,
        agentId: null,
        cursor: { offset: 0, turnAt: null },
      };
      const url = `${address.replace('/?', '/answers?')}&question=${encodeURIComponent(JSON.stringify(question))}`;
      const markdown = await (await fetch(url)).text();
      assert.equal(markdown.match(/A line of the transcript is not shown/g).length, 3);
      assert.match(markdown, /Alles in Ordnung/);
    });
  });

  describe('small files', () => {
    const FORMS = {
      'a byte order mark and CRLF': (json) =>
        `\ufeff${JSON.stringify(JSON.parse(json), null, 2).replaceAll('\n', '\r\n')}`,
      'blank lines and spaces': (json) => `\n\n ${spaced(json)}\n\t\n`,
      'reordered keys': (json) => JSON.stringify(JSON.parse(json), (key, value) => reversed('', value)),
      'UTF-16': (json) => Buffer.from(`\ufeff${json}`, 'utf16le'),
      'zero bytes at the end': (json) => json + ZEROS,
    };
    const rates = { input: 1, output: 3.2, cacheRead: 0.2, cacheWrite5m: 1, cacheWrite1h: 2 };
    const CONFIG = JSON.stringify({ prices: { 'glm-5': rates }, limits: { staleMinutes: 5 } });
    let user;
    beforeEach(() => (user = new UserSetup(sandbox, { name: '' })));

    for (const [form, change] of Object.entries(FORMS)) {
      it(`give the same prices, favourites and limits with ${form}, and can still be changed`, async () => {
        const [favourites, limits] = [new Favourites(user.home), pastedLimitsPath(user.home, 'claude', '/r')];
        user.write(CONFIG, configPath(user.home));
        await favourites.add(sandbox.home);
        savePastedLimits(user.home, 'claude', '/r', [{ windowMinutes: 300, usedPercent: 4 }], Date.now());
        const read = () => [loadConfig(user.home), favourites.list(), loadPastedLimits(limits)];
        const clean = read();
        for (const path of [configPath(user.home), join(favourites.folder, readdirSync(favourites.folder)[0]), limits])
          user.write(change(user.text(path)), path);
        assert.deepEqual(read(), clean);
        await writeOptions(user.home, new Map([['limits.staleMinutes', 9]]));
        assert.deepEqual(loadConfig(user.home), { ...clean[0], limits: { staleMinutes: 9 } });
      });
    }

    for (const [fault, content, cause] of [
      ['only zero bytes', () => ZEROS, /line 1 is not valid JSON/],
      ['deep nesting', () => `{"a":${nested(4e6)}}`, /nested more than 100 deep/],
      ['millions of mistakes', () => `{${'@ '.repeat(4e6)}}`, /line 1 is not valid JSON/],
      ['millions of values', () => `{"a":[${'{},'.repeat(2.5e6)}{}]}`, /more than 1,000,000 values/],
      ['9 MiB', () => `{}${' '.repeat(9 * 2 ** 20)}`, /larger than 8 MiB/],
    ]) {
      it(`refuse a config.json or an agent’s settings with ${fault}, within 128 MB of heap`, () => {
        const text = content();
        for (const path of [configPath(user.home), user.file]) user.write(text, path);
        for (const args of [['usage'], ['setup', 'enable', 'hooks', '--yes']]) {
          const { status, stderr } = lookout(sandbox, args, { NODE_OPTIONS: '--max-old-space-size=128' });
          assert.equal(status, 1, stderr.slice(0, 300));
          assert.match(stderr, cause);
        }
        assert.ok(user.text() === text);
      });
    }

    it('keep an open session’s card when its registry entry ends in zero bytes', () => {
      const session = sandbox.session().prompt('Go').announce('busy');
      appendFileSync(session.registryPath, ZEROS);
      assert.equal(sandbox.stateOf(session).state, 'working');
    });
  });

  it('reads /usage however a terminal or an editor has passed it on', () => {
    const screen = 'Current session\n██▌   42% used\nResets 1:29am (UTC)\n\nCurrent week (all models)\n█ 9% used\n';
    const read = (text) => readUsageScreen(text, Date.parse('2026-12-31T22:00Z'));
    assert.equal(read(screen).length, 2);
    for (const text of [
      `\ufeff${screen.replaceAll('\n', '\r\n\r\n')}`,
      screen.replaceAll('\n', `${'\0'.repeat(2000)}\n`),
      screen.replace(/\d+%|Current \w+/g, '\x1b[1;38;5;12m$&\x1b[0m'),
      screen.replaceAll('\n', '\x1b[K\r\n\x1b[2C'),
      screen.replaceAll(' ', '\t').replace(/^/gm, '> '),
      screen.replace('am', '\u202fAM').replace('42%', '42,0\u00a0%'),
      `${'Current session '.repeat(1e6)}${screen}`,
    ])
      assert.deepEqual(read(text), read(screen), JSON.stringify(text.slice(0, 80)));
    assert.throws(() => read(screen + 'x'.repeat(20e6)), /last 200,000 characters/);
  });
});

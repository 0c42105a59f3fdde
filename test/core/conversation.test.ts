import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { answerOnConversation } from '../../src/core/conversation/conversations';
import { markdownOf } from '../../src/core/conversation/markdown';
import { linesOf, TranscriptPages } from '../../src/core/io/transcriptPages';
import { markdownPieces } from '../../src/core/markdownExport';
import { dollars } from '../../src/format';
import { useRecording } from '../support/rollout';
import { useSandbox } from '../support/sandbox';
import { HOSTILE, writeTalk } from '../support/talk';

describe('a conversation', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const END = { side: 'before', offset: null };
  function open(session) {
    const engine = sandbox.engine();
    engine.read();
    const thread = { id: `claude:${session.id}`, agentId: null };
    const ask = (question) => answerOnConversation(engine, { ...thread, ...question });
    const read = (stretch, more) => ask({ type: 'conversation', stretch, turns: [], ...more });
    async function exported() {
      let whole = '';
      const asking = (question, reply) => (reply(ask(question)), () => undefined);
      for await (const { text } of markdownPieces(asking, thread)) whole += text;
      return whole;
    }
    return { ask, read, exported };
  }
  const texts = ({ items }) => items.map(({ text }) => text);

  it('has its prompts, calls, diffs, sub-agents and compactions, and gives what is long on request', () => {
    const { read, ask } = open(writeTalk(sandbox.session()));
    const { head, slice } = read(END);
    assert.equal(
      slice.items.map(({ kind }) => kind).join(' '),
      'prompt call result call result call result reply compaction compaction prompt reply',
    );
    const [prompt, , output, edit, , spawn] = slice.items;
    assert.equal(edit.diff, ' function total(items) {\n-  return sum(items);\n+  return roundToCents(sum(items));\n }');
    assert.equal(edit.target, 'src/cart.ts');
    assert.deepEqual([prompt.images, output.isClipped, output.failed], [[''], true, true]);
    assert.match(ask(whole(prompt)).item.images[0], /^data:image\/png;base64,iVBOR/);
    assert.match(ask(whole(output)).item.text, /expected 10\.01$/);
    const [{ id: agentId, ...subagent }] = head.subagents;
    assert.deepEqual(subagent, { callId: spawn.callId, name: 'Check other callers' });
    const { items } = read(END, { agentId }).slice;
    assert.deepEqual([prompt.label, items[0].label], ['', 'Task']);
    assert.match(items.at(-1).text, /invoice printer/);
  });
  const whole = ({ offset, index }) => ({ type: 'item', offset, index });

  it('says of a Codex fork where its earlier turns are', () => {
    const forks = useRecording(sandbox, 'fork').map(
      (path) => JSON.parse(readFileSync(path, 'utf8').split('\n')[0]).payload,
    );
    const { read } = open({});
    const isNoted = ({ id }) => /^A fork\./.test(texts(read(END, { id: `codex:${id}` }).slice)[0]);
    assert.ok(forks.some(isNoted));
    assert.deepEqual(
      forks.map(isNoted),
      forks.map((meta) => 'forked_from_id' in meta),
    );
  });

  it('prices each turn with its sub-agents, so that the turns add up to the card', () => {
    const session = writeTalk(sandbox.session());
    const { read } = open(session);
    const turns = read(END).slice.items.flatMap(({ kind, at }) => (kind === 'prompt' ? at : []));
    const alone = sandbox.session().prompt('Again').answer('The same reply.');
    const last = sandbox.stateOf(alone).costUsd;
    assert.deepEqual(Object.values(read(null, { turns }).spends), [
      `181k tokens · ${dollars(sandbox.stateOf(session).costUsd - last)}`,
      `20.1k tokens · ${dollars(last)}`,
    ]);
  });

  it('opens on the last 200 items, and goes back or on from anywhere with none lost or doubled', () => {
    const session = sandbox.session();
    const all = Array.from({ length: 450 }, (_, number) => `${number} ${'é'.repeat(number * 4)}`.trim());
    for (const text of all) session.prompt(text).note({ type: 'mode' });
    const { read } = open(session);
    let { slice } = read(END);
    let seen = texts(slice);
    assert.deepEqual(seen, all.slice(-200));
    const middle = read({ side: 'around', offset: slice.items[0].offset }).slice;
    while (slice.start > 0) seen = [...texts((slice = read({ side: 'before', offset: slice.start }).slice)), ...seen];
    assert.deepEqual(seen, all);
    assert.deepEqual([texts(middle), middle.hasLater], [all.slice(150, 350), true]);
    assert.deepEqual(texts(read({ side: 'after', offset: middle.end }).slice), all.slice(350));
  });

  it('waits for a half-written line, starts afresh on a shrunken file, and says when there is none', () => {
    const session = sandbox.session().prompt('one');
    const first = readFileSync(session.path, 'utf8');
    const next = first.replace('one', 'two');
    appendFileSync(session.path, next.slice(0, 40));
    const { read } = open(session);
    const after = { side: 'after', offset: read(END).slice.end };
    assert.deepEqual(read(after).slice, { items: [], start: first.length, end: first.length, hasLater: false });
    appendFileSync(session.path, next.slice(40));
    const { slice } = read(after);
    assert.deepEqual(texts(slice), ['two']);
    writeFileSync(session.path, first);
    const afresh = read({ side: 'after', offset: slice.end });
    assert.deepEqual([afresh.isAfresh, texts(afresh.slice)], [true, ['one']]);
    rmSync(session.path);
    assert.match(read(END).why, /no transcript/);
    assert.match(read(END, { id: 'claude:../../etc' }).why, /no transcript/);
  });

  it('reads several files as one, the same in both directions', async () => {
    const sizes = fc.array(fc.oneof(fc.nat(50), fc.integer({ min: 200_000, max: 600_000 })), { maxLength: 5 });
    await fc.assert(
      fc.property(fc.array(fc.tuple(sizes, fc.boolean()), { minLength: 1, maxLength: 3 }), (files) => {
        const paths = files.map(([lengths, isEnded], number) => {
          const lines = lengths.map((length) => JSON.stringify({ length, pad: 'x'.repeat(length) }));
          writeFileSync(join(sandbox.home, `${number}`), lines.join('\n') + (isEnded && lines.length ? '\n' : ''));
          return join(sandbox.home, `${number}`);
        });
        const transcript = new TranscriptPages(paths);
        const inPages = (pages) =>
          Array.from(pages, (page) => linesOf(page).map(({ offset, value }) => [offset, value.length]));
        const forwards = inPages(transcript.after(0)).flat();
        assert.deepEqual(inPages(transcript.before(transcript.size)).reverse().flat(), forwards);
        assert.deepEqual(
          forwards.map(([, length]) => length),
          files.flatMap(([lengths]) => lengths),
        );
      }),
      { seed: 3, numRuns: 40 },
    );
  });

  it('exports whole, with each turn’s cost once', async () => {
    const session = writeTalk(sandbox.session());
    for (let number = 0; number < 120; number++) session.answer(`Step ${number}.`);
    const markdown = await open(session).exported();
    for (const part of [
      '# Round the cart total\n',
      '> The "total" is off by a cent in the cart.  \n> See the screenshot.\n\n![Image](data:image/png;base64,iVBOR',
      '✗ rounds half a cent: expected 10.01\n```',
      '```diff\n function total(items) {\n-  return sum(items);',
      '| Three items | 10.005 | 10.01 |',
      '[rounding rule](https://example.com/rule)',
      '```ts\nconst cents = Math.round(total * 100);\n```',
      '**Compacted on request, at 120k tokens**',
      'Step 119.\n\n_2.43M tokens',
    ])
      assert.ok(markdown.includes(part), part);
    assert.equal(markdown.match(/ tokens · /g).length, 2);
  });

  it('exports each turn’s cost before the next prompt, also where a piece ends between them', async () => {
    const session = sandbox.session();
    for (let turn = 1; turn <= 120; turn++) {
      session.ago = (200 - turn) * 1000;
      session.prompt(`Question ${turn}`).answer('Yes.', { input: turn, output: 0, cacheRead: 0 });
    }
    const told = [...(await open(session).exported()).matchAll(/Question (\d+)\n[^_]*_(\d+) tokens/g)];
    assert.deepEqual(
      told.map(([, turn, tokens]) => [turn, tokens]),
      Array.from({ length: 120 }, (_, index) => [`${index + 1}`, `${index + 1}`]),
    );
  });

  it('exports no HTML, remote image or link but to the web, whatever was said', async () => {
    const renderer = Object.assign(new MarkdownIt({ html: true }), { validateLink: () => true });
    const pieces = ['`', '``', '```', '~~~', '\n', '\n\n', '  ', '    ', '- ', '> ', '\\', '|', '|-|', '!', '[a]', ']'];
    const unit = fc.constantFrom(...pieces, '(', ')', '"', ': x:y', '(x:y)', '(http://h/i)', '<b>', '<x:y>', HOSTILE);
    const kind = fc.constantFrom('prompt', 'reply', 'reply', 'reply', 'call', 'result', 'notice', 'compaction');
    await fc.assert(
      fc.property(fc.array(fc.tuple(kind, fc.string({ unit, maxLength: 14 })), { maxLength: 3 }), (said) => {
        const rest = { at: null, target: '', diff: '', images: [] };
        const items = said.map(([kind, text]) => ({ ...rest, kind, text, label: text.replaceAll('\n', ' ') }));
        assert.doesNotMatch(renderer.render(items.map(markdownOf).join('')), /<(b>|img|script|a href="(?!http))/);
      }),
      { seed: 5, numRuns: 5000 },
    );
  });
});

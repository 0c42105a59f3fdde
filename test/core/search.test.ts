import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Enquiries } from '../../src/core/enquiries';
import { calendarFor } from '../../src/core/model/days';
import { Needle } from '../../src/core/search/needle';
import { DAY } from '../../src/format';
import { asciiOnly } from '../support/lines';
import { searchFor } from '../support/readers';
import { until, useSandbox } from '../support/sandbox';
import { writeTalk } from '../support/talk';

describe('search', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  function search(text, scope = {}) {
    const engine = sandbox.engine({ scope: 'open' });
    engine.peek();
    return searchFor(engine, text, scope);
  }
  const found = (text, scope) => search(text, scope).hits.map(({ role, excerpt }) => `${role}: ${excerpt[1]}`);

  for (const [name, rewrite] of Object.entries({
    'as written': (text) => text,
    'with every other character escaped': asciiOnly,
    'with a BOM and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  })) {
    it(`finds what people see in a transcript ${name}`, () => {
      const { path } = writeTalk(sandbox.session());
      writeFileSync(path, rewrite(readFileSync(path, 'utf8')));
      for (const [text, ...expected] of [
        ['the "TOTAL" is', 'user: The "total" is'],
        ['the “total” is', 'user: The "total" is'],
        ['cart. see', 'user: cart. See'],
        ['GRÖSSE UND 合計', 'user: Größe und 合計'],
        ['pru\u0308fen', 'user: prüfen'],
        ['the running total in cart.ts was', 'assistant: The running total in cart.ts was'],
        ['**running total**', 'assistant: **running total**'],
        ['the rounding rule is', 'assistant: the rounding rule is'],
        ['round(total * 100)', 'assistant: round(total * 100)'],
        ['npm test -- cart', 'tool: npm test -- cart'],
        ['✗ rounds half', 'tool: ✗ rounds half'],
        ['roundToCents(sum', 'tool: roundToCents(sum'],
        ['the invoice printer', 'assistant: the invoice printer'],
      ])
        assert.deepEqual(found(text), expected, text);
    });
  }

  it('never matches a key, an escape, bookkeeping or a pattern', () => {
    const session = writeTalk(sandbox.session());
    session.note({ type: 'api-request-blob', message: { role: 'user', content: 'a hidden copy' } });
    session.entry({ type: 'user', isMeta: true, message: { content: 'a hidden copy' } });
    const hidden = [
      'sessionId',
      'old_string',
      'tool_use',
      'assistant',
      '\\n',
      'nSee',
      '\\"total',
      'iVBOR',
      'hidden copy',
    ];
    for (const text of [...hidden, 'c.nt', 'cart|total', '.*', '[a-z]', '(']) {
      assert.equal(found(text).length, text === '(' ? 2 : 0, text);
    }
  });

  it('gives the newest first across sessions, up to its limit, and keeps to the days asked for', () => {
    const [long, short] = [sandbox.session(), sandbox.session()];
    for (const [days, session] of [long, short, long, short, long].entries()) {
      session.ago = (5 - days) * 3 * DAY;
      session.prompt(`plum ${days}`);
      const at = new Date(Date.now() - session.ago);
      utimesSync(session.path, at, at);
    }
    const numbers = (scope) => search('plum', scope).hits.map(({ excerpt }) => Number(excerpt[2]));
    const today = calendarFor()(Date.now());
    assert.deepEqual(numbers(), [4, 3, 2, 1, 0]);
    assert.deepEqual(numbers({ limit: 2 }), [4, 3]);
    assert.deepEqual([search('plum', { limit: 4 }).hasMore, search('plum', { limit: 5 }).hasMore], [true, false]);
    assert.deepEqual(numbers({ since: today - 10, until: today - 5 }), [3, 2]);
    assert.deepEqual(numbers({ agent: 'another' }), []);
  });

  it('counts a line that was written twice once, and reads past torn and very long lines', () => {
    const session = sandbox.session().prompt('first quince');
    appendFileSync(session.path, `${readFileSync(session.path)}{"type":"user","message":{"content":"torn quince\n`);
    session.prompt(`${'x'.repeat(3e6)} long quince ${'y'.repeat(3e6)}`).answer('last quince');
    assert.deepEqual(found('quince').sort(), ['assistant: quince', 'user: quince', 'user: quince']);
  });

  it('refuses a text that is empty or too long', () => {
    assert.throws(() => new Needle(' \n'), /no text/);
    assert.throws(() => new Needle('a'.repeat(1001)), /at most 1000/);
  });

  it('streams its matches to a page, and stops when the question is withdrawn', async () => {
    sandbox.session().title('Orchard').prompt('a ripe pear');
    const enquiries = new Enquiries(sandbox.watch().engine);
    const filter = { project: null, agent: null, since: null, until: null };
    const [kept, dropped] = [[], []];
    enquiries.ask({ type: 'search', text: 'ripe', filter, limit: 10 }, (answer) => dropped.push(answer))();
    const stop = enquiries.ask({ type: 'search', text: 'ripe', filter, limit: 10 }, (answer) => kept.push(answer));
    await until(() => kept.some(({ results }) => results?.progress === 1));
    stop();
    await sleep(20);
    const [{ matches, progress }] = kept.map(({ results }) => results);
    assert.deepEqual([matches[0].title, matches[0].excerpt, progress < 1], ['Orchard', ['a ', 'ripe', ' pear'], true]);
    assert.deepEqual(dropped, []);
  });
});

import assert from 'node:assert/strict';
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import { lookout } from '../support/cli';
import { useSandbox } from '../support/sandbox';
import { writeTalk } from '../support/talk';

describe('lookout search', () => {
  let sandbox;
  useSandbox((next) => (sandbox = next));
  const search = (...args) => lookout(sandbox, ['search', ...args]);

  it('finds sub-agents and archived sessions, newest first, and stores nothing', () => {
    const old = writeTalk(sandbox.session());
    renameSync(join(sandbox.root, 'projects'), join(sandbox.root, 'lookout-archive'));
    const recent = sandbox.session({ cwd: '/work/billing' }).prompt('Fix the Invoice');
    const { matches } = search('invoice', '--json').json();
    assert.deepEqual(
      matches.map(({ sessionId, role, excerpt, archived }) => [sessionId, role, excerpt, archived]),
      [
        [recent.id, 'user', 'Fix the Invoice', false],
        [old.id, 'assistant', 'Only the invoice printer calls it too.', true],
      ],
    );
    assert.ok(matches[0].at > matches[1].at && matches[1].subagentId);
    assert.deepEqual(readdirSync(sandbox.home), ['.claude']);
    assert.deepEqual(search('invoice', '--project', 'billing', '--json').json().matches, [matches[0]]);
  });

  it('prints under each session’s title, within the terminal, and with nothing that a terminal would obey', () => {
    const session = sandbox.session().prompt(`${'前'.repeat(90)}\x1b]0;x\x07 the needle \x1b[2J${'後'.repeat(90)}`);
    session.title('Sewing');
    const { stdout } = lookout(sandbox, ['search', 'The', 'Needle'], { COLUMNS: '70' });
    const [heading, line] = stdout.split('\n');
    assert.equal(heading, `Sewing  shop  ${session.id}`);
    assert.match(line, /^ {2}\d{4}-\d\d-\d\d \d\d:\d\d {2}user +….*the needle.*…$/);
    assert.ok(stringWidth(line) <= 70 && !/\p{Cc}/u.test(line));
  });

  it('says when there is nothing, or more, and refuses what is mistyped', () => {
    sandbox.session().prompt('fig').prompt('fig');
    assert.deepEqual([search('date').stdout, search('date').status], ['No matches.\n', 0]);
    assert.match(search('fig', '--limit', '1').stderr, /newest 1 .*--limit/);
    for (const args of [
      [' '],
      ['fig', '--since', 'Tuesday'],
      ['fig', '--since', '2027-02-01', '--until', '2027-01-01'],
    ])
      assert.equal(search(...args).status, 2);
    assert.match(search('fig', '--project', 'shoop').stderr, /no project "shoop"; it has shop/);
  });
});

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { DAY } from '../../src/format';
import { CLI, lookout } from '../support/cli';
import { assertHas } from '../support/lines';
import { until, useSandbox } from '../support/sandbox';

const ID = 'abcd1111-1111-4111-8111-111111111111';
const OTHER = 'abce2222-2222-4222-8222-222222222222';

function write(path, content = path) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content);
  return path;
}

/** Every file and link under a folder, with its content's hash. Links are not followed. */
function contents(folder, base = folder) {
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  const described = entries.map((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return contents(path, base);
    const content = entry.isFile() ? fs.readFileSync(path) : fs.readlinkSync(path);
    return { [relative(base, path)]: createHash('sha1').update(content).digest('hex') };
  });
  return Object.assign({}, ...described);
}

describe('managing closed sessions', function () {
  this.timeout(30_000);
  let sandbox, projects, archive;
  useSandbox((next) => {
    sandbox = next;
    [projects, archive] = ['projects', 'lookout-archive'].map((name) => join(sandbox.root, name));
    sandbox.folder('.claude', 'sessions');
  });

  const run = (...args) => lookout(sandbox, args);
  const answering = (input, ...args) =>
    spawnSync(process.execPath, [CLI, ...args], { env: sandbox.env, input, encoding: 'utf8' });
  const total = () => run('usage', '--json').json().total;
  const succeeds = (...args) => assertHas(run(...args, '--yes'), { status: 0, stderr: '' });
  function fails(pattern, ...args) {
    const before = contents(sandbox.root);
    const { status, stderr } = run(...args, '--yes');
    assert.match(stderr, pattern);
    assert.equal(status, 1);
    assert.deepEqual(contents(sandbox.root), before);
  }
  /** Three requests, one of them a sub-agent's. */
  function closed(id = ID, script = {}) {
    const session = sandbox.session({ id, ...script }).prompt('Fix the cart');
    session.spawn('Check the rates').answer('They are right.');
    write(join(dirname(session.path), id, 'tool-results', 'big.txt'));
    return session.answer('Done.').title('Cart total');
  }
  function onAnotherDevice(test) {
    if (!fs.existsSync('/dev/shm') || fs.statSync('/dev/shm').dev === fs.statSync(sandbox.home).dev) test.skip();
    const far = fs.mkdtempSync('/dev/shm/lookout-');
    sandbox.onDispose(() => fs.rmSync(far, { recursive: true }));
    fs.symlinkSync(far, projects);
  }

  it('renames as Claude Code does, also after a line that a crash left unended', () => {
    const { path } = closed();
    fs.appendFileSync(path, '{"type":"user","mess');
    const before = fs.readFileSync(path, 'utf8');
    succeeds('rename', 'abcd', ' Käse  "日本"\n$(x) ');
    const title = 'Käse "日本" $(x)';
    const added = fs.readFileSync(path, 'utf8').replace(`${before}\n`, '').trimEnd().split('\n').map(JSON.parse);
    assert.deepEqual(added, [
      { type: 'custom-title', customTitle: title, sessionId: ID },
      { type: 'agent-name', agentName: title, sessionId: ID },
    ]);
    assertHas(run('show', ID, '--json').json(), { title, titleSource: 'user', state: 'closed' });
  });

  it('takes a name that /clear had carried over as the user’s own', () => {
    const { path } = closed().note({ type: 'custom-title', customTitle: 'Carried' });
    write(join(dirname(path), ID, 'custom-title.json'), '{"customTitle":"Carried","by":"carried"}');
    assert.equal(run('show', ID, '--json').json().title, 'Cart total');
    succeeds('rename', ID, 'Carried');
    assert.equal(run('show', ID, '--json').json().title, 'Carried');
  });

  for (const place of ['one device', 'two devices']) {
    it(`archives and restores byte for byte on ${place}, and keeps the spend`, function () {
      if (place === 'two devices') onAnotherDevice(this);
      const { path } = closed();
      fs.symlinkSync('../nowhere', join(dirname(path), ID, 'link'));
      fs.chmodSync(path, 0o600);
      const longAgo = new Date(Date.now() - 90 * DAY);
      fs.utimesSync(path, longAgo, longAgo);
      const own = contents(projects);
      closed(OTHER);
      const all = contents(projects);

      succeeds('archive', ID);
      assert.deepEqual(contents(archive), own);
      assert.ok(Object.keys(contents(projects)).every((name) => name.includes(OTHER)));
      assertHas(run('show', ID, '--json').json(), { archived: true, title: 'Cart total', usage: { requests: 3 } });
      assert.equal(total().usage.requests, 6);
      fails(/it is already archived/, 'archive', ID);
      fails(/unarchive it first/, 'rename', ID, 'New');

      succeeds('unarchive', ID);
      assert.deepEqual(contents(projects), all);
      assert.deepEqual(fs.readdirSync(archive), []);
      assert.equal(fs.statSync(path).mode & 0o777, 0o600);
      assert.ok(fs.statSync(path).mtimeMs > Date.now() - DAY, 'Claude Code’s clean-up would delete it');
      assert.equal(total().usage.requests, 6);
      fails(/it is not archived/, 'unarchive', ID);
    });
  }

  it('never overwrites on unarchiving', () => {
    const { path } = closed();
    succeeds('archive', ID);
    write(path, '{"type":"summary"}\n');
    fails(/\.jsonl already exists, and differs/, 'unarchive', ID);
  });

  it('loses nothing when it is killed in the middle of a copy, and finishes the next time', async function () {
    onAnotherDevice(this);
    const { path } = closed();
    write(join(dirname(path), ID, 'tool-results', 'huge.txt'), Buffer.alloc(100e6, 'x'));
    const own = contents(projects);
    const child = sandbox.spawn(process.execPath, [CLI, 'archive', ID, '--yes']);
    const exited = once(child, 'exit');
    await until(() => fs.readdirSync(archive, { recursive: true }).some((name) => name.includes('huge')));
    child.kill('SIGKILL');
    await exited;
    assertHas({ ...contents(archive), ...contents(projects) }, own);
    assert.equal(total().usage.requests, 3);
    run('archive', ID, '--yes');
    assert.deepEqual([contents(archive), contents(projects)], [own, {}]);
  });

  it('finishes a move that had placed everything and removed nothing', () => {
    closed();
    const own = contents(projects);
    fs.cpSync(projects, archive, { recursive: true });
    assertHas(run('show', ID, '--json').json(), { archived: false, usage: { requests: 3 } });
    succeeds('unarchive', ID);
    assert.deepEqual([contents(projects), contents(archive)], [own, {}]);
  });

  it('takes a shelf that is a link to another for one shelf, and refuses an archive that is the shelves', () => {
    closed();
    const own = contents(join(projects, '-work-shop'));
    fs.symlinkSync('-work-shop', join(projects, '-work-alias'));
    fs.symlinkSync('projects', archive);
    fails(/one and the same/, 'archive', ID);
    fs.rmSync(archive);
    succeeds('archive', ID);
    succeeds('unarchive', ID);
    assert.deepEqual(contents(join(projects, '-work-shop')), own);
  });

  it('deletes only that session’s files, follows no link out, and keeps spend that was never reported', () => {
    closed(OTHER);
    write(join(projects, '-work-shop', 'memory', 'MEMORY.md'));
    write(join(sandbox.root, 'file-history', OTHER, 'a@v1'));
    const outside = dirname(write(join(sandbox.home, 'outside', 'precious.txt')));
    const [kept, beyond] = [contents(sandbox.root), contents(outside)];
    const { path } = closed();
    fs.symlinkSync(outside, join(dirname(path), ID, 'out'));
    fs.symlinkSync(outside, join(sandbox.folder('.claude', 'tasks'), ID));
    write(join(sandbox.root, 'file-history', ID, 'a@v1'));
    write(join(projects, '-work-elsewhere', ID, 'tool-results', 'x.txt'));
    write(join(dirname(path), 'agent-old.jsonl'), `{"type":"user","sessionId":"${ID}","message":{"content":"x"}}\n`);

    const { status, stderr } = answering('y\n', 'delete', 'abcd');
    assert.match(
      stderr,
      /^This removes the conversation for good.*[\d.]+ kB\):\n[^]*file-history[^]*spend stays[^]*“Cart total”\)\? \[y\/N\]/,
    );
    assert.equal(status, 0);
    assert.deepEqual([contents(sandbox.root), contents(outside)], [kept, beyond]);
    assert.equal(total().usage.requests, 6);
    fails(/it has no transcript/, 'delete', ID);
  });

  it('takes no shared folder for a session’s own, whatever its file is called', () => {
    closed(OTHER);
    write(join(projects, '-work-shop', 'memory', 'MEMORY.md'));
    write(join(sandbox.root, 'tasks', 'memory', '1.json'));
    const kept = contents(sandbox.root);
    sandbox.session({ id: 'memory' }).prompt('Hello').answer('Hello.');
    succeeds('delete', 'memory');
    assert.deepEqual(contents(sandbox.root), kept);
    const { path } = sandbox.session({ id: 'dots' }).prompt('Hello').answer('Hello.');
    fs.renameSync(path, join(dirname(path), '...jsonl'));
    run('delete', '..', '--yes');
    assertHas(contents(sandbox.root), kept);
  });

  it('deletes nothing when the spend cannot be saved first', () => {
    closed();
    write(join(sandbox.home, '.lookout', 'history'), 'not a folder');
    fails(/its spend would be lost, since the usage history could not be saved/, 'delete', ID);
  });

  const CHANGES = [
    ['rename', ID, 'New'],
    ['archive', ID],
    ['delete', ID],
  ];

  it('leaves an open session alone, and says why', () => {
    closed().announce('idle');
    for (const args of CHANGES) fails(new RegExp(`it is open\\. Runs in .*pid ${process.pid}`), ...args);
  });

  it('counts what it cannot verify as open', () => {
    const session = closed(ID, { pid: 2 ** 22 - 3 });
    session.ago = 9 * DAY;
    session.announce('idle', { pidDomain: 'linux:other:pid:[1]' });
    fails(/in a container or on another machine/, 'delete', ID);
    session.exit();

    const torn = write(join(sandbox.root, 'sessions', `${process.pid}.json`), '{"pid":');
    fails(/it may be open, since .*\.json cannot be read/, 'delete', ID);
    fs.renameSync(torn, join(dirname(torn), `${2 ** 22 - 3}.json`));

    session.ago = 0;
    session.entry({ type: 'user', message: { content: 'From a version with no registry' }, version: '2.0.50' });
    fails(/has not been seen to close/, 'delete', ID);
    session.note({ type: 'cost-state', totalCostUSD: 1 });
    assert.equal(run('delete', ID, '--yes').status, 0);
  });

  it('checks again after asking', async () => {
    const session = closed();
    const child = sandbox.spawn(process.execPath, [CLI, 'delete', ID]);
    let said = '';
    child.stderr.on('data', (text) => (said += text));
    await until(() => said.includes('[y/N]'));
    session.announce('idle');
    child.stdin.end('y\n');
    assert.deepEqual(await once(child, 'close'), [1, null]);
    assert.match(said, /it is open/);
    assert.ok(fs.existsSync(session.path));
  });

  it('changes nothing without a yes', () => {
    closed();
    const before = contents(sandbox.root);
    for (const args of CHANGES) assertHas(answering('n\n', ...args), { status: 1, stdout: '' });
    assert.match(answering('', 'delete', ID).stderr, /no answer.*--yes/);
    assert.deepEqual(contents(sandbox.root), before);
  });

  it('lists the candidates for an id that is ambiguous or unknown, and refuses what is empty or too long', () => {
    closed();
    assert.equal(run('delete', '', '--yes').status, 2);
    assert.equal(run('rename', ID, ' \n', '--yes').status, 2);
    assert.match(run('rename', ID, 'x'.repeat(101), '--yes').stderr, /at most 100 characters/);
    closed(OTHER);
    fails(new RegExp(`ambiguous(?=[^]*${ID})(?=[^]*${OTHER})`), 'delete', 'abc');
    fails(new RegExp(`no session's id starts with "xbce2".*\n +${OTHER} +Cart total`), 'archive', 'xbce2');
  });
});

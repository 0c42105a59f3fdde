import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import sinon from 'sinon';
import { Engine } from '../../src/core/engine';
import { Enquiries } from '../../src/core/enquiries';
import { historyOnThread } from '../../src/core/history/thread';
import { Favourites } from '../../src/core/projects/favourites';
import { leaveHandoff, takeHandoff } from '../../src/core/projects/handoff';
import { readLaunchLink } from '../../src/core/projects/launchLink';
import { claude } from '../../src/core/providers/claude';
import { findRoots, variablesFor } from '../../src/core/roots';
import { DAY, MINUTE } from '../../src/format';
import { lookout } from '../support/cli';
import { assertHas } from '../support/lines';
import { PROJECT, until, useSandbox } from '../support/sandbox';

describe('projects', () => {
  let sandbox, home;
  useSandbox((next) => {
    sandbox = next;
    home = join(sandbox.home, '.lookout');
    sandbox.folder('.claude', 'sessions');
  });
  const short = (path) => relative(sandbox.home, path);

  describe('as the engine tells them', () => {
    let enquiries, snapshots;
    const git = (cwd, ...args) =>
      execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], { cwd, env: sandbox.env });
    function repository(name) {
      const path = sandbox.folder(name);
      git(path, 'init', '-q', '-b', 'main');
      git(path, 'commit', '-q', '--allow-empty', '-m', 'Begin');
      return path;
    }
    function past(cwd, prompt, days = 2) {
      const session = Object.assign(sandbox.session({ cwd }), { ago: days * DAY });
      session.prompt(prompt).answer('Done.', { cacheRead: 100_000 });
      utimesSync(session.path, new Date(Date.now() - days * DAY), new Date(Date.now() - days * DAY));
      return session;
    }
    function start() {
      const roots = findRoots([claude], {}, sandbox.home);
      const history = historyOnThread(join(PROJECT, 'dist'), home, roots);
      const engine = new Engine({ roots, env: {}, scope: 'today', home, history });
      [enquiries, snapshots] = [new Enquiries(engine), []];
      engine.watch((snapshot) => snapshots.push(snapshot));
      sandbox.onDispose(() => engine.dispose());
    }
    function ask(question) {
      const answers = [];
      sandbox.onDispose(enquiries.ask(question, (answer) => answers.push(answer)));
      return { answers, when: (check) => until(() => check(answers.at(-1)) && answers.at(-1), 5000) };
    }
    const folders = (lists) =>
      ask({ type: 'folders', favourites: [], workspace: [], added: [], recent: [], most: 10, ...lists }).when(
        ({ isComplete }) => isComplete,
      );
    const askPast = (more) => ask({ type: 'past', folder: null, archived: false, search: '', most: 10, ...more });
    const isRead = ({ rows }) => rows.every(({ context }) => context);
    const titlesIn = async (folder, more) =>
      (await askPast({ folder, ...more }).when(isRead)).rows.map(({ title }) => title);

    it('nests every kind of worktree, and gives each session to one folder', async () => {
      const shop = repository('shop');
      const paths = ['.worktrees/fix/cart', '.claude/worktrees/bold', '../hotfix', '../removed'];
      for (const [index, path] of paths.entries()) git(shop, 'worktree', 'add', '-q', '-b', `b${index}`, path);
      sandbox.folder('shop', '.worktrees', 'by-hand');
      for (const [index, path] of ['', 'src', ...paths, '.worktrees/fix/cart/src'].entries())
        past(sandbox.folder('shop', path), `in /${path}`, 2 + index);
      lookout(sandbox, ['usage']);
      rmSync(join(sandbox.home, 'removed'), { recursive: true });
      start();

      const answer = await folders({ workspace: [shop, join(sandbox.home, 'hotfix'), join(shop, 'src')] });
      const [root, src] = answer.workspace;
      assert.deepEqual([answer.workspace.length, answer.others], [2, []]);
      assert.deepEqual(await titlesIn(root), ['in /', 'in /src', 'in /../removed']);
      assert.deepEqual(await titlesIn(src), ['in /src']);
      const nested = root.worktrees.map(async (one) => [short(one.path), one.branch, await titlesIn(one)]);
      assert.deepEqual(await Promise.all(nested), [
        ['hotfix', 'b2', ['in /../hotfix']],
        ['shop/.claude/worktrees/bold', 'b1', ['in /.claude/worktrees/bold']],
        ['shop/.worktrees/by-hand', 'main', []],
        ['shop/.worktrees/fix/cart', 'b0', ['in /.worktrees/fix/cart', 'in /.worktrees/fix/cart/src']],
      ]);
    });

    it('lists a folder once however it is spelt, the latest first and those that are gone last', async () => {
      const [a, b, c, d, e] = ['a', 'b', 'c', 'd', 'e'].map((name) => sandbox.folder(name));
      const [link, gone] = [join(sandbox.home, 'link'), join(sandbox.home, 'gone')];
      symlinkSync(a, link);
      past(gone, 'Gone', 1);
      past(link, 'Through a link', 2);
      past(c, 'Later', 3);
      past(b, 'Earlier', 4);
      start();
      const lists = { favourites: [a, `${link}/`, `${gone}-too`], added: [e], recent: [link, d, `${gone}-long`] };
      const { favourites, others } = await folders(lists);
      assertHas(favourites, [{ path: a, missing: false }, { missing: true }]);
      assert.deepEqual(await titlesIn(favourites[0]), ['Through a link']);
      assert.deepEqual(
        others.map(({ path }) => short(path)),
        ['e', 'd', 'c', 'b', 'gone'],
      );
      assertHas(await folders({ ...lists, most: 2 }), { others: [{}, {}], more: 3 });
    });

    it('answers from the history first, and then with the figures of the session’s own detail', async () => {
      const session = past('/work/shop', 'Fix the cart');
      session.note({ type: 'cost-state', totalCostUSD: 1.25 });
      utimesSync(session.path, new Date(0), new Date(0));
      past('/work/shop', 'Anything', 3).title('Stored title');
      start();
      const { answers, when } = askPast();
      assertHas((await when(isRead)).rows, [
        { key: `claude:${session.id}`, title: 'Fix the cart', context: { label: '25%' }, cost: '$1.25' },
        { title: 'Stored title', root: sandbox.root, cwd: '/work/shop' },
      ]);
      const [first] = answers.find(({ type }) => type === 'past').rows;
      assertHas(first, { title: 'Reading…', context: null });
      assert.match(first.cost, /^~\$0\.0\d$/);
    });

    it('pages, and finds by words in any letter case, never by a pattern', async () => {
      for (let count = 1; count <= 12; count++) past('/work/shop', 'Hello', count).title(`Käse #${count} (a.*)`);
      start();
      assertHas(await askPast().when(isRead), { rows: Array(10).fill({}), more: 2 });
      assert.deepEqual(await titlesIn(null, { search: '(A.*)  KA\u0308SE #12' }), ['Käse #12 (a.*)']);
      assert.deepEqual(await titlesIn(null, { search: 'K.*e' }), []);
    });

    it('follows a session as it is opened, closed, archived and deleted, and says nothing of live replies', async () => {
      const session = past('/work/shop', 'Fix the cart');
      const live = sandbox.session().announce('busy').prompt('Go on');
      start();
      const { answers, when } = askPast();
      await when((answer) => answer.rows.length === 1 && isRead(answer));
      const count = answers.length;
      live.answer('More.');
      await until(() => snapshots.at(-1).sessions[0].usage.requests === 1);
      assert.equal(answers.length, count);

      session.announce('idle');
      await when(({ rows }) => rows.length === 0);
      session.exit();
      await when(({ rows }) => rows.length === 1);
      lookout(sandbox, ['archive', session.id, '--yes']);
      await when(({ rows, archived }) => rows.length === 0 && archived === 1);
      assert.deepEqual(await titlesIn(null, { archived: true }), ['Fix the cart']);
      lookout(sandbox, ['delete', session.id, '--yes']);
      await when(({ rows, archived }) => rows.length + archived === 0);
    });
  });

  describe('favourites', () => {
    const make = (...names) => names.map((name) => sandbox.folder(name));
    const order = () => new Favourites(home).list().map(short).join(' ');

    it('are one entry for two spellings, and keep their order and their place', async () => {
      const [a, b, c, d] = make('a', 'b', 'c', 'd');
      const favourites = new Favourites(home);
      symlinkSync(a, join(sandbox.home, 'link'));
      for (const path of [a, b, c, `${a}/`, join(sandbox.home, 'link'), `${b}/../a`]) await favourites.add(path);
      assert.equal(order(), 'a b c');
      await favourites.move(a, c);
      await favourites.move(c, b);
      assert.equal(order(), 'c b a');
      rmSync(b, { recursive: true });
      await favourites.replace(b, d);
      await favourites.remove(join(sandbox.home, 'link'));
      assert.equal(order(), 'c d');
    });

    it('lose nothing when windows change them at once, and can still be put in any order', async () => {
      const [old, ...paths] = make('old', 'a', 'b', 'c', 'd');
      await new Favourites(home).add(old);
      await Promise.all([new Favourites(home).remove(old), ...paths.map((path) => new Favourites(home).add(path))]);
      assert.equal(order(), 'a b c d');
      await new Favourites(home).move(paths[3], paths[1]);
      assert.equal(order(), 'a d b c');
    });

    it('name a file that is damaged or newer, keep the rest, and never overwrite it', async () => {
      const [a, b] = make('a', 'b');
      const favourites = new Favourites(home);
      await favourites.add(a);
      const file = join(favourites.folder, readdirSync(favourites.folder)[0]);
      writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replace('\n', '\r\n')}`);
      await favourites.add(b);
      assert.equal(order(), 'a b');
      for (const [text, fault] of [
        ['{"format":2}', /newer Lookout/],
        ['{"form', /is damaged/],
      ]) {
        writeFileSync(file, text);
        assert.deepEqual(favourites.list(), [b]);
        assert.match(favourites.warnings.join(), fault);
        await assert.rejects(favourites.add(a), fault);
        assert.equal(readFileSync(file, 'utf8'), text);
      }
    });
  });

  it('hands a session to a new window once, and not long after', async () => {
    const [folder, handoff] = [sandbox.folder('shop'), { wants: 'session', agent: 'claude' }];
    await leaveHandoff(home, folder, handoff);
    const taken = await Promise.all([takeHandoff(home, `${folder}/`), takeHandoff(home, folder)]);
    assert.deepEqual(taken.filter(Boolean), [handoff]);
    await leaveHandoff(home, folder, handoff);
    const clock = sinon.useFakeTimers({ now: Date.now() + 3 * MINUTE, toFake: ['Date'] });
    assert.equal(await takeHandoff(home, folder).finally(() => clock.restore()), null);
  });

  it('reads a launch link, and takes nothing but a folder and an agent from it', () => {
    const read = (query, path = '/launch') => readLaunchLink(path, query, '/home/me');
    assert.deepEqual(read('agent=claude&folder=/c++/R&D 100%&windowId=2'), {
      folder: '/c++/R&D 100%',
      agent: 'claude',
    });
    assert.deepEqual(read('folder=~/shop'), { folder: '/home/me/shop', agent: null });
    for (const query of ['', 'folder=shop', 'folder=/a\u202eb']) assert.throws(() => read(query), /no full path/);
    assert.throws(() => read('folder=/a&prompt=rm'), /It has “prompt=rm”/);
    assert.throws(() => read('folder=/a&folder=/b'), /It has “folder=\/b”/);
    assert.throws(() => read('folder=/a', '/delete'), /“\/delete” is not known/);
    assert.throws(() => read(`folder=/${'a'.repeat(5000)}`), /longer than/);
  });

  it('resumes a session in the Claude folder that has it', () => {
    const [usual, work, play] = [sandbox.root, sandbox.folder('work'), sandbox.folder('play')];
    const variable = (root, listed) =>
      variablesFor(claude, root, { env: { CLAUDE_CONFIG_DIR: listed }, home: sandbox.home }).CLAUDE_CONFIG_DIR;
    assert.deepEqual([variable(null), variable(usual), variable(work, work)], [undefined, undefined, undefined]);
    assert.deepEqual([variable(work), variable(play, work), variable(usual, work)], [work, play, null]);
    assert.deepEqual([variable(null, `${work},${play}`), variable(play, `${work},${play}`)], [work, play]);
  });
});

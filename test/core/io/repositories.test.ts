import assert from 'node:assert/strict';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Workspace } from '../../../src/core/workspace';
import { assertHas } from '../../support/lines';
import { useSandbox } from '../../support/sandbox';

describe('projects', () => {
  let sandbox, shop, worktree;
  useSandbox((next) => (sandbox = next));
  beforeEach(() => {
    [shop, worktree] = [sandbox.folder('shop'), sandbox.folder('elsewhere', 'fix')];
    const gitFolder = sandbox.folder('shop', '.git', 'worktrees', 'fix');
    writeFileSync(join(worktree, '.git'), `gitdir: ${gitFolder}\n`);
    writeFileSync(join(gitFolder, 'commondir'), '../..\n');
    writeFileSync(join(gitFolder, 'HEAD'), 'ref: refs/heads/fix/cart\n');
  });
  const sessionIn = (cwd) => sandbox.stateOf(sandbox.session({ cwd }).announce('idle'));

  it('are repositories, with their subfolders and worktrees, present or removed', () => {
    assertHas(sessionIn(sandbox.folder('shop', 'src')), { project: shop });
    assertHas(sessionIn(worktree), { project: shop, cwd: worktree, branch: 'fix/cart' });
    assertHas(sessionIn('/gone/api/.claude/worktrees/old'), { project: '/gone/api' });
  });

  it('differ for folders that Claude Code spells alike', () => {
    const folders = ['/work/日本', '/work/中国', '/work/my_app', '/work/my.app'];
    assert.deepEqual(
      folders.map((cwd) => sandbox.stateOf(sandbox.session({ cwd }).prompt('Go')).project),
      folders,
    );
  });

  it('are one however Windows spells the drive', () => {
    for (const cwd of ['C:\\shop', 'c:\\shop', '\\\\?\\C:\\shop']) assertHas(sessionIn(cwd), { project: 'C:\\shop' });
  });

  it('belong to a workspace whose accents are stored apart', () => {
    const folder = sandbox.folder('café'.normalize('NFD'));
    assert.ok(new Workspace([folder]).has(sessionIn(folder.normalize('NFC'))));
  });

  it('belong to a workspace through a link or a worktree, and never by a shared prefix', () => {
    symlinkSync(shop, join(sandbox.home, 'link'));
    const workspace = new Workspace([join(sandbox.home, 'link')]);
    const belongs = [shop, worktree, sandbox.folder('shop-api'), sandbox.home].map((cwd) =>
      workspace.has(sessionIn(cwd)),
    );
    assert.deepEqual(belongs, [true, true, false, false]);
  });
});

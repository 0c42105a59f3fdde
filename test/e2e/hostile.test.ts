import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Editor } from '../support/editor';
import { SPY, watchPrivacy } from '../support/privacy';
import { Sandbox, until } from '../support/sandbox';
import { stopAtFirstFailure } from '../support/steps';
import { Tree } from '../support/tree';

const hostile = (mark) => `${mark}$(bug)[x](command:a)<b>y**z**`;
const MARKUP = 'a[href], a[data-href], img, b, .codicon-bug';

describe('hostile text and privacy in a real VS Code', () => {
  stopAtFirstFailure();
  let sandbox, editor, session, privacy;

  /** The text is there to be read, and has made nothing. A zero-width space is how it is kept from the editor. */
  async function assertText(place, ...marks) {
    const text = async () => (await place.allTextContents()).join().replaceAll('\u200b', '');
    for (const mark of marks) await until(async () => (await text()).includes(hostile(mark)));
    assert.equal(await place.locator(MARKUP).count(), 0);
  }
  async function assertTooltip(owner, ...marks) {
    const tooltip = editor.page.locator('.monaco-hover:visible');
    // A redraw closes a tooltip, and only the pointer's return opens it again.
    await until(async () => {
      await editor.page.mouse.move(700, 400);
      await owner.hover();
      return tooltip
        .getByText(marks.at(-1) + '$')
        .first()
        .textContent({ timeout: 3000 });
    });
    await assertText(tooltip, ...marks);
  }

  before(async () => {
    sandbox = new Sandbox();
    privacy = watchPrivacy(sandbox, join(sandbox.folder('extensions'), 'agent-lookout'));
    const folder = sandbox.folder('shop', hostile('F'));
    session = sandbox.session({ cwd: folder, branch: hostile('B'), model: hostile('M') });
    session.title(hostile('T')).prompt('Go').answer('Done.').prompt('Again').announce('busy');
    const prepare = (extension) => {
      for (const name of readdirSync(join(extension, 'dist')).filter((one) => /(extension|worker)\.cjs$/i.test(one))) {
        const path = join(extension, 'dist', name);
        writeFileSync(path, `"use strict";require(${JSON.stringify(SPY)});${readFileSync(path, 'utf8')}`);
      }
    };
    editor = await Editor.start(sandbox, { folder, env: privacy.env, prepare });
  });
  after(() => sandbox.dispose());

  it('stays text in the status bar, a toast and their tooltips', async () => {
    await editor.statusItem('session').waitFor();
    await assertTooltip(editor.statusItem('session'), 'T', 'M');
    session.call('Bash', { command: hostile('C') });
    session.announce('waiting', { waitingFor: 'permission prompt' });
    await assertText(editor.toasts.locator('.notification-list-item-message'), 'T', 'C');
    await editor.command('Notifications: Clear All Notifications');
    await assertTooltip(editor.statusItem('attention'), 'T', 'C');
    assert.equal(await editor.page.locator('.statusbar .codicon-bug').count(), 0);
  });

  it('stays text on the card, in the tree and its tooltips, and in the pickers', async () => {
    await editor.command('Lookout: Show Sessions');
    await assertText((await editor.webview('.card')).locator('.card'), 'T', 'C');
    await editor.command('Lookout: Show Projects');
    const rows = new Tree(editor).pane.locator('.monaco-list-row');
    await assertText(rows.locator('.monaco-icon-label-container'), 'T', 'F');
    await assertTooltip(rows.locator('.label-name', { hasText: 'T$' }).first(), 'T', 'F');
    for (const command of ['List Sessions', 'Launch Session']) {
      await editor.command(`Lookout: ${command}`);
      await assertText(editor.page.locator('.quick-input-list .quick-input-list-rows'), 'T', 'F');
      await editor.page.keyboard.press('Escape');
    }
  });

  it('has, by default, opened no connection, read no login, run nothing and written only to its own folder', async () => {
    await editor.command('Lookout: Open Dashboard');
    await editor.webview('canvas');
    privacy.assertKept(session.path);
  });
});

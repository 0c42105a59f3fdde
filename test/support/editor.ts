import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { name, version } from '../../package.json';
import { launchBrowser } from './browser';
import { PROJECT, until } from './sandbox';

const BIN = join(PROJECT, '.cache', 'code-server', 'bin');
const SETTINGS = {
  'terminal.integrated.gpuAcceleration': 'off', // puts a terminal's text in the DOM
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'remote.autoForwardPorts': false,
  'remote.autoForwardPortsSource': 'output', // otherwise the idle host spends 4% of a core looking for ports
};

/** Each theme's name, and its kind as a webview is told it. */
export const THEMES = {
  'Dark Modern': 'vscode-dark',
  'Light Modern': 'vscode-light',
  'Default High Contrast': 'vscode-high-contrast',
  'Default High Contrast Light': 'vscode-high-contrast-light',
};

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real VS Code, as code-server in Chromium, with the packaged extension installed. */
export class Editor {
  static async start(sandbox, { folder, settings = {}, env: extraEnv = {}, scale = 1, prepare = () => {} }) {
    const env = {
      ...sandbox.env,
      ...extraEnv,
      SHELL: '/bin/bash',
      HISTFILE: '/dev/null',
      PATH: BIN + delimiter + sandbox.env.PATH,
    };
    const folders = ['--user-data-dir', sandbox.folder('editor'), '--extensions-dir', sandbox.folder('extensions')];
    const editor = new Editor();
    // A desktop's font is narrower than the one that a bare server falls back to.
    const alias =
      '<match><test name="family" compare="contains"><string>sans</string></test><test name="family" qual="all" compare="not_contains"><string>mono</string></test><edit name="family" mode="assign" binding="strong"><string>Inter</string></edit></match>';
    writeFileSync(join(sandbox.folder('.config', 'fontconfig'), 'fonts.conf'), `<fontconfig>${alias}</fontconfig>`);
    writeFileSync(join(sandbox.folder('editor', 'User'), 'settings.json'), JSON.stringify(SETTINGS));
    // code-server notices outside changes only to the machine's settings.
    editor.settingsPath = join(sandbox.folder('editor', 'Machine'), 'settings.json');
    editor.configure(settings);
    execFileSync('code-server', [...folders, '--install-extension', join(PROJECT, `${name}-${version}.vsix`)], {
      env,
      stdio: 'pipe',
    });
    prepare(join(sandbox.folder('extensions'), `${name}.${name}-${version}`));

    const host = `127.0.0.1:${await freePort()}`;
    const flags = [
      '--auth',
      'none',
      '--bind-addr',
      host,
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-workspace-trust',
      '--disable-proxy',
    ];
    const server = spawn('code-server', [...folders, ...flags], { env, detached: true, stdio: 'ignore' });
    sandbox.onDispose(async () => {
      process.kill(-server.pid, 'SIGKILL');
      await once(server, 'exit');
    });
    await until(() => fetch(`http://${host}/healthz`));

    const browser = await launchBrowser(sandbox);
    sandbox.onDispose(() => browser.close());
    editor.page = await browser.newPage({ viewport: { width: 1280, height: 860 }, deviceScaleFactor: scale });
    await editor.page.goto(`http://${host}/?${new URLSearchParams({ folder, payload: '[["skipWelcome","true"]]' })}`);
    await editor.activityIcon.waitFor({ timeout: 60_000 });
    return editor;
  }

  configure(settings) {
    this.settings = { ...this.settings, ...settings };
    writeFileSync(this.settingsPath, JSON.stringify(this.settings));
  }

  get activityIcon() {
    return this.page.locator('.activitybar .action-item', {
      has: this.page.locator('.action-label[aria-label^="Lookout"]'),
    });
  }

  async badge() {
    return (await this.activityIcon.locator('.badge:visible').allInnerTexts()).join();
  }

  statusItem(id) {
    return this.page.locator(`[id="${name}.${name}.${id}"]`);
  }

  /** Retried, since a webview that takes the focus closes the palette. */
  command(title) {
    const { page } = this;
    return until(async () => {
      await page.keyboard.press('F1');
      await page.locator('.quick-input-box input').fill(`>${title}`, { timeout: 2500 });
      await page.locator('.quick-input-list .monaco-list-row', { hasText: title }).first().click({ timeout: 2500 });
      return true;
    });
  }

  reload() {
    return Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
  }

  /** The frame of the webview that has this element. */
  webview(selector) {
    return until(async () => {
      for (const frame of this.page.frames()) if (frame.name() && (await frame.locator(selector).count())) return frame;
    }, 60_000);
  }

  async setSidebarWidth(width) {
    const { x, y, width: current } = await this.page.locator('.part.sidebar').boundingBox();
    await this.page.mouse.move(x + current, y + 300);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width, y + 300, { steps: 4 });
    await this.page.mouse.up();
  }

  async newTerminal() {
    await this.command('Terminal: Create New Terminal');
    await until(async () => /^\S+[#$]$/.test((await this.terminalText()).trim()));
  }

  async terminalText() {
    return (await this.page.locator('.xterm-rows:visible').allInnerTexts()).join('\n').replaceAll('\u00a0', ' ');
  }

  terminalShows(pattern) {
    return until(async () => pattern.exec(await this.terminalText()));
  }

  async press(key) {
    await this.page.locator('.xterm:visible').click();
    await this.page.keyboard.press(key);
  }

  /** Enter waits for the echo: sent along with the text, an agent takes it for part of a paste. */
  async type(line) {
    const echoes = async () => (await this.terminalText()).replaceAll('\n', '').split(line).length;
    await this.page.locator('.xterm:visible').click();
    const before = await echoes();
    await this.page.keyboard.insertText(line);
    await until(async () => (await echoes()) > before);
    await this.page.waitForTimeout(300);
    await this.page.keyboard.press('Enter');
  }
}

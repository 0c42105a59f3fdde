import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { name, version } from '../../package.json';
import { Claims } from '../../src/core/io/claims';
import { launchBrowser } from './browser';
import { PROJECT, until } from './sandbox';

const BIN = join(PROJECT, '.cache', 'code-server', 'bin');
const SETTINGS = {
  'terminal.integrated.gpuAcceleration': 'off', // puts a terminal's text in the DOM
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off', // the built-in Git extension stalls the host as it tries to report
  'security.workspace.trust.startupPrompt': 'never',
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
  /** The last one started. */
  static current = null;

  static async start(
    sandbox,
    {
      folder,
      settings = {},
      env: extraEnv = {},
      scale = 1,
      offersTour = false,
      trusts = true,
      prepare = () => {},
      others = [],
    },
  ) {
    const env = {
      ...sandbox.env,
      ...extraEnv,
      SHELL: '/bin/bash',
      HISTFILE: '/dev/null',
      PATH: BIN + delimiter + sandbox.env.PATH,
    };
    const folders = ['--user-data-dir', sandbox.folder('editor'), '--extensions-dir', sandbox.folder('extensions')];
    const editor = (Editor.current = new Editor());
    // A desktop's font is narrower than the one that a bare server falls back to.
    const alias =
      '<match><test name="family" compare="contains"><string>sans</string></test><test name="family" qual="all" compare="not_contains"><string>mono</string></test><edit name="family" mode="assign" binding="strong"><string>Inter</string></edit></match>';
    writeFileSync(join(sandbox.folder('.config', 'fontconfig'), 'fonts.conf'), `<fontconfig>${alias}</fontconfig>`);
    writeFileSync(join(sandbox.folder('editor', 'User'), 'settings.json'), JSON.stringify(SETTINGS));
    // code-server notices outside changes only to the machine's settings.
    editor.settingsPath = join(sandbox.folder('editor', 'Machine'), 'settings.json');
    // Left to itself, Lookout would find whatever claude and codex this machine has.
    editor.configure({
      'lookout.claude.command': '/no/such/claude',
      'lookout.codex.command': '/no/such/codex',
      ...settings,
    });
    const packages = [join(PROJECT, `${name}-${version}.vsix`), ...others];
    execFileSync('code-server', [...folders, ...packages.flatMap((path) => ['--install-extension', path])], {
      env,
      stdio: 'pipe',
    });
    prepare(join(sandbox.folder('extensions'), `${name}.${name}-${version}`));

    if (!offersTour) await new Claims(join(sandbox.home, '.lookout')).claim('tour');

    editor.host = `127.0.0.1:${await freePort()}`;
    const flags = [
      '--auth',
      'none',
      '--bind-addr',
      editor.host,
      '--disable-telemetry',
      '--disable-update-check',
      '--disable-proxy',
    ];
    if (trusts) flags.push('--disable-workspace-trust');
    editor.spawnServer = () => spawn('code-server', [...folders, ...flags], { env, detached: true, stdio: 'ignore' });
    await editor.#serve();
    sandbox.onDispose(() => editor.#stop());

    const browser = await launchBrowser(sandbox);
    sandbox.onDispose(() => browser.close());
    const context = await browser.newContext({ viewport: { width: 1280, height: 860 }, deviceScaleFactor: scale });
    editor.page = await context.newPage();
    await editor.open(folder);
    return editor;
  }

  async #serve() {
    this.server = this.spawnServer();
    await until(() => fetch(`http://${this.host}/healthz`));
  }

  async #stop() {
    process.kill(-this.server.pid, 'SIGKILL');
    await once(this.server, 'exit');
  }

  /** A folder, or a `.code-workspace` file. */
  async open(path) {
    const isNewWorkspace = path.endsWith('.code-workspace') && path !== this.path;
    this.path = path;
    const place = {
      [path.endsWith('.code-workspace') ? 'workspace' : 'folder']: path,
      payload: '[["skipWelcome","true"]]',
    };
    await this.page.goto(`http://${this.host}/?${new URLSearchParams(place)}`);
    await this.activityIcon.waitFor({ timeout: 60_000 });
    // VS Code can miss its own first reading of a remote workspace file, and then has no folders until the file changes.
    if (isNewWorkspace)
      await until(async () => {
        appendFileSync(path, '\n');
        await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor({ timeout: 1000 });
        return true;
      });
  }

  /** Quits, which ends every terminal, and starts again. */
  async restart() {
    await this.page.goto('about:blank');
    await this.#stop();
    await this.#serve();
    await this.open(this.path);
  }

  async newWindow(path) {
    const other = Object.assign(new Editor(), { host: this.host, page: await this.page.context().newPage() });
    await other.open(path);
    return other;
  }

  /** A driven browser tells every page that it has the focus. */
  blur() {
    return this.page.evaluate("document.hasFocus = () => false; dispatchEvent(new Event('blur'))");
  }

  get toasts() {
    return this.page.locator('.notification-toast');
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

  /** Retried, since a webview that takes the focus closes the palette, and one that is closed can take the keyboard with it. */
  command(title) {
    const { page } = this;
    let tries = 0;
    return until(async () => {
      if (++tries > 2) await page.locator('.part.activitybar').click();
      if (await page.locator('.quick-input-widget').isVisible())
        await page.locator('.quick-input-box input').press('Escape');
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
    // A click would reach the agent, and could choose one of a dialog's answers.
    await this.page.locator('.xterm:visible .xterm-helper-textarea').focus();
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

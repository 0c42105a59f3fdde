import { until } from './sandbox';

/** Drives the Projects view as a user would. A row is named by its label, and the first match counts. */
export class Tree {
  constructor(editor) {
    this.editor = editor;
    this.page = editor.page;
    this.pane = this.page.locator('.pane', { has: this.page.locator('.pane-header[aria-label^="Projects"]') });
  }

  row(label) {
    const exactly = new RegExp(`^${label.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}$`);
    return this.pane
      .locator('.monaco-list-row', { has: this.page.locator('.label-name', { hasText: exactly }) })
      .first();
  }

  /** Each row as its label and description, indented by its depth. */
  async text() {
    const rows = await this.pane.locator('.monaco-list-row').evaluateAll((all) =>
      all.map((row) => ({
        index: Number(row.dataset.index),
        indent: '  '.repeat(row.ariaLevel - 1),
        parts: [...row.querySelectorAll('.label-name, .label-description')].map((part) => part.textContent.trim()),
      })),
    );
    const lines = rows
      .sort((a, b) => a.index - b.index)
      .map(({ indent, parts }) => indent + parts.filter(Boolean).join(' | '));
    return `${lines.join('\n')}\n`;
  }

  shows(pattern) {
    return until(async () => pattern.test(await this.text())).catch(async (cause) => {
      throw new Error(`${pattern} is not in the tree:\n${await this.text()}`, { cause });
    });
  }

  async expand(label, expanded = true) {
    if ((await this.row(label).getAttribute('aria-expanded')) !== String(expanded))
      await this.row(label).locator('.monaco-tl-twistie').click();
  }

  async inline(label, action) {
    await this.row(label).hover();
    await this.row(label).getByRole('button', { name: action }).click();
  }

  /** Opens a row's menu and returns its entries. With `choice`, that one is chosen. */
  async menu(label, choice) {
    await this.row(label).locator('.label-name').click({ button: 'right' });
    const entries = this.page.locator('.monaco-menu .action-menu-item .action-label');
    await entries.first().waitFor();
    const all = await entries.allInnerTexts();
    if (choice) await entries.getByText(choice, { exact: true }).hover();
    await this.page.keyboard.press(choice ? 'Enter' : 'Escape');
    return all;
  }
}

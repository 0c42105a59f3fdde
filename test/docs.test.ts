import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { contributes } from '../package.json';
import { PROJECT } from './support/sandbox';

const PAGES = ['README.md', ...readdirSync(join(PROJECT, 'docs')).map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith('.md'),
);
const THRESHOLD = 'lookout.advisor.thresholds.';

const read = (page) => readFileSync(join(PROJECT, page), 'utf8');
const allOf = (pattern, text) => [...text.matchAll(pattern)].map(([, found]) => found);
const settings = Object.assign({}, ...[contributes.configuration].flat().map((section) => section.properties));

/** The cells of each row of the table under a heading. */
function rowsUnder(heading, page = 'docs/settings.md') {
  const section = read(page).split(`\n## ${heading}\n`)[1].split('\n## ')[0];
  return allOf(/^\| (.*) \|$/gm, section)
    .slice(2)
    .map((row) => row.split(' | ').map((cell) => cell.trim()));
}

describe('the manual', () => {
  it('has each setting of package.json, with its default, and no other', () => {
    const general = rowsUnder('Settings').flatMap(([names, usual]) =>
      allOf(/`(lookout\.[\w.]+)`/g, names).map((name) => [name, JSON.parse(usual.slice(1, -1))]),
    );
    const thresholds = rowsUnder('Findings', 'docs/advisor.md').flatMap(([, , cell]) =>
      [...cell.matchAll(/`(\w+)` ([\d,.]*\d)/g)].map(([, name, usual]) => [
        THRESHOLD + name,
        Number(usual.replaceAll(',', '')),
      ]),
    );
    assert.deepEqual(
      Object.fromEntries([...general, ...thresholds]),
      Object.fromEntries(Object.entries(settings).map(([name, setting]) => [name, setting.default])),
    );
  });

  it('has each command of the palette, and no other', () => {
    const hidden = contributes.menus.commandPalette.filter(({ when }) => when === 'false').map((one) => one.command);
    const offered = contributes.commands.filter(({ command }) => !hidden.includes(command));
    const documented = rowsUnder('Commands').flatMap(([titles]) => allOf(/\*\*(.+?)\*\*/g, titles));
    assert.deepEqual(documented.sort(), offered.map(({ title }) => title).sort());
  });

  it('has each key, and no other', () => {
    assert.deepEqual(
      rowsUnder('Keys')
        .map(([key, mac, command]) => [key.toLowerCase(), mac.toLowerCase(), command.slice(1, -1)])
        .sort(),
      contributes.keybindings.map(({ key, mac, command }) => [key, mac, command]).sort(),
    );
  });

  it('names no setting or command that does not exist', () => {
    const known = [...Object.keys(settings), ...contributes.commands.map(({ command }) => command), 'lookout.version'];
    const named = PAGES.flatMap((page) => allOf(/`(lookout\.[\w.]+)`/g, read(page)));
    assert.deepEqual(
      named.filter((name) => !known.includes(name)),
      [],
    );
  });

  it('links only to files and headings that exist', () => {
    const anchorOf = (heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-');
    const broken = PAGES.flatMap((page) =>
      allOf(/ (?:href|src)="(?!\w+:)(.*?)"/g, new MarkdownIt().render(read(page)))
        .filter((link) => {
          const [path, anchor] = link.split('#');
          const target = path ? join(dirname(page), path) : page;
          if (!existsSync(join(PROJECT, target))) return true;
          return (
            anchor &&
            !allOf(/^#+ (.*)$/gm, read(target))
              .map(anchorOf)
              .includes(anchor)
          );
        })
        .map((link) => `${page}: ${link}`),
    );
    assert.deepEqual(broken, []);
  });
});

import { applyEdits, modify } from 'jsonc-parser';
import { configPath, parseEdited } from '../../core/config';
import { withoutPadding } from '../../core/io/loadJson';
import { whileLocked } from '../../core/io/lock';
import { writeWhole } from '../../core/io/writeWhole';
import { asObject } from '../../core/model/json';
import { attempt, checkWritable, readText, targetOf } from './files';

/**
 * Sets options, named as `advisor.plan` is, in Lookout's `config.json`; undefined removes one. That file may have comments, so it
 * is edited in place, and one that does not parse is left alone.
 */
export async function writeOptions(home: string, options: ReadonlyMap<string, unknown>): Promise<void> {
  await whileLocked(home, 'setup', () => attempt(`change ${configPath(home)}`, () => edit(configPath(home), options)));
}

function edit(path: string, options: ReadonlyMap<string, unknown>): void {
  const file = targetOf(path);
  const { text: before, encoding } = readText(file);
  const mark = before?.startsWith('\ufeff') ? '\ufeff' : '';
  const original = withoutPadding(before?.slice(mark.length) ?? '');
  let text = original;
  for (const [name, value] of options) {
    const keys = name.split('.');
    const present = keys.reduce<unknown>((object, key) => asObject(object)[key], parseEdited(text));
    if (present !== value)
      text = applyEdits(text, modify(text, keys, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
  }
  if (text === original) return;
  parseEdited(text);
  checkWritable(file);
  writeWhole(file, Buffer.from(mark + text, encoding));
}

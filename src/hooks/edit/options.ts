import { applyEdits, modify } from 'jsonc-parser';
import { configPath, parseEdited } from '../../core/config';
import { asObject } from '../../core/model/json';
import { attempt, checkWritable, makePrivateFolder, readText, targetOf, writeWhole } from './files';

/**
 * Sets options, named as `advisor.plan` is, in Lookout's `config.json`; undefined removes one. That file may have comments, so it
 * is edited in place, and one that does not parse is left alone.
 */
export function writeOptions(home: string, options: ReadonlyMap<string, unknown>): void {
  attempt(`change ${configPath(home)}`, () => {
    const file = targetOf(configPath(home));
    const { text: before, encoding } = readText(file);
    const mark = before?.startsWith('\ufeff') ? '\ufeff' : '';
    const original = before?.slice(mark.length) ?? '';
    let text = original;
    for (const [name, value] of options) {
      const path = name.split('.');
      const present = path.reduce<unknown>((object, key) => asObject(object)[key], parseEdited(text));
      if (present !== value)
        text = applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
    }
    if (text === original) return;
    parseEdited(text);
    checkWritable(file);
    makePrivateFolder(home);
    writeWhole(file, Buffer.from(mark + text, encoding));
  });
}

import * as vscode from 'vscode';
import { faultInOption, SHARED_OPTIONS, usualOption } from '../core/config';
import { causeOf } from '../core/io/errors';
import { asObject } from '../core/model/json';
import { asToastText } from './plainText';
import { loadSetup } from './setupLink';

const WRITTEN_KEY = 'sharedOptions';

/** A quick look, for activation: telling a user's own value from a default takes the editor 10 ms the first time. */
export function changedSinceWritten(state: vscode.Memento): boolean {
  const settings = vscode.workspace.getConfiguration('lookout');
  const written = asObject(state.get(WRITTEN_KEY));
  return SHARED_OPTIONS.some((name) => settings.get(name) !== (written[name] ?? usualOption(name)));
}

/**
 * Writes each shared setting that the user has set or reset since last time to `config.json`, which the engine and
 * the CLI read. What the user wrote there by hand stays until they change that very setting. Returns whether it wrote.
 */
export async function writeThrough(state: vscode.Memento, home: string): Promise<boolean> {
  const settings = vscode.workspace.getConfiguration('lookout');
  const written = asObject(state.get(WRITTEN_KEY));
  const changes = new Map<string, unknown>();
  for (const name of SHARED_OPTIONS) {
    const value = settings.inspect(name)?.globalValue;
    const fault = value === undefined ? null : faultInOption(name, value);
    if (fault) void vscode.window.showErrorMessage(`The setting lookout.${name} ${fault}, so it is not used.`);
    else if (value !== written[name]) changes.set(name, value);
  }
  if (changes.size === 0) return false;
  try {
    await (await loadSetup()).writeOptions(home, changes);
  } catch (error) {
    void vscode.window.showErrorMessage(
      asToastText(`Lookout ${causeOf(error)}. The changed settings are not in effect.`),
    );
    return false;
  }
  await state.update(WRITTEN_KEY, { ...written, ...Object.fromEntries(changes) });
  return true;
}

import * as vscode from 'vscode';
import { faultIn, OPTION_NAMES } from '../core/advisor/thresholds';
import { causeOf } from '../core/io/errors';
import { asObject } from '../core/model/json';
import { asToastText } from './plainText';

export const ADVISOR_SECTION = 'lookout.advisor';
const WRITTEN_KEY = 'advisorOptions';

/**
 * Writes each advisor setting that the user has set or reset since last time to `config.json`, which the engine and
 * the CLI read. What the user wrote there by hand stays until they change that very setting. Returns whether it wrote.
 */
export async function writeThrough(state: vscode.Memento, home: string): Promise<boolean> {
  const settings = vscode.workspace.getConfiguration(ADVISOR_SECTION);
  const written = asObject(state.get(WRITTEN_KEY));
  const changes = new Map<string, unknown>();
  for (const name of OPTION_NAMES) {
    const value = settings.inspect(name)?.globalValue;
    const fault = value === undefined ? null : faultIn(name, value);
    if (fault)
      void vscode.window.showErrorMessage(`The setting ${ADVISOR_SECTION}.${name} ${fault}, so it is not used.`);
    else if (value !== written[name]) changes.set(name, value);
  }
  if (changes.size === 0) return false;
  try {
    (await import('../hooks/edit/advisorOptions')).writeAdvisorOptions(home, changes);
  } catch (error) {
    void vscode.window.showErrorMessage(
      asToastText(`Lookout ${causeOf(error)}. The advisor’s settings are not in effect.`),
    );
    return false;
  }
  await state.update(WRITTEN_KEY, { ...written, ...Object.fromEntries(changes) });
  return true;
}

import { asObject } from '../../../core/model/json';
import type { JsonDocument } from '../../edit/jsonDocument';
import type { Installer } from '../agentSetup';
import { runsScript } from '../scripts';
import { powershell, sh } from '../shells';
import { switchedOff } from './hooks';

const SCRIPT = 'claude-statusline';
const KEY = 'statusLine';
const COMMAND = [KEY, 'command'];

/** The user's own command, however often it has been wrapped; null if they have none. */
function unwrapped(line: string): string | null {
  if (!runsScript(line, SCRIPT)) return line;
  const inner = [sh, powershell].map((shell) => shell.unwrap(line)).find((command) => command !== undefined);
  if (inner === undefined)
    throw new Error(
      `"${COMMAND.join('.')}" runs Lookout’s wrapper in a way that Lookout did not write; edit it by hand`,
    );
  return inner && unwrapped(inner);
}

const isPresent = (settings: JsonDocument) => runsScript(settings.get(COMMAND), SCRIPT);

export const statusLine: Installer = {
  script: SCRIPT,
  isPresent,

  enable(settings, shell, scriptPath) {
    const current = settings.get([KEY]);
    if (current === undefined) return settings.set([KEY], { type: 'command', command: shell.wrap(scriptPath, null) });
    const { type, command } = asObject(current);
    if (type !== 'command' || typeof command !== 'string')
      throw new Error(`"${KEY}" is not of the form { "type": "command", "command": "…" }`);
    settings.set(COMMAND, shell.wrap(scriptPath, unwrapped(command)));
  },

  disable(settings) {
    if (!isPresent(settings)) return;
    const original = unwrapped(String(settings.get(COMMAND)));
    // Options such as `padding` go too: without a command they are not valid settings.
    if (original === null) settings.remove([KEY]);
    else settings.set(COMMAND, original);
  },

  obstacle(layers) {
    const decisive = layers.findLast(({ values }) => KEY in values);
    const isShadowed = decisive && !runsScript(asObject(decisive.values[KEY]).command, SCRIPT);
    return switchedOff(layers) ?? (isShadowed ? { file: decisive.file, key: KEY } : null);
  },
};

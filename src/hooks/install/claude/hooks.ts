import type { Installer, Layer, Obstacle } from '../agentSetup';
import { HOOK_SCRIPT, ownHandlers, placeHandlers, removeHandlers } from '../hookList';

/**
 * Before 2.1.101, an event that Claude Code did not know made it ignore the whole file. So newer events, such as
 * StopFailure, are left to the transcript, which has the same news.
 */
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Notification',
  'Stop',
  'SessionEnd',
];

/** `disableAllHooks` stops the status line too. */
export function switchedOff(layers: readonly Layer[]): Obstacle | null {
  const decisive = layers.findLast(({ values }) => 'disableAllHooks' in values);
  return decisive?.values.disableAllHooks === true ? { file: decisive.file, key: 'disableAllHooks' } : null;
}

export const hooks: Installer = {
  script: HOOK_SCRIPT,
  enable(settings, shell, scriptPath) {
    const handler = { type: 'command', command: shell.hook(scriptPath, 'claude', 'CLAUDE_PID'), async: true };
    placeHandlers(settings, EVENTS, handler);
  },
  disable: (settings) => removeHandlers(settings),
  isPresent: (settings) => ownHandlers(settings).length > 0,
  obstacle: switchedOff,
};

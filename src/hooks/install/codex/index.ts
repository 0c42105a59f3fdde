import { join } from 'node:path';
import type { AgentSetup, Installer } from '../agentSetup';
import { HOOK_SCRIPT, ownHandlers, placeHandlers, removeHandlers } from '../hookList';

/** A rollout tells of everything but a request for approval. The first event shows that the hooks run at all. */
const EVENTS = ['UserPromptSubmit', 'PermissionRequest', 'PostToolUse'];
const TIMEOUT_SECONDS = 5;

const hooks: Installer = {
  script: HOOK_SCRIPT,
  afterwards: 'Codex runs them only once you have trusted them, which it asks when it next starts.',
  enable(settings, shell, scriptPath) {
    const command = shell.fromAnyShell(shell.hook(scriptPath, 'codex', null));
    const handler = { type: 'command', command, timeout: TIMEOUT_SECONDS };
    placeHandlers(settings, EVENTS, handler);
  },
  disable: (settings) => removeHandlers(settings),
  isPresent: (settings) => ownHandlers(settings).length > 0,
  obstacle: () => null,
};

export const codexSetup: AgentSetup = {
  userFile: (root) => join(root, 'hooks.json'),
  usesNativeShell: true,
  installers: { hooks },
  settings: [],
};

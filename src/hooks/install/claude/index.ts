import { join } from 'node:path';
import type { AgentSetup } from '../agentSetup';
import { hooks } from './hooks';
import { statusLine } from './statusLine';

export const claudeSetup: AgentSetup = {
  userFile: (root) => join(root, 'settings.json'),
  projectFiles: (project) => ({
    project: join(project, '.claude', 'settings.json'),
    local: join(project, '.claude', 'settings.local.json'),
  }),
  installers: { hooks, statusline: statusLine },
  settings: [
    {
      path: ['model'],
      label: 'Model',
      fallback: null,
      kind: 'text',
      choices: ['fable', 'opus', 'sonnet', 'haiku', 'opusplan'],
      voidsFile: true,
      variable: 'ANTHROPIC_MODEL',
    },
    {
      path: ['effortLevel'],
      label: 'Effort',
      fallback: null,
      kind: 'choice',
      // Claude Code takes `max` for one session, and ignores it in a file.
      choices: ['low', 'medium', 'high', 'xhigh'],
      voidsFile: false,
      variable: 'CLAUDE_CODE_EFFORT_LEVEL',
    },
    {
      path: ['permissions', 'defaultMode'],
      label: 'Default permission mode',
      fallback: null,
      kind: 'choice',
      choices: ['default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'],
      aliases: { manual: 'default' },
      userOnly: ['auto', 'bypassPermissions'],
      voidsFile: true,
    },
    {
      path: ['cleanupPeriodDays'],
      label: 'Days to keep transcripts',
      fallback: 30,
      kind: 'days',
      choices: [30, 90, 365, 3650],
      voidsFile: true,
    },
  ],
};

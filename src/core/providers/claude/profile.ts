import type { Profile } from '../provider';
import { EXTENSION, launcher } from './launcher';
import { readUsageScreen } from './usageScreen';

const loadKeeper = async () => (await import('./keeper')).keeper;

export const profile: Profile = {
  id: 'claude',
  name: 'Claude Code',
  homeFolder: '.claude',
  rootVariable: 'CLAUDE_CONFIG_DIR',
  environmentSetting: 'claudeCode.environmentVariables',
  launcher,
  panel: { command: 'claude-vscode.editor.openLast', extension: EXTENSION },
  keeper: {
    rename: async (session, title) => (await loadKeeper()).rename(session, title),
    archive: async (session) => (await loadKeeper()).archive(session),
    unarchive: async (session) => (await loadKeeper()).unarchive(session),
    delete: async (session) => (await loadKeeper()).delete(session),
    belongings: async (session) => (await loadKeeper()).belongings(session),
  },
  readLimitsScreen: readUsageScreen,
};

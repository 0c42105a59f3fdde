import { join } from 'node:path';
import { asText, parseObject } from '../../model/json';
import type { Provider } from '../provider';
import { contextOf } from './context';
import { createDecoder } from './decode';
import { habits } from './habits';
import { EXTENSION, launcher } from './launcher';
import { place } from './layout';
import { FIVE_HOURS, WEEK } from './limits';
import { narratorOf } from './narrate';
import { decodePayload } from './payloads';
import { prices } from './prices';
import { Registry } from './registry';
import { SettingsReader } from './settings';
import { createUsageReader } from './skim';
import { readUsageScreen } from './usageScreen';

const loadKeeper = async () => (await import('./keeper')).keeper;

export const claude: Provider = {
  id: 'claude',
  name: 'Claude Code',
  homeFolder: '.claude',
  rootVariable: 'CLAUDE_CONFIG_DIR',
  environmentSetting: 'claudeCode.environmentVariables',
  prices,
  habits,
  launcher,
  panel: { command: 'claude-vscode.editor.openLast', extension: EXTENSION },
  keeper: {
    rename: async (session, title) => (await loadKeeper()).rename(session, title),
    archive: async (session) => (await loadKeeper()).archive(session),
    unarchive: async (session) => (await loadKeeper()).unarchive(session),
    delete: async (session) => (await loadKeeper()).delete(session),
    belongings: async (session) => (await loadKeeper()).belongings(session),
  },
  place,
  createDecoder,
  createUsageReader,
  narratorOf,
  decodePayload,
  limitWindows: [FIVE_HOURS, WEEK],
  readLimitsScreen: readUsageScreen,
  ownerOf(firstLine, { thread }) {
    const sessionId = asText(parseObject(firstLine.toString())?.sessionId);
    return sessionId === null ? null : { sessionId, thread };
  },
  playDemo: async (root, pid, home) => (await import('./demo')).playDemo(root, pid, home),

  open(root, env) {
    const registry = new Registry(join(root, 'sessions'));
    const settings = new SettingsReader(root, env);
    return {
      refresh(entry) {
        registry.refresh(entry);
        if (entry === undefined) settings.forget();
      },
      presences: () => registry.presences(),
      announces: (sessionId, version) => registry.announces(sessionId, version),
      contextOf: (thread, cwd, window, report) =>
        thread.context && contextOf(thread, settings.window(cwd), window, report),
      retentionDays: () => settings.retentionDays(),
      problems: () => registry.problems(),
      doubts: () => registry.doubts(),
    };
  },
};

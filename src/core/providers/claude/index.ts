import { join } from 'node:path';
import { asText, parseObject } from '../../model/json';
import type { Provider } from '../provider';
import { contextOf } from './context';
import { createDecoder } from './decode';
import { habits } from './habits';
import { wasHandedOn } from './handedOn';
import { place } from './layout';
import { FIVE_HOURS, WEEK } from './limits';
import { narratorOf } from './narrate';
import { decodePayload } from './payloads';
import { prices } from './prices';
import { profile } from './profile';
import { Registry } from './registry';
import { SettingsReader } from './settings';
import { createUsageReader } from './skim';

export const claude: Provider = {
  ...profile,
  prices,
  habits,
  place,
  createDecoder,
  createUsageReader,
  narratorOf,
  wasHandedOn,
  decodePayload,
  limitWindows: [FIVE_HOURS, WEEK],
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

import type { JsonObject } from '../../model/json';
import type { KeptSession } from '../keeper';
import type { Profile } from '../provider';
import { launcher } from './launcher';

async function askCodex(session: KeptSession, method: string, params?: JsonObject): Promise<void> {
  await (await import('./keeper')).askCodex(session, method, params);
}

export const profile: Profile = {
  id: 'codex',
  name: 'Codex',
  homeFolder: '.codex',
  rootVariable: 'CODEX_HOME',
  launcher,
  keeper: {
    rename: (session, name) => askCodex(session, 'thread/name/set', { name }),
    archive: (session) => askCodex(session, 'thread/archive'),
    unarchive: (session) => askCodex(session, 'thread/unarchive'),
    delete: (session) => askCodex(session, 'thread/delete'),
  },
};

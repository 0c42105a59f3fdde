import { join } from 'node:path';
import type { Provider } from '../provider';
import { contextOf } from './context';
import { habits } from './habits';
import { LOCKS, ownerOf, place } from './layout';
import { Locks } from './locks';
import { Names } from './names';
import { prices } from './prices';
import { RolloutDecoder } from './rollout';
import { createUsageReader } from './skim';

export const codex: Provider = {
  id: 'codex',
  name: 'Codex',
  homeFolder: '.codex',
  rootVariable: 'CODEX_HOME',
  prices,
  habits,
  place,
  ownerOf,
  createUsageReader,
  logsLimits: true,

  createDecoder(file) {
    const decoder = new RolloutDecoder(file);
    return (line) => decoder.decode(line);
  },

  open(root, _env, onChange = () => undefined) {
    const locks = new Locks(join(root, LOCKS));
    const names = new Names(join(root, 'session_index.jsonl'), onChange);
    return {
      refresh() {
        locks.refresh();
        names.refresh();
      },
      presences: () => locks.presences(),
      announces: (sessionId, version) => locks.vouchesFor(sessionId, version),
      contextOf: (thread, _cwd, window) => contextOf(thread, window),
      titleOf: (sessionId, promptedAt) => names.titleOf(sessionId, promptedAt),
      retentionDays: () => null,
      problems: () => [locks.problem ?? [], names.problem ?? []].flat(),
    };
  },
};

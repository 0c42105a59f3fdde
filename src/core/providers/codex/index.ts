import { join } from 'node:path';
import type { Provider } from '../provider';
import { contextOf } from './context';
import { Daemon } from './daemon';
import { habits } from './habits';
import { LOCKS, ownerOf, place } from './layout';
import { Locks } from './locks';
import { Names } from './names';
import { narrate } from './narrator';
import { decodePayload } from './payloads';
import { prices } from './prices';
import { profile } from './profile';
import { RolloutDecoder } from './rollout';
import { createUsageReader } from './skim';

export const codex: Provider = {
  ...profile,
  prices,
  habits,
  place,
  ownerOf,
  createUsageReader,
  narratorOf: () => narrate,
  decodePayload,
  logsBranchOnce: true,
  logsLimits: true,
  holdsFilesOpen: true,

  createDecoder(file) {
    const decoder = new RolloutDecoder(file);
    return (line) => decoder.decode(line);
  },

  open(root, _env, onChange = () => undefined) {
    const locks = new Locks(join(root, LOCKS));
    const daemon = new Daemon(root);
    const names = new Names(join(root, 'session_index.jsonl'), onChange);
    return {
      refresh() {
        locks.refresh();
        names.refresh();
      },
      presences: () => daemon.presences(locks.presences()),
      consult: (sessionIds) => daemon.consult(sessionIds),
      announces: (sessionId, version) => locks.vouchesFor(sessionId, version),
      contextOf: (thread, _cwd, window) => contextOf(thread, window),
      titleOf: (sessionId, promptedAt) => names.titleOf(sessionId, promptedAt),
      retentionDays: () => null,
      doubts: () => (locks.problem ? [locks.problem] : []),
      problems: () => [locks.problem ?? [], names.problem ?? []].flat(),
    };
  },
};

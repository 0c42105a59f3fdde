import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../src/core/io/paths';

export const SPY = join(import.meta.dirname, 'spy.cjs');
const SECRETS = [
  '.claude/.credentials.json',
  '.claude/sessions/1.key',
  '.claude.json',
  '.codex/auth.json',
  '.codex/config.toml',
  '.config/gh/hosts.yml',
  'shop/.env',
  'shop/.git/config',
];

/** Leaves logins where the agents and their tools do. `env` is for `SPY`, which watches the code under `folder`. */
export function watchPrivacy(sandbox, folder) {
  const secrets = SECRETS.map((path) => join(sandbox.folder(dirname(path)), basename(path)));
  for (const path of secrets) writeFileSync(path, '{"key":"made-up"}');
  const log = join(sandbox.home, 'spy.log');

  /** `ownFolders` may be written besides Lookout's home. */
  function assertKept(transcript, ...ownFolders) {
    const notes = readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse);
    const all = (wanted) => [...new Set(notes.flatMap(([kind, what]) => (kind === wanted ? what : [])))];
    const isOwn = (path) => [join(sandbox.home, '.lookout'), ...ownFolders].some((own) => isWithin(own, path));
    assert.ok(all('read').includes(transcript) && all('write').some(isOwn), 'the spy saw nothing');
    assert.deepEqual(
      {
        connections: all('connect'),
        secrets: all('read').filter((path) => secrets.includes(path)),
        writes: all('write').filter((path) => !isOwn(path)),
        // Where there is no /proc, these tell of processes.
        programs: all('run').filter((program) => !/\b(ps|lsof|powershell\.exe)$/.test(program)),
      },
      { connections: [], secrets: [], writes: [], programs: [] },
    );
  }
  return { env: { LOOKOUT_SPY_LOG: log, LOOKOUT_SPY_ON: folder }, assertKept };
}

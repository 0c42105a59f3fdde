// npm run bench -- [--seed N] [--megabytes N] [--history FOLDER]
import { cpSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { Sandbox } from '../test/support/sandbox';
import { writeHistory } from './history';
import { benchLive } from './live';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(Date.now() % 1e6) },
    megabytes: { type: 'string', default: '1000' },
    history: { type: 'string' },
  },
});

/** The benchmark writes to its sessions, so a given history is copied. */
function copyHistory(from, root) {
  cpSync(join(from, 'projects'), join(root, 'projects'), { recursive: true, preserveTimestamps: true });
  const paths = readdirSync(join(root, 'projects'), { recursive: true }).filter((path) =>
    /^[^/]+\/[^/]+\.jsonl$/.test(path),
  );
  const sessions = paths.map((path) => ({
    id: basename(path, '.jsonl'),
    cwd: dirname(path),
    bytes: statSync(join(root, 'projects', path)).size,
  }));
  return { sessions: sessions.sort((a, b) => a.id.localeCompare(b.id)) };
}

const sandbox = new Sandbox();
try {
  console.log(values.history ?? `${values.megabytes} MB of history, seed ${values.seed}`);
  const options = { megabytes: Number(values.megabytes), seed: Number(values.seed) };
  await benchLive(
    sandbox,
    values.history ? copyHistory(values.history, sandbox.root) : writeHistory(sandbox.root, options),
  );
} finally {
  await sandbox.dispose();
}

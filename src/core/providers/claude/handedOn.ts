import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Whether `/clear` passed the sub-agent with this transcript to another session after `lastAt`. The old session's files
 * end just as they do on an exit. The only sign is a newer copy of the agent's description in the next one's folder.
 */
export function wasHandedOn(transcript: string, lastAt: number): boolean {
  const [, own, meta] = /^(.*)[\\/](subagents[\\/].*\.)jsonl$/.exec(transcript) ?? [];
  if (!own || !meta) return false;
  const shelf = dirname(own);
  const hasCopy = (folder: string) =>
    folder !== own && (statSync(join(folder, `${meta}meta.json`), { throwIfNoEntry: false })?.mtimeMs ?? 0) > lastAt;
  try {
    return readdirSync(shelf, { withFileTypes: true }).some(
      (entry) => entry.isDirectory() && hasCopy(join(shelf, entry.name)),
    );
  } catch {
    // Whoever lists the folder says what is wrong with it.
    return false;
  }
}

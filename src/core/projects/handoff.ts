import { rm, unlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MINUTE } from '../../format';
import { makeFolder } from '../io/makeFolder';
import { realPath } from '../io/paths';
import { hashedName, loadStored, storedText } from '../io/stored';
import { asNumber, asText } from '../model/json';

/** Time enough to load a window and trust its folder. Any later, a session that started by itself would surprise. */
const GOOD_FOR = 2 * MINUTE;

/** What one window leaves for the window that it opens on a folder. */
export interface Handoff {
  wants: 'session' | 'panel';
  agent: string;
}

function pathOf(home: string, folder: string): string {
  return join(home, 'handoffs', `${hashedName(realPath(folder))}.json`);
}

/** Null withdraws an earlier one. */
export async function leaveHandoff(home: string, folder: string, handoff: Handoff | null): Promise<void> {
  const path = pathOf(home, folder);
  if (!handoff) return rm(path, { force: true });
  makeFolder(dirname(path));
  await writeFile(path, storedText({ ...handoff, at: Date.now() }));
}

/** Only one taker gets it. */
export async function takeHandoff(home: string, folder: string): Promise<Handoff | null> {
  const path = pathOf(home, folder);
  try {
    const left = loadStored(path, (fields) => fields);
    if (!left) return null;
    await unlink(path);
    const agent = asText(left.agent);
    const isFresh = Math.abs(Date.now() - (asNumber(left.at) ?? 0)) < GOOD_FOR;
    return agent && isFresh ? { wants: left.wants === 'panel' ? 'panel' : 'session', agent } : null;
  } catch {
    return null;
  }
}

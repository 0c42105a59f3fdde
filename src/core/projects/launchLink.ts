import { isAbsolute } from 'node:path';
import { expandHome } from '../io/paths';
import { oneLine, printable } from '../model/text';

const LONGEST_QUERY = 4096;
const FORM = 'A link is /launch?folder=<full path>, and may add &agent=<id>.';

/**
 * Reads a link without touching the disk, since anyone can send one. It carries no prompt and no flag. The editor has
 * decoded `query` already, so a "+", a "%" and most "&" in it belong to the folder's name. Throws with the cause.
 */
export function readLaunchLink(path: string, query: string, home: string): { folder: string; agent: string | null } {
  if (path.replace(/\/$/, '') !== '/launch') throw new Error(`“${oneLine(path, 40) ?? ''}” is not known. ${FORM}`);
  if (query.length > LONGEST_QUERY) throw new Error(`It is longer than ${LONGEST_QUERY} characters.`);
  const fields = new Map<string, string>();
  for (const part of query.split(/&(?=\w+=)/).filter(Boolean)) {
    const [, name = '', value = ''] = /^(\w*)=?([^]*)$/.exec(part) ?? [];
    // The editor adds this one itself, to send a link to the right window.
    if (name === 'windowId') continue;
    if ((name !== 'folder' && name !== 'agent') || fields.has(name))
      throw new Error(`It has “${oneLine(part, 40) ?? ''}”. ${FORM}`);
    fields.set(name, value);
  }
  const folder = expandHome(fields.get('folder') ?? '', home);
  if (!isAbsolute(folder) || printable(folder) !== folder) throw new Error(`It names no full path. ${FORM}`);
  return { folder, agent: fields.get('agent') ?? null };
}

import { join } from 'node:path';
import type { LimitWindow } from '../model/events';
import { asNumber, asObjects, asText, asTime, type JsonObject } from '../model/json';
import { oneLine } from '../model/text';
import { fingerprintOf } from '../usage/hasher';
import { readingsOf, type LimitReading } from '../usage/limits';
import { loadStored } from './stored';

export function pastedLimitsFolder(home: string): string {
  return join(home, 'limits');
}

/** One file for each of an agent's folders. */
export function pastedLimitsPath(home: string, agent: string, root: string): string {
  return join(pastedLimitsFolder(home), `${agent}.${fingerprintOf(root).toString(16)}.json`);
}

/** Throws for a file that is damaged or newer. */
export function loadPastedLimits(path: string): LimitReading[] {
  const read = (fields: JsonObject) => {
    const [readAt, windows] = [asTime(fields.readAt), asObjects(fields.windows).map(windowIn)];
    return readAt && windows.every((window) => window !== null) ? readingsOf(windows, readAt, 'pasted') : null;
  };
  return loadStored(path, read) ?? [];
}

function windowIn(fields: JsonObject): LimitWindow | null {
  const [windowMinutes, usedPercent] = [asNumber(fields.windowMinutes) ?? 0, asNumber(fields.usedPercent) ?? -1];
  if (windowMinutes <= 0 || usedPercent < 0 || usedPercent > 100) return null;
  return { windowMinutes, model: oneLine(asText(fields.model), 40), usedPercent, resetsAt: asTime(fields.resetsAt) };
}

import { loadPastedLimits, pastedLimitsPath } from '../../core/io/pastedLimits';
import type { LimitWindow } from '../../core/model/events';
import { store } from './files';

export function savePastedLimits(
  home: string,
  agent: string,
  root: string,
  windows: readonly LimitWindow[],
  readAt: number,
): void {
  const path = pastedLimitsPath(home, agent, root);
  // Reading first refuses a file that is damaged or newer.
  loadPastedLimits(path);
  store(path, { root, readAt: new Date(readAt).toISOString(), windows });
}

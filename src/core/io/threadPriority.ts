import { getPriority, setPriority } from 'node:os';

/**
 * Lets the editor go first when cores are few. `niceness` runs from 0 to 19. Only Linux keeps a priority for each
 * thread; elsewhere this would slow the whole process, so it does nothing.
 */
export function lowerThreadPriority(niceness: number): void {
  if (process.platform === 'linux') setPriority(Math.max(getPriority(), niceness));
}

import { spawnSync } from 'node:child_process';
import { findOnPath, type Machine } from '../../core/launch/findProgram';
import { SECOND } from '../../format';

/** A version manager's shim would be the terminal's process in place of the relay, so this names the real program. */
const DESCRIBE = 'process.versions.uv + " " + process.execPath';

export const NO_RELAY_NODE = "On Windows, Lookout's relay needs Node 26 or later on PATH";

/**
 * The program that runs a relay: the editor's own Node, but on Windows the user's. The editor's has no console there,
 * and libuv before 1.51 drops the marks around a paste, so that each pasted line would be sent. Null if none will do.
 */
export function findRelayNode(machine: Machine, ownNode: string): string | null {
  if (machine.platform !== 'win32') return ownNode;
  const node = findOnPath('node.exe', machine);
  if (!node) return null;
  const options = { env: machine.env, encoding: 'utf8', timeout: 5 * SECOND, windowsHide: true } as const;
  const { status, stdout } = spawnSync(node, ['-p', DESCRIBE], options);
  const [, major, minor, path = null] = (status === 0 && /^(\d+)\.(\d+)\S* (.+)/m.exec(stdout)) || [];
  return Number(major) > 1 || Number(minor) >= 51 ? path : null;
}

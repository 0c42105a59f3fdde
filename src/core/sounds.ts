import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { SECOND } from '../format';
import { findOnPath, type Machine } from './launch/findProgram';

export type Sound = 'blocked' | 'finished';

const TIMEOUT = 5 * SECOND;
/** The path travels in a variable, so that PowerShell never reads it as code. */
const PLAY_ON_WINDOWS = '(New-Object Media.SoundPlayer $env:LOOKOUT_SOUND).PlaySync()';

function playersOf(platform: NodeJS.Platform, file: string): [string, ...string[]][] {
  if (platform === 'darwin') return [['afplay', file]];
  if (platform === 'win32') return [['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', PLAY_ON_WINDOWS]];
  return [
    ['pw-play', file],
    ['paplay', file],
    ['aplay', '-q', file],
  ];
}

/** Plays a sound from `folder` with the first of the system's players that works. False if none does; never rejects. */
export async function playSound(sound: Sound, folder: string, machine: Machine): Promise<boolean> {
  const file = join(folder, `${sound}.wav`);
  const options = { env: { ...machine.env, LOOKOUT_SOUND: file }, timeout: TIMEOUT, windowsHide: true };
  for (const [name, ...args] of playersOf(machine.platform, file)) {
    const player = findOnPath(name, machine);
    if (!player) continue;
    const played = new Promise<boolean>((resolve) => execFile(player, args, options, (error) => resolve(!error)));
    if (await played.catch(() => false)) return true;
  }
  return false;
}

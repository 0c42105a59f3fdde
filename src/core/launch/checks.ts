import { accessSync, constants, statSync } from 'node:fs';
import { causeOf, isMissing } from '../io/errors';

/** Why a session cannot start in this folder, or null if it can. */
export function faultOfFolder(path: string): string | null {
  try {
    if (!statSync(path).isDirectory()) return `${path} is not a folder. Choose a folder for the session.`;
    accessSync(path, constants.X_OK);
    return null;
  } catch (error) {
    return isMissing(error)
      ? `The folder ${path} no longer exists. Restore it, or start a session in another folder.`
      : `Cannot open the folder ${path}: ${causeOf(error)}.`;
  }
}

/** Why this file cannot be run, or null if it can. */
export function faultOfProgram(path: string): string | null {
  try {
    if (!statSync(path).isFile()) return `${path} is not a file.`;
    accessSync(path, constants.X_OK);
    return null;
  } catch (error) {
    return isMissing(error) ? `${path} does not exist.` : `${path} cannot be run: ${causeOf(error)}.`;
  }
}

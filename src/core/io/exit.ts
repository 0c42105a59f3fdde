import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * For when nothing is left to do or to write. Node can hang as it exits: it waits for V8's background compiler, which
 * may itself be waiting for a garbage collection that the exiting thread never runs. Collecting first answers that
 * request and leaves room for any other. Exiting by hand then spares taking the heap apart.
 */
export function exitPromptly(): never {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
  process.exit();
}

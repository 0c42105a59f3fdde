// Every call into a guest goes through here.
import type { Launcher } from '../../api';
import { SECOND } from '../../format';
import { asText } from '../model/json';
import { oneLine } from '../model/text';
import { checked, launcherAnswers } from './schemas';

const PATIENCE = 5 * SECOND;

/** Rejects with the cause if the call throws, or is late. A late answer is never used. */
export async function inTime<Value>(call: () => Value | PromiseLike<Value>): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`no answer in ${PATIENCE / SECOND} s`)), PATIENCE);
  });
  try {
    return await Promise.race([call(), late]);
  } catch (error) {
    throw new Error(complaintOf(error), { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

/** A guest may throw anything at all. */
export function complaintOf(error: unknown): string {
  return oneLine(asText(error instanceof Error ? error.message : error)) ?? 'it gave no reason';
}

/** `data` is the checked copy. A failure to start becomes the session's card, and any other counts as no answer. */
export function guardedLauncher(own: Launcher, data: Omit<Launcher, 'argsFor'>): Launcher {
  const orNull = <Value>(call: () => Value) => {
    try {
      return call();
    } catch {
      return null;
    }
  };
  const orFail = <Value>(name: string, call: () => Value) => {
    try {
      return call();
    } catch (error) {
      throw new Error(`Its provider’s ${name}() failed: ${complaintOf(error)}`, { cause: error });
    }
  };
  return {
    ...data,
    argsFor: (request) => orFail('argsFor', () => checked(launcherAnswers.args, own.argsFor(request))),
    faultOf: (request) => orFail('faultOf', () => checked(launcherAnswers.fault, own.faultOf?.(request) ?? null)),
    renameLine: (title) => orNull(() => checked(launcherAnswers.line, own.renameLine?.(title))) ?? '',
    readTitle: (title) => orNull(() => checked(launcherAnswers.title, own.readTitle?.(title))),
  };
}

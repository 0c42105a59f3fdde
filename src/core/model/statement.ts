import { percent } from '../../format';
import type { Statement, ThreadEvent } from './events';
import { asNumber, asObject, type JsonObject } from './json';
import { oneLine } from './text';

const TEXTS = ['title', 'tldr', 'needsInput', 'error', 'skill'] as const;

export const NO_FLAGS = { needsInput: null, error: null };
export const NOTHING_STATED: Statement = { title: null, tldr: null, progress: null, skill: null, ...NO_FLAGS };

/** Reads the input of an `update_state` call. The server refuses a whole call over one bad field, and so does this. */
export function eventsOfStatement(input: JsonObject): ThreadEvent[] {
  const statement: Partial<Statement> = {};
  for (const field of TEXTS) {
    const text = input[field];
    if (text === null || typeof text === 'string') statement[field] = oneLine(text);
    else if (text !== undefined) return [];
  }
  if (input.progress === null) statement.progress = null;
  else if (input.progress !== undefined) {
    const { value, label = '' } = asObject(input.progress);
    const fraction = asNumber(value);
    if (fraction === null || fraction < 0 || fraction > 1 || typeof label !== 'string') return [];
    statement.progress = { fraction, label: oneLine(label) ?? percent(fraction) };
  }
  return [{ type: 'stated', statement }];
}

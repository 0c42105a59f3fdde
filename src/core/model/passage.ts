import type { Passage as Shown } from '../../api';
import { asObject, type JsonObject } from './json';

const DEEPEST_INPUT = 8;

export type Field = NonNullable<Shown['fields']>[number];

/** Its text is whole, and may not be printable. The labels of its fields are shown, but never searched. */
export interface Passage extends Shown {
  /** The sub-agent that a call started. */
  agentId?: string | null;
}

/** `id` is the same for a line that the agent wrote twice. */
export interface Narration {
  id: string | null;
  at: number | null;
  passages: Passage[];
}

/**
 * Says what people see of one line. Lines come in any order, so it remembers nothing. Search finds a line by its
 * bytes first, so each text should stand in the line as it is.
 */
export type Narrator = (line: JsonObject) => Narration;

/** Any tool's input as its values, each under the name nearest to it. */
export function fieldsOf(input: unknown, label = '', depth = 0): Field[] {
  if (typeof input === 'string' || typeof input === 'number' || typeof input === 'boolean')
    return [[label, String(input)]];
  if (depth > DEEPEST_INPUT) return [];
  if (Array.isArray(input)) return input.flatMap((value) => fieldsOf(value, label, depth + 1));
  return Object.entries(asObject(input)).flatMap(([name, value]) => fieldsOf(value, name, depth + 1));
}

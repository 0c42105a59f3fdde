import type { PassageKind } from '../../readerProtocol';
import type { ToolCall } from './events';
import { asObject, type JsonObject } from './json';

const DEEPEST_INPUT = 8;

export type Field = readonly [label: string, value: string];

/** One thing that people see in a conversation. Its text is whole, and may not be printable. */
export interface Passage {
  kind: PassageKind;
  /** Markdown for a reply, a thought or a compaction's summary. */
  text?: string;
  /** How a compaction came about. */
  label?: string;
  /** Base 64. */
  images?: { mediaType: string; data: string }[];
  /** A result needs only its call's id. */
  call?: Pick<ToolCall, 'id'> & Partial<Pick<ToolCall, 'name' | 'target'>>;
  /** A call's input. Labels are shown, but never searched. */
  fields?: Field[];
  /** A call's changes to a file: as texts, or as a patch whose lines start with "+" or "-". */
  edits?: { before: string; after: string }[];
  patch?: string;
  failed?: boolean;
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

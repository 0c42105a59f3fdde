import { fingerprintOf } from '../usage/hasher';
import type { LineChange, ToolCall, ToolKind } from './events';
import { gist, oneLine } from './text';

const TARGET_LENGTH = 500;
const BYTES_PER_TOKEN = 4;

/** A call as an agent wrote it. `asks` is whatever tells it from another call of the same tool. */
export interface RawCall {
  id: string;
  name: string;
  kind: ToolKind;
  target: string | null;
  path?: string | null;
  change?: LineChange | null;
  asks?: unknown;
}

export function toolCall({ id, name, kind, target, path = null, change = null, asks }: RawCall): ToolCall {
  return {
    id,
    name: oneLine(name.replace(/^mcp__(.+?)__/, '$1: ')) ?? 'a tool',
    kind,
    target:
      kind === 'plan'
        ? gist(target?.trim().split('\n', 1)[0] ?? '')
        : oneLine(kind === 'command' ? withBreaksShown(target) : target, TARGET_LENGTH),
    path,
    // A command is the same however it is described, and however long it is given.
    fingerprint: fingerprintOf(name + (kind === 'command' ? (target ?? '') : inputText(asks))),
    change,
  };
}

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** JSON.parse takes deeper nesting than JSON.stringify can give back. */
export function inputText(input: unknown): string {
  try {
    return JSON.stringify(input ?? null);
  } catch {
    return '';
  }
}

/** Joined by a space, a command that follows a comment would read as part of it. */
function withBreaksShown(command: string | null): string | undefined {
  return command?.trim().replace(/[\r\n]+/g, ' ⏎ ');
}

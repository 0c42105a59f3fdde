import type { LineChange, ToolResult } from '../../model/events';
import { asObject, asObjects, asText, type JsonObject } from '../../model/json';
import { estimateTokens } from '../../model/toolCall';

/** Pictures and documents are billed by their size on the page, not by their bytes. This is a full screen's worth. */
const TOKENS_PER_IMAGE = 1500;

/** `block` is what the model was given, and `line` has Claude Code's own account of it. */
export function toolResultOf(block: JsonObject, line: JsonObject): ToolResult {
  const details = asObject(line.toolUseResult);
  const parts = typeof block.content === 'string' ? [{ text: block.content }] : asObjects(block.content);
  const text = parts.map((part) => asText(part.text) ?? '').join('');
  const images = parts.flatMap((part: JsonObject) => asText(asObject(part.source).data) ?? []);
  return {
    content:
      details.type === 'file_unchanged'
        ? null
        : text.replace(/^<tool_use_error>|<\/tool_use_error>$/g, '') + images.join(''),
    tokens: estimateTokens(text) + images.length * TOKENS_PER_IMAGE,
    hasMedia: images.length > 0 || details.type === 'pdf' || details.type === 'parts',
    declined:
      block.is_error === true &&
      ('toolDenialKind' in line || /^(The user doesn't want|\[Request interrupted)/.test(text)),
    change: changeInPatch(details.structuredPatch),
  };
}

function changeInPatch(patch: unknown): LineChange | null {
  const signs = asObjects(patch).flatMap(({ lines }) =>
    Array.isArray(lines) ? lines.map((line) => asText(line)?.[0]) : [],
  );
  const count = (sign: string) => signs.filter((other) => other === sign).length;
  return count('+') + count('-') > 0 ? { added: count('+'), removed: count('-') } : null;
}

/** A new file has no patch, and a sub-agent's edit may have none. Lines that both ends share are not counted. */
export function changeAskedIn(input: JsonObject): LineChange {
  const change = { added: 0, removed: 0 };
  for (const edit of Array.isArray(input.edits) ? asObjects(input.edits) : [input]) {
    const [before, after] = [linesOf(edit.old_string), linesOf(edit.new_string ?? edit.content ?? edit.new_source)];
    const most = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < most && before[head] === after[head]) head += 1;
    while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
    change.added += after.length - head - tail;
    change.removed += before.length - head - tail;
  }
  return change;
}

function linesOf(text: unknown): string[] {
  return asText(text)?.replace(/\n$/, '').split('\n') ?? [];
}

import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const START = Date.parse('2026-12-01T10:00:00Z');

/** An assistant line. `usage` is in the API's own terms, and `second` dates it. */
export function reply(id, usage, { model = 'claude-opus-5-6', second = 0, ...more } = {}) {
  const message = { id, model, role: 'assistant', content: [{ type: 'text', text: 'Done.' }], usage };
  const timestamp = new Date(START + second * 1000).toISOString();
  return { message, type: 'assistant', timestamp, cwd: '/work/shop', ...more };
}

export function tokens(input, output, cacheRead = 0) {
  return { input_tokens: input, output_tokens: output, cache_read_input_tokens: cacheRead };
}

export function jsonLines(lines) {
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** JSON as the most cautious of writers spell it. */
export function asciiOnly(json) {
  const escape = (half) => `\\u${half.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  return json.replace(/[^ -~\n]|[<>&'`]/g, escape);
}

/** Writes lines, or raw content, to a path under the root's one project folder. */
export function writeTranscript(root, name, content) {
  const path = join(root, 'projects', '-work-shop', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.isArray(content) ? jsonLines(content) : content);
  return path;
}

/** Every field that `expected` names, at any depth, is as it says. */
export function assertHas(actual, expected) {
  const pick = (value, shape) => {
    if (Array.isArray(shape) && Array.isArray(value)) return value.map((item, index) => pick(item, shape[index]));
    if (shape?.constructor !== Object || typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.keys(shape).map((key) => [key, pick(value[key], shape[key])]));
  };
  assert.deepEqual(pick(actual, expected), expected);
}

export function assertDollars(actual, expected) {
  assert.ok(typeof actual === 'number' && Math.abs(actual - expected) < 1e-9, `expected $${expected}, got ${actual}`);
}

// Agents change their formats without notice, so each field is read as "this type, or absent".

export type JsonObject = Readonly<Record<string, unknown>>;

const EMPTY: JsonObject = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : EMPTY;
}

export function asObjects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asText(value: unknown): string | null {
  return typeof value === 'string' && value !== '' ? value : null;
}

const LONGEST_PATH = 4096;

/** A folder is looked up step by step, so one that no system could have is taken for none. */
export function asPath(value: unknown): string | null {
  const text = asText(value);
  return text && text.length <= LONGEST_PATH && !text.includes('\0') ? text : null;
}

export function asNumber(value: unknown): number | null {
  return typeof value === 'number' && Number.isFinite(value) ? value : null;
}

const YEAR_10000 = 253_402_300_800_000;

/** An ISO 8601 string or epoch milliseconds, as epoch milliseconds. */
export function asTime(value: unknown): number | null {
  const time = typeof value === 'string' ? Date.parse(value) : value;
  return typeof time === 'number' && time > 0 && time < YEAR_10000 ? time : null;
}

export function asTimeInSeconds(value: unknown): number | null {
  return asTime((asNumber(value) ?? 0) * 1000);
}

/** A parsed value takes some fifty times its bytes, so a text's length alone does not bound memory. */
export const MOST_VALUES = 1_000_000;
export const CROWDED = 'made of more than 1,000,000 values';

/** Whether JSON has too many values to parse, at any depth. It builds none of them. */
export function isCrowded(text: string): boolean {
  if (text.length <= MOST_VALUES) return false;
  const marks = /["[{,]/g;
  for (let count = 0; marks.test(text);) {
    if (text[marks.lastIndex - 1] === '"') marks.lastIndex = endOfString(text, marks.lastIndex);
    else if (++count > MOST_VALUES) return true;
  }
  return false;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (text[quote - escapes - 1] === '\\') escapes += 1;
    if (escapes % 2 === 0) return quote + 1;
  }
  return text.length;
}

export function refuseIfCrowded(text: string): void {
  if (isCrowded(text)) throw new Error(`it is ${CROWDED}`);
}

export function parseJson(text: string): unknown {
  refuseIfCrowded(text);
  return JSON.parse(text);
}

export function parseObject(text: string): JsonObject | null {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : null;
  } catch {
    return null;
  }
}

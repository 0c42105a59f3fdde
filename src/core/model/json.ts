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
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const VALUE_MARKS = [...Buffer.from(',[{')];

/** Whether JSON has too many values to parse, at any depth. It builds none of them. */
export function isCrowded(json: Buffer): boolean {
  let count = 0;
  for (let at = 0; at < json.length && count <= MOST_VALUES; at += 1) {
    if (json[at] === QUOTE) at = closingQuote(json, at + 1);
    else if (VALUE_MARKS.includes(json[at] ?? 0)) count += 1;
  }
  return count > MOST_VALUES;
}

function closingQuote(json: Buffer, start: number): number {
  for (let quote = json.indexOf(QUOTE, start); quote >= 0; quote = json.indexOf(QUOTE, quote + 1)) {
    let escapes = 0;
    while (json[quote - escapes - 1] === BACKSLASH) escapes += 1;
    if (escapes % 2 === 0) return quote;
  }
  return json.length;
}

export function refuseIfCrowded(text: string): void {
  if (text.length > MOST_VALUES && isCrowded(Buffer.from(text))) throw new Error(`it is ${CROWDED}`);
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

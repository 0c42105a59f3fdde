/** `input` excludes cached tokens. A cache write of unstated lifetime is `cacheWrite5m`. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
}

/** What a request's price depends on. */
export interface Billable extends Tokens {
  at: number;
  model: string;
  /** A speed or service tier with its own rates; null for the standard one. */
  tier: string | null;
  region: string | null;
  webSearches: number;
}

/** How good a transcript's claim to a request is. The lowest wins. */
export const Standing = {
  own: 0,
  /** In a sub-agent's thread, which may replay its parent's replies. */
  subagent: 1,
  /** Labelled with another session than the file's. */
  stray: 2,
  /** Marked as a copy of what `madeBy` did. */
  copy: 3,
} as const;

/** One sighting of an API request. The same request is written many times, in several files. `at` is 0 if unknown. */
export interface Request extends Billable {
  id: string;
  /** The HTTP request's own id, where there is one. */
  attempt: string | null;
  branch: string | null;
  standing: (typeof Standing)[keyof typeof Standing];
  madeBy: string | null;
}

export const NO_TOKENS: Readonly<Tokens> = { input: 0, output: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0 };

const LARGEST_COUNT = 2 ** 31;

/** An agent passes on what the API sent, and a gateway may send digits as text. */
export function asCount(value: unknown, limit = LARGEST_COUNT): number {
  const number = typeof value === 'string' ? Number(value) : value;
  return typeof number === 'number' && number > 0 && number < limit ? Math.round(number) : 0;
}

export function writtenTokens(tokens: Tokens): number {
  return tokens.cacheWrite5m + tokens.cacheWrite1h;
}

/** The share of the prompts that the cache served; null with no prompt. */
export function cacheReuseOf(tokens: Tokens): number | null {
  return promptTokens(tokens) > 0 ? tokens.cacheRead / promptTokens(tokens) : null;
}

export function promptTokens(tokens: Tokens): number {
  return tokens.input + tokens.cacheRead + tokens.cacheWrite5m + tokens.cacheWrite1h;
}

export function totalTokens(tokens: Tokens): number {
  return promptTokens(tokens) + tokens.output;
}

import { parse, printParseErrorCode } from 'jsonc-parser';
import { join } from 'node:path';
import { faultIn, OPTION_NAMES, THRESHOLDS, USUAL_OPTIONS, type AdvisorOptions } from './advisor/thresholds';
import { checkSyntax } from './io/jsonSyntax';
import { loadJson, withoutPadding } from './io/loadJson';
import { expandHome } from './io/paths';
import { asObject, isObject, type JsonObject } from './model/json';
import type { Environment } from './providers/provider';
import type { PriceOverrides, Rates } from './usage/prices';

const RATES = ['input', 'output', 'cacheRead', 'cacheWrite5m', 'cacheWrite1h'] as const;
const SECTIONS = ['prices', 'aliases', 'contextWindows', 'advisor', 'limits'];
const STALE_MINUTES = 'limits.staleMinutes';
const MOST_STALE_MINUTES = 7 * 24 * 60;

/** The user's `config.json`, which the CLI and the extension share. All but `advisor` and `limits` are keyed by model id. */
export interface Config extends PriceOverrides {
  contextWindows: Readonly<Record<string, number>>;
  advisor: AdvisorOptions;
  limits: { staleMinutes: number };
}

export const DEFAULT_CONFIG: Config = {
  prices: {},
  aliases: {},
  contextWindows: {},
  advisor: USUAL_OPTIONS,
  limits: { staleMinutes: 60 },
};

/** The options that are also settings of the editor, where each has "lookout." before its name. */
export const SHARED_OPTIONS = [...OPTION_NAMES.map((name) => `advisor.${name}`), STALE_MINUTES];

export function usualOption(name: string): unknown {
  return name.split('.').reduce<unknown>((section, key) => asObject(section)[key], DEFAULT_CONFIG);
}

/** What is wrong with a value for one of `SHARED_OPTIONS`, as the end of a sentence; null if nothing is. */
export function faultInOption(name: string, value: unknown): string | null {
  if (name !== STALE_MINUTES) return faultIn(name.slice('advisor.'.length), value);
  const fits = typeof value === 'number' && value >= 1 && value <= MOST_STALE_MINUTES;
  return fits ? null : `must be a number from 1 to ${MOST_STALE_MINUTES}`;
}

/** Lookout's own folder. */
export function lookoutHome(env: Environment, userHome: string): string {
  return expandHome(env.LOOKOUT_HOME?.trim() ? env.LOOKOUT_HOME : '~/.lookout', userHome);
}

export function configPath(home: string): string {
  return join(home, 'config.json');
}

/** People edit this file, so it may have comments and trailing commas, as the editor's own settings do. */
export function parseEdited(whole: string): unknown {
  const [text, options] = [withoutPadding(whole), { allowTrailingComma: true, allowEmptyContent: true }];
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length;
  checkSyntax(
    text,
    options,
    ({ error, offset }) => `line ${lineAt(offset)} is not valid JSON (${printParseErrorCode(error)})`,
  );
  return parse(text, [], options) ?? {};
}

/** Throws, naming the file and the mistake: a price that was silently ignored would be a wrong number. */
export function loadConfig(home: string): Config {
  const path = configPath(home);
  const loaded = loadJson(path, parseEdited);
  if (loaded.kind === 'missing') return DEFAULT_CONFIG;
  const fail = (why: string): never => {
    throw new Error(`could not use ${path}: ${why}`);
  };
  if (loaded.kind === 'broken') return fail(loaded.why);

  const { value } = loaded;
  const checkKeys = (object: JsonObject, known: readonly string[], where: string) => {
    const unknown = Object.keys(object).find((key) => !known.includes(key));
    if (unknown !== undefined) fail(`${where} has "${unknown}", which is none of ${known.join(', ')}`);
  };
  const section = <Value>(name: string, read: (entry: unknown, where: string) => Value): Record<string, Value> => {
    const entries = value[name] ?? {};
    if (!isObject(entries)) return fail(`"${name}" must be an object keyed by model id`);
    return Object.fromEntries(
      Object.entries(entries).map(([model, entry]) => [model, read(entry, `${name}["${model}"]`)]),
    );
  };
  const number = (entry: unknown, where: string, least: number, most: number, unit: string) =>
    typeof entry === 'number' && entry >= least && entry <= most
      ? entry
      : fail(`${where} must be a number of ${unit} from ${least} to ${most}`);

  const options = (entry: unknown, known: object, where: string): JsonObject => {
    if (!isObject(entry)) return fail(`"${where}" must be an object`);
    checkKeys(entry, Object.keys(known), where);
    for (const [name, option] of Object.entries(entry)) {
      const fault = name === 'thresholds' ? null : faultInOption(`${where}.${name}`, option);
      if (fault) fail(`${where}.${name} (the setting lookout.${where}.${name}) ${fault}`);
    }
    return entry;
  };

  checkKeys(value, SECTIONS, 'it');
  const advisor = options(value.advisor ?? {}, USUAL_OPTIONS, 'advisor');
  const thresholds = {
    ...USUAL_OPTIONS.thresholds,
    ...options(advisor.thresholds ?? {}, THRESHOLDS, 'advisor.thresholds'),
  };
  return {
    advisor: { ...USUAL_OPTIONS, ...advisor, thresholds },
    limits: { ...DEFAULT_CONFIG.limits, ...options(value.limits ?? {}, DEFAULT_CONFIG.limits, 'limits') },
    prices: section('prices', (entry, where) => {
      if (!isObject(entry)) return fail(`${where} must be an object with ${RATES.join(', ')}`);
      checkKeys(entry, RATES, where);
      const rate = (name: keyof Rates) =>
        number(entry[name], `${where}.${name}`, 0, 100_000, 'dollars per million tokens');
      return {
        input: rate('input'),
        output: rate('output'),
        cacheRead: rate('cacheRead'),
        cacheWrite5m: rate('cacheWrite5m'),
        cacheWrite1h: rate('cacheWrite1h'),
      };
    }),
    aliases: section('aliases', (entry, where) =>
      typeof entry === 'string' && entry ? entry : fail(`${where} must be a model id`),
    ),
    contextWindows: section('contextWindows', (entry, where) => number(entry, where, 50_000, 100_000_000, 'tokens')),
  };
}

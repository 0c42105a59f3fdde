// What a guest gives is checked before any of it is used, and only the checked copy is kept.
import { en } from 'zod/locales';
import * as z from 'zod/mini';
import type { Message, ReportedLimit, ReportedSession } from '../../api';
import { promptRules } from '../../hooks/relay/protocol';
import { SESSION_ID } from '../launch/plan';
import { oneLine } from '../model/text';

const MOST_SESSIONS = 1000;
const MOST_LIMITS = 20;
const MOST_MESSAGES = 20_000;
const YEAR_10000 = 253_402_300_800_000;

const { localeError } = en();
const amount = z.number().check(z.gte(0), z.lte(Number.MAX_SAFE_INTEGER));
const time = z.number().check(z.gt(0), z.lt(YEAR_10000));
const words = z.pipe(
  z.string(),
  z.transform((text) => oneLine(text, 500) ?? ''),
);
const path = z.string().check(z.regex(/^([/\\]|[a-z]:[/\\])[^\0]{0,4096}$/i, 'expected an absolute path'));
const method = z.custom<(...args: unknown[]) => unknown>((value) => typeof value === 'function', 'expected a function');
const texts = z.array(z.string());
const choices = z.array(z.object({ value: z.string(), label: words, description: words }));

/** All but the `required` fields may be absent or null. */
function fields<Required extends z.core.$ZodShape, Optional extends z.core.$ZodShape>(
  required: Required,
  optional: Optional,
) {
  const present = (value: unknown) => {
    if (typeof value !== 'object' || value === null) return value;
    const entries = Object.keys({ ...required, ...optional }).map((key) => [key, Reflect.get(value, key) as unknown]);
    return Object.fromEntries(entries.filter(([, field]) => field !== null && field !== undefined)) as unknown;
  };
  return z.pipe(z.transform(present), z.extend(z.partial(z.object(optional)), required));
}

export const providerSchema = fields(
  {
    id: z.string().check(z.regex(/^[a-z][a-z\d-]{0,39}$/, 'expected lower-case letters, digits and hyphens')),
    name: z.pipe(words, z.string().check(z.minLength(1), z.maxLength(40))),
  },
  {
    watch: z.array(path),
    onDidChange: method,
    sessions: method,
    limits: method,
    conversation: method,
    panel: fields({ command: z.string() }, { extension: z.string() }),
    keeper: fields({}, { rename: method, archive: method, unarchive: method, delete: method }),
    launcher: fields(
      { command: z.string().check(z.minLength(1)), argsFor: method },
      {
        resumes: z.boolean(),
        takes: z.array(z.enum(['message', 'files'])),
        models: choices,
        efforts: choices,
        faultOf: method,
        installAdvice: words,
        installFolders: texts,
        extension: z.object({ id: z.string(), folder: z.string() }),
        parentVariables: texts,
        prompt: promptRules,
        commands: z.array(
          fields(
            { line: words, description: words },
            { button: z.enum(['context', 'usage', 'compact', 'model']), confirm: z.boolean() },
          ),
        ),
        clearLine: words,
        renameLine: method,
        readTitle: method,
      },
    ),
  },
);

export const launcherAnswers = {
  args: texts,
  line: words,
  fault: z.nullable(words),
  title: z.nullable(z.object({ sessionPrefix: z.string().check(z.minLength(1)), asks: z.boolean() })),
};

export const sessionSchema: z.ZodMiniType<ReportedSession> = fields(
  {
    id: z.string().check(z.regex(SESSION_ID, 'expected letters, digits and _.:-')),
    state: z.enum(['working', 'needs-input', 'error', 'idle', 'closed']),
  },
  {
    title: words,
    detail: words,
    waitingFor: z.enum(['permission', 'question', 'plan', 'dialog']),
    cwd: path,
    branch: words,
    model: words,
    pid: z.int().check(z.gt(0), z.lt(2 ** 31)),
    lastActiveAt: time,
    context: z.object({ tokens: amount, window: amount.check(z.gte(1)) }),
    usage: fields(
      {},
      {
        requests: amount,
        input: amount,
        output: amount,
        cacheRead: amount,
        cacheWrite5m: amount,
        cacheWrite1h: amount,
      },
    ),
    costUsd: amount,
    progress: z.object({ fraction: amount.check(z.lte(1)), label: words }),
    archived: z.boolean(),
  },
);

export const limitsSchema: z.ZodMiniType<ReportedLimit[]> = listOf(
  fields(
    { windowMinutes: z.int().check(z.gt(0), z.lt(2 ** 20)), usedPercent: amount },
    { resetsAt: time, readAt: time, model: words },
  ),
  MOST_LIMITS,
);

export const sessionsSchema = listOf(z.unknown(), MOST_SESSIONS);
export const messagesSchema = listOf(z.unknown(), MOST_MESSAGES);

export const messageSchema: z.ZodMiniType<Message> = fields(
  { kind: z.enum(['prompt', 'reply', 'thought', 'call', 'result', 'compaction', 'notice', 'failure']) },
  {
    at: time,
    text: z.string(),
    label: words,
    images: z.array(z.object({ mediaType: z.string(), data: z.string() })),
    call: fields({ id: z.string() }, { name: words, target: words }),
    fields: z.array(z.tuple([z.string(), z.string()])),
    edits: z.array(z.object({ before: z.string(), after: z.string() })),
    patch: z.string(),
    failed: z.boolean(),
  },
);

/** Its length is checked before any of its entries. */
function listOf<Entry>(entry: z.ZodMiniType<Entry>, most: number): z.ZodMiniType<Entry[]> {
  const isShort = (list: unknown) => Array.isArray(list) && list.length <= most;
  return z.pipe(z.custom(isShort, `expected an array of at most ${most} entries`), z.array(entry));
}

/** Throws the first fault, and where it is. */
export function checked<Value>(schema: z.ZodMiniType<Value>, value: unknown): Value {
  const result = schema.safeParse(value, { error: localeError });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const fault = issue?.message.replace(/^Invalid \w+: /, '');
  throw new TypeError([issue?.path.join('.'), fault].filter(Boolean).join(': '));
}

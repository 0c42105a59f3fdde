import type { Socket } from 'node:net';
import * as z from 'zod/mini';
import type { PromptRules } from '../../api';

/** A relay outlives an update of the extension, so every message says which version it speaks. */
export const VERSION = 1;
export const LONGEST_TEXT = 8000;
export const LONGEST_RECORD = 16_384;
const LONGEST_MESSAGE = 65_536;

const pattern = z.string().check(z.refine(isPattern, 'expected a regular expression'));

export const promptRules: z.ZodMiniType<PromptRules> = z.object({
  marker: z.string(),
  otherMarkers: z.array(z.string()),
  edge: pattern,
  scrolledEdge: pattern,
  alwaysHints: z.optional(z.boolean()),
  busyHint: pattern,
  busyWhenTinted: z.boolean(),
  foldedPaste: pattern,
  warmUp: z.number(),
  keys: z.object({ interrupt: z.string(), deleteLine: z.string(), nextMode: z.string() }),
});

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

export const launchSchema = z.object({
  program: z.string(),
  args: z.array(z.string()),
  cwd: z.string(),
  /** Changes to the terminal's environment. Null removes a variable. */
  env: z.record(z.string(), z.nullable(z.string())),
  /** Null for a program that must never be typed into. */
  prompt: z.nullable(promptRules),
  /** The starter's own note, handed back in every status. */
  record: z.unknown(),
});
export type RelayLaunch = z.infer<typeof launchSchema>;

export const exitSchema = z.object({
  /** `relay`: it could not run here, and the program was not tried. `launch`: the program could not be started. */
  failed: z.nullable(z.enum(['relay', 'launch'])),
  code: z.number(),
  /** The end of the screen, or the cause of the failure. */
  lines: z.array(z.string()),
  /** True when it ended within seconds of starting. */
  early: z.boolean(),
});
export type RelayExit = z.infer<typeof exitSchema>;

/** `busy` is an empty box while the agent works. `hidden` is any screen on which the box does not have the cursor. */
const promptState = z.enum(['empty', 'draft', 'busy', 'hidden']);
export type PromptState = z.infer<typeof promptState>;

const status = z.object({
  record: z.unknown(),
  agentPid: z.number(),
  title: z.nullable(z.string()),
  prompt: promptState,
  drawn: z.boolean(),
});
export type RelayStatus = z.infer<typeof status>;

/**
 * All but `done` and `unconfirmed` mean that nothing was left in the terminal. `unconfirmed` means that the text went
 * in, but was not seen to be sent.
 */
const outcome = z.enum(['done', 'starting', 'draft', 'busy', 'hidden', 'user-typing', 'unconfirmed']);
export type Outcome = z.infer<typeof outcome>;

const key = z.enum(['interrupt', 'empty-input', 'next-mode']);
export type Key = z.infer<typeof key>;

const version = z.literal(VERSION);
const id = z.int();

export const requestSchema = z.discriminatedUnion('type', [
  z.object({ version, id, type: z.literal('type'), text: z.string() }),
  z.object({ version, id, type: z.literal('press'), key }),
]);
export type Request = z.infer<typeof requestSchema>;

export const replySchema = z.discriminatedUnion('type', [
  z.object({ version, type: z.literal('status'), status }),
  z.object({ version, type: z.literal('outcome'), id, outcome }),
  z.object({ version, type: z.literal('error'), id: z.nullable(id), message: z.string() }),
]);
export type Reply = z.infer<typeof replySchema>;

/** Why a text cannot be typed, or null if it can. */
export function faultOfText(text: string): string | null {
  if (!text.trim()) return 'The text is empty.';
  if (text.length > LONGEST_TEXT) return `The text is longer than ${LONGEST_TEXT} characters.`;
  return /\p{Cc}/u.test(text) ? 'The text holds a line break or another control character.' : null;
}

export function send(socket: Socket, message: Request | Reply): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Reads one message a line. Nothing is read after the first fault. */
export function receive<T>(
  socket: Socket,
  schema: z.ZodMiniType<T>,
  onMessage: (message: T) => void,
  onFault: (why: string) => void,
): void {
  let rest = '';
  const fail = (why: string) => {
    socket.off('data', onData);
    onFault(why);
  };
  const onData = (chunk: string) => {
    const lines = (rest + chunk).split('\n');
    if (lines.some((line) => line.length > LONGEST_MESSAGE)) return fail('A message is too long.');
    rest = lines.pop() ?? '';
    for (const line of lines) {
      const parsed = parse(line, schema);
      if ('why' in parsed) return fail(parsed.why);
      onMessage(parsed.message);
    }
  };
  socket.setEncoding('utf8').on('data', onData);
}

function parse<T>(line: string, schema: z.ZodMiniType<T>): { message: T } | { why: string } {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return { why: 'A message is not JSON.' };
  }
  const { data, error } = schema.safeParse(value);
  if (!error) return { message: data };
  const theirs = z.object({ version: z.number() }).safeParse(value).data?.version ?? VERSION;
  return theirs === VERSION
    ? { why: `A message has no valid "${error.issues[0]?.path.join('.') || 'type'}".` }
    : { why: `The other side speaks version ${theirs} of the relay's protocol, not ${VERSION}. Restart the session.` };
}

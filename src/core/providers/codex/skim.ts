import { BytePattern } from '../../io/bytePattern';
import { FieldReader } from '../../io/fieldReader';
import { CLOSE_OBJECT, COMMA, skipValue } from '../../io/jsonBytes';
import type { Field } from '../../io/lineShapes';
import { asObject, asPath, isObject, parseObject, type JsonObject } from '../../model/json';
import type { UsageReader, UsageSink } from '../provider';
import { META_FIELDS, Meter, type Tally } from './meter';

const IRRELEVANT: JsonObject = {};
/** Where the comma is in `{"timestamp":"2027-01-02T17:42:14.738Z",`. */
const AFTER_TIME = 39;
const ZERO = 0x30;
const MEMO_FORMAT = 1;
const COUNTED = ['token_usage_record', 'event_msg', 'turn_context', 'session_meta'];
/** Where any line may be a copy, these are read for their times. They are most of a sub-agent's first 80 KB. */
const BULKY = ['response_item', 'world_state'];

/** Deals with the lines, nine tenths of all, whose first bytes are enough. Returns false for any other. */
function createSieve(): (bytes: Buffer, start: number, end: number, meter: Meter) => boolean {
  const [opening, ordinal] = [BytePattern.of('{"timestamp":"'), BytePattern.of('","ordinal":')];
  const item = BytePattern.of(',"type":"response_item",');
  const event = BytePattern.of(',"type":"event_msg","payload":{"type":"');
  const [count, settings] = [BytePattern.of('token_count"'), BytePattern.of('thread_settings_applied"')];
  const total = BytePattern.of('token_count","info":{"total_token_usage":{"input_tokens":');
  let viewed: Buffer | null = null;
  let view: DataView = new DataView(new ArrayBuffer(0));
  return (bytes, start, end, meter) => {
    if (bytes !== viewed) {
      viewed = bytes;
      view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    if (!opening.standsAt(view, start, end) || bytes[end - 1] !== CLOSE_OBJECT) return false;
    let at = start + AFTER_TIME;
    if (ordinal.standsAt(view, at - 1, end)) for (at += ordinal.length - 1; at < end && bytes[at] !== COMMA;) at += 1;
    if (item.standsAt(view, at, end)) return true;
    if (!event.standsAt(view, at, end)) return false;
    at += event.length;
    if (!count.standsAt(view, at, end)) return !settings.standsAt(view, at, end);
    if (!total.standsAt(view, at, end)) return false;

    let input = 0;
    for (at += total.length; at < end && (view.getUint8(at) - ZERO) >>> 0 < 10; at++)
      input = input * 10 + view.getUint8(at) - ZERO;
    // A count that repeats the last, or follows its own record, makes no request.
    const { recorded, totalInput } = meter.tally;
    if (bytes[at] !== COMMA) return false;
    return input === totalInput || (recorded && skipValue(view, start, end, 0) === end && !meter.moves(input));
  };
}

/** Gives a line's fields that bear on usage, as JSON.parse would. Null means that the line has to be parsed. */
function createSkimmer(kinds: readonly string[]): (bytes: Buffer, start: number, end: number) => JsonObject | null {
  const reader = new FieldReader('type', kinds);
  const field = reader.field.bind(reader);
  const usageReader = (usage: Field) => {
    const [input, output] = [field('input_tokens', usage), field('output_tokens', usage)];
    const [read, written] = [field('cached_input_tokens', usage), field('cache_write_input_tokens', usage)];
    return () =>
      reader.isObject(usage)
        ? {
            input_tokens: reader.value(input),
            output_tokens: reader.value(output),
            cached_input_tokens: reader.value(read),
            cache_write_input_tokens: reader.value(written),
          }
        : null;
  };
  const [timestamp, ordinal, payload] = [field('timestamp'), field('ordinal'), field('payload')];
  const [role, cwd] = [field('role', payload), field('cwd', payload)];
  const [type, model, info] = [field('type', payload), field('model', payload), field('info', payload)];
  const [thread, turn, response] = [
    field('thread_id', payload),
    field('turn_id', payload),
    field('response_id', payload),
  ];
  const meta = META_FIELDS.map((name) => [name, field(name, payload)] as const);
  const tier = field('service_tier', field('thread_settings', payload));
  const usage = usageReader(field('usage', payload));
  const [total, last] = [usageReader(field('total_token_usage', info)), usageReader(field('last_token_usage', info))];

  return (bytes, start, end) => {
    const outcome = reader.read(bytes, start, end);
    if (outcome === 'stopped') return IRRELEVANT;
    const { kind } = reader;
    if (outcome === 'unusual' || typeof kind !== 'string') return null;
    if (kind === 'session_meta') {
      const fields = meta.map(([name, one]) => [name, reader.value(one)] as const);
      return { type: kind, timestamp: reader.time(timestamp), payload: Object.fromEntries(fields) };
    }
    const isEvent = kind === 'event_msg';
    return {
      type: kind,
      timestamp: reader.time(timestamp),
      ordinal: reader.value(ordinal),
      payload: {
        role: reader.value(role),
        cwd: reader.value(cwd),
        type: reader.value(type),
        model: reader.value(model),
        thread_id: reader.value(thread),
        turn_id: reader.value(turn),
        response_id: reader.value(response),
        thread_settings: isEvent && { service_tier: reader.value(tier) },
        usage: usage(),
        info: reader.isObject(info) && { total_token_usage: total(), last_token_usage: last() },
      },
    };
  };
}

export function createUsageReader(sink: UsageSink): UsageReader {
  const [sift, skim, skimAny] = [createSieve(), createSkimmer(COUNTED), createSkimmer([...COUNTED, ...BULKY])];
  let meter: Meter | null = null;

  return {
    begin(file, memo) {
      const { format, tally } = asObject(memo);
      const goesOn = format === MEMO_FORMAT && isObject(tally);
      meter = new Meter(file, goesOn ? ({ ...tally } as unknown as Tally) : undefined);
      return goesOn;
    },

    memo: () => ({ format: MEMO_FORMAT, tally: meter?.tally }),

    read(bytes, start, end) {
      if (!meter) return false;
      const { needsEveryLine } = meter;
      if (!needsEveryLine && sift(bytes, start, end, meter)) return true;
      let line = (needsEveryLine ? skimAny : skim)(bytes, start, end);
      if (line === IRRELEVANT && !needsEveryLine) return true;
      if (line === IRRELEVANT || line === null) line = parseObject(bytes.toString('utf8', start, end));
      if (!line) return false;
      if (meter.isCopied(line)) return true;
      const cwd = sink.wantsLocation ? asPath(asObject(line.payload).cwd) : null;
      if (cwd) sink.located(cwd);
      const request = meter.requestIn(line);
      if (request) sink.request(request);
      return true;
    },
  };
}

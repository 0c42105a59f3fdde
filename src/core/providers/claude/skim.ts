import { FieldReader } from '../../io/fieldReader';
import { asPath, asText, parseObject, type JsonObject } from '../../model/json';
import type { Decoder, UsageReader, UsageSink } from '../provider';
import { createDecoder } from './decode';
import type { Role } from './layout';
import { requestsInReply } from './requests';

const IRRELEVANT: JsonObject = {};

/** Gives a reply's fields that bear on usage, as JSON.parse would. Null means that the line has to be parsed. */
function createSkimmer(): (bytes: Buffer, start: number, end: number) => JsonObject | null {
  const reader = new FieldReader('type', ['assistant', 'ai-title', 'custom-title']);
  const field = reader.field.bind(reader);
  const [uuid, requestId, timestamp, gitBranch] = [
    field('uuid'),
    field('requestId'),
    field('timestamp'),
    field('gitBranch'),
  ];
  const [sessionId, isSidechain, requestSessionId] = [
    field('sessionId'),
    field('isSidechain'),
    field('requestSessionId'),
  ];
  const forkedFrom = field('sessionId', field('forkedFrom'));
  const message = field('message');
  const [id, model, usage] = [field('id', message), field('model', message), field('usage', message)];
  const [input, output] = [field('input_tokens', usage), field('output_tokens', usage)];
  const [read, written] = [field('cache_read_input_tokens', usage), field('cache_creation_input_tokens', usage)];
  const [speed, region, iterations] = [
    field('speed', usage),
    field('inference_geo', usage),
    field('iterations', usage),
  ];
  const searches = field('web_search_requests', field('server_tool_use', usage));
  const lifetimes = field('cache_creation', usage);
  const [short, long] = [field('ephemeral_5m_input_tokens', lifetimes), field('ephemeral_1h_input_tokens', lifetimes)];

  return (bytes, start, end) => {
    const outcome = reader.read(bytes, start, end);
    if (outcome === 'stopped') return IRRELEVANT;
    if (outcome === 'unusual' || reader.kind !== 'assistant') return null;
    const replyId = reader.value(id);
    return {
      type: 'assistant',
      // It is needed only in place of an id, and is new on every line.
      uuid: asText(replyId) ?? reader.value(uuid),
      requestId: reader.value(requestId),
      timestamp: reader.time(timestamp),
      gitBranch: reader.value(gitBranch),
      sessionId: reader.value(sessionId),
      isSidechain: reader.value(isSidechain),
      requestSessionId: reader.value(requestSessionId),
      forkedFrom: { sessionId: reader.value(forkedFrom) },
      message: {
        id: replyId,
        model: reader.value(model),
        usage: reader.isObject(usage) && {
          input_tokens: reader.value(input),
          output_tokens: reader.value(output),
          cache_read_input_tokens: reader.value(read),
          cache_creation_input_tokens: reader.value(written),
          speed: reader.value(speed),
          inference_geo: reader.value(region),
          iterations: reader.value(iterations),
          server_tool_use: { web_search_requests: reader.value(searches) },
          cache_creation: {
            ephemeral_5m_input_tokens: reader.value(short),
            ephemeral_1h_input_tokens: reader.value(long),
          },
        },
      },
    };
  };
}

export function createUsageReader(sink: UsageSink): UsageReader {
  const skim = createSkimmer();
  let sessionId = '';
  let decode: Decoder | null = null;

  function take(line: JsonObject): void {
    const cwd = sink.wantsLocation ? asPath(line.cwd) : null;
    if (cwd) sink.located(cwd);
    if (decode) for (const request of decode(line).requests) sink.request(request);
    else if (line.type === 'assistant') for (const request of requestsInReply(line, sessionId)) sink.request(request);
    else if (line.type === 'ai-title') sink.titled('agent', asText(line.aiTitle));
    else if (line.type === 'custom-title') sink.titled('user', asText(line.customTitle));
  }

  return {
    begin(file) {
      sessionId = file.sessionId;
      // Any other file is small, and its lines make sense only together.
      decode = (file.role as Role) === 'transcript' ? null : createDecoder(file);
      return decode === null;
    },

    read(bytes, start, end) {
      const mayLocate = sink.wantsLocation && bytes.subarray(start, end).includes('"cwd"');
      const line = decode || mayLocate ? null : skim(bytes, start, end);
      if (line === IRRELEVANT) return true;
      if (line) {
        for (const request of requestsInReply(line, sessionId)) sink.request(request);
        return true;
      }
      const parsed = parseObject(bytes.toString('utf8', start, end));
      if (parsed) take(parsed);
      return parsed !== null;
    },
  };
}

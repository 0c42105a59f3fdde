import { FieldReader } from '../../io/fieldReader';
import { asText, parseObject, type JsonObject } from '../../model/json';
import { oneLine } from '../../model/text';
import type { SessionFile, UsageReader, UsageSink } from '../provider';
import { createDecoder } from './decode';
import type { Role } from './layout';
import { requestsInReply } from './requests';

const IRRELEVANT: JsonObject = {};

/** Gives a line's fields that bear on usage, as JSON.parse would, or null if it is not a JSON object. */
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
    if (outcome === 'unusual' || reader.gate.value !== 'assistant')
      return parseObject(bytes.toString('utf8', start, end));
    return {
      type: 'assistant',
      uuid: uuid.value,
      requestId: requestId.value,
      timestamp: timestamp.value,
      gitBranch: gitBranch.value,
      sessionId: sessionId.value,
      isSidechain: isSidechain.value,
      requestSessionId: requestSessionId.value,
      forkedFrom: { sessionId: forkedFrom.value },
      message: {
        id: id.value,
        model: model.value,
        usage: usage.value && {
          input_tokens: input.value,
          output_tokens: output.value,
          cache_read_input_tokens: read.value,
          cache_creation_input_tokens: written.value,
          speed: speed.value,
          inference_geo: region.value,
          iterations: iterations.value,
          server_tool_use: { web_search_requests: searches.value },
          cache_creation: { ephemeral_5m_input_tokens: short.value, ephemeral_1h_input_tokens: long.value },
        },
      },
    };
  };
}

export function createUsageReader(): UsageReader {
  const skim = createSkimmer();
  return {
    // A model call's lines make sense only together.
    resumes: ({ role }) => (role as Role) === 'transcript',

    open(file: SessionFile & { sessionId: string }, sink: UsageSink) {
      const decode = (file.role as Role) === 'transcript' ? null : createDecoder(file);
      let located = false;
      return (bytes, start, end) => {
        // The folder is that of the first line to name one, of whatever type.
        const line = located && !decode ? skim(bytes, start, end) : parseObject(bytes.toString('utf8', start, end));
        if (line === null || line === IRRELEVANT) return line !== null;
        const cwd = located ? null : asText(line.cwd);
        if (cwd) sink.located(cwd);
        located ||= cwd !== null;

        const requests =
          line.type === 'assistant' ? requestsInReply(line, file.sessionId) : (decode?.(line).requests ?? []);
        for (const request of requests) sink.request(request);
        if (line.type === 'ai-title') sink.titled('agent', oneLine(asText(line.aiTitle)));
        if (line.type === 'custom-title') sink.titled('user', oneLine(asText(line.customTitle)));
        return true;
      };
    },
  };
}

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const text = (words) => ({ type: 'text', text: words });
export const tool = (name, input) => ({ type: 'tool_use', id: `toolu_${randomUUID()}`, name, input });

const USAGE = {
  input_tokens: 6,
  cache_creation_input_tokens: 1200,
  cache_read_input_tokens: 22_000,
  output_tokens: 80,
};

/** The last "#tag" that a user typed, and how many replies have followed it. */
function positionIn(messages) {
  const tagOf = ({ role, content }) => {
    const words = typeof content === 'string' ? content : content.map((block) => block.text ?? '').join('\n');
    return role === 'user' ? [...words.matchAll(/(?:^|\s)#([a-z]+)\b/g)].at(-1)?.[1] : undefined;
  };
  const index = messages.findLastIndex(tagOf);
  return {
    tag: index < 0 ? null : tagOf(messages[index]),
    step: messages.slice(index + 1).filter(({ role }) => role === 'assistant').length,
  };
}

function* eventsOf(model, { blocks, usage = USAGE }) {
  const message = {
    id: `msg_${randomUUID()}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    stop_reason: null,
  };
  yield { type: 'message_start', message: { ...message, usage: { ...usage, output_tokens: 1 } } };
  for (const [index, block] of blocks.entries()) {
    const isText = block.type === 'text';
    yield { type: 'content_block_start', index, content_block: isText ? text('') : { ...block, input: {} } };
    const delta = isText
      ? { type: 'text_delta', text: block.text }
      : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) };
    yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  yield {
    type: 'message_delta',
    delta: { stop_reason: blocks.at(-1).type === 'text' ? 'end_turn' : 'tool_use' },
    usage,
  };
  yield { type: 'message_stop' };
}

/**
 * A stand-in for the Messages API on loopback. `script[tag][step]` gives a reply: `{ blocks, usage }` or
 * `{ status, message }`, after the promise `when` if it has one. `titles[tag]` names the session.
 * `onRequest` sees the body of each request for a reply, and `headers` go with every reply.
 */
export async function startMessagesApi(sandbox, script, titles, { onRequest, headers } = {}) {
  const server = createServer(async (request, response) => {
    const respond = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const fail = (status, message) =>
      respond(status, { type: 'error', error: { type: 'invalid_request_error', message } });
    const path = request.url.split('?')[0];
    if (!path.startsWith('/v1/messages')) return fail(404, 'Not found');
    const body = await json(request);
    if (path.endsWith('/count_tokens'))
      return respond(200, { input_tokens: Math.ceil(JSON.stringify(body).length / 4) });

    onRequest?.(body);
    const { tag, step } = positionIn(body.messages);
    const wantsTitle = JSON.stringify(body.output_config?.format ?? '').includes('"title"');
    const title = {
      blocks: [text(JSON.stringify({ title: titles[tag] ?? 'Untitled' }))],
      usage: { input_tokens: 300, output_tokens: 12 },
    };
    const reply = wantsTitle ? title : (script[tag]?.[step] ?? { blocks: [text('Done.')] });
    await reply.when;
    if (reply.status) return fail(reply.status, reply.message);
    response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': `req_${randomUUID()}`, ...headers });
    for (const event of eventsOf(body.model, reply))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** The headers that tell a subscriber's limits. Each window is `{ used, resetsAt }`: a fraction, and epoch seconds. */
export function limitHeaders(fiveHours, week) {
  const fields = {
    status: 'allowed',
    '5h-utilization': fiveHours.used,
    '5h-reset': fiveHours.resetsAt,
    '7d-utilization': week.used,
    '7d-reset': week.resetsAt,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
}

/** A promise that the test settles, to hold a reply back. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const says = (text) => ({
  type: 'message',
  id: `msg_${randomUUID()}`,
  role: 'assistant',
  phase: 'final_answer',
  content: [{ type: 'output_text', text }],
});
/** A call in code mode. */
export const uses = (tool, input) => ({
  type: 'custom_tool_call',
  call_id: `call_${randomUUID()}`,
  name: 'exec',
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});
export const asksToRun = (cmd) =>
  uses('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?' });

function limitHeaders() {
  const window = (name, used, minutes) => ({
    [`x-codex-${name}-used-percent`]: used,
    [`x-codex-${name}-window-minutes`]: minutes,
    [`x-codex-${name}-reset-at`]: Math.floor(Date.now() / 1000) + minutes * 10,
  });
  return { ...window('primary', 12, 300), ...window('secondary', 41, 10_080) };
}

/** The last "#tag" that a user typed. */
function tagIn(input) {
  const typed = input
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => content.map(({ text }) => text ?? ''));
  return [...typed.join('\n').matchAll(/(?:^|\s)#([a-z]+)\b/g)].at(-1)?.[1];
}

/**
 * A stand-in for the Responses API on loopback. `script[tag][step]` gives a reply, `{ items, inputTokens }`, and
 * `titles[tag]` names the thread. `requests` has the body of each request for a reply.
 */
export async function startResponsesApi(sandbox, script, titles = {}) {
  const [steps, requests] = [new Map(), []];
  const replyTo = (body) => {
    const tag = tagIn(body.input);
    if (body.text?.format?.schema?.properties?.title)
      return { items: [says(JSON.stringify({ title: titles[tag] ?? 'Untitled' }))] };
    const turn = JSON.parse(body.client_metadata['x-codex-turn-metadata']).turn_id;
    steps.set(turn, (steps.get(turn) ?? -1) + 1);
    requests.push(body);
    return script[tag]?.[steps.get(turn)] ?? { items: [says('Done.')] };
  };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || !request.url.endsWith('/responses')) return response.writeHead(404).end('{}');
    const { items, inputTokens = 20_000 } = replyTo(await json(request));
    const id = `resp_${randomUUID()}`;
    const send = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream', ...limitHeaders() });
    send('response.created', { response: { id } });
    for (const [output_index, item] of items.entries())
      for (const stage of ['added', 'done']) send(`response.output_item.${stage}`, { output_index, item });
    const usage = { input_tokens: inputTokens, output_tokens: 500, total_tokens: inputTokens + 500 };
    send('response.completed', { response: { id, usage } });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  sandbox.onDispose(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

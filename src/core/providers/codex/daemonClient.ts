import { once } from 'node:events';
import { connect } from 'node:net';
import { WebSocket } from 'ws';
import { SECOND } from '../../../format';
import { asObject, type JsonObject } from '../../model/json';
import { Rpc } from './rpc';

const LONGEST_WAIT = 2 * SECOND;

/** Each of these threads as the daemon at `socketPath` describes it. It only reads, and leaves at once. */
export async function readThreads(socketPath: string, ids: readonly string[]): Promise<Map<string, JsonObject>> {
  const socket = new WebSocket('ws://localhost', {
    createConnection: () => connect(socketPath),
    perMessageDeflate: false,
  });
  const rpc = new Rpc((message) => socket.send(message));
  socket.on('message', (data: Buffer) => rpc.receive(data.toString()));
  socket.on('error', (error) => rpc.fail(error)).on('close', () => rpc.fail(new Error('the daemon hung up')));
  const timer = setTimeout(() => socket.terminate(), LONGEST_WAIT);
  const threads = new Map<string, JsonObject>();
  try {
    await once(socket, 'open');
    await rpc.greet();
    const read = async (threadId: string) =>
      threads.set(threadId, asObject((await rpc.call('thread/read', { threadId })).thread));
    await Promise.allSettled(ids.map(read));
    return threads;
  } finally {
    clearTimeout(timer);
    socket.close();
    setTimeout(() => socket.terminate(), LONGEST_WAIT).unref();
  }
}

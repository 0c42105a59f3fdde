import { connect, type Socket } from 'node:net';
import { SECOND } from '../../format';
import { codeOf, isMissing } from '../../core/io/errors';
import type { RelayFolder } from './folder';
import { faultOfText, receive, replySchema, send, VERSION } from './protocol';
import type { Key, Outcome, RelayStatus, Reply, Request } from './protocol';

const LONGEST_GREETING = 5 * SECOND;
const GONE = 'The session’s terminal has closed.';

export interface RelayListener {
  onStatus?(status: RelayStatus): void;
  /** The relay has gone. Not called after `dispose`. */
  onClose?(): void;
}

/** The extension's end of a relay's socket. */
export class RelayClient {
  private readonly open = new Map<number, { resolve(outcome: Outcome): void; reject(error: Error): void }>();
  private nextId = 0;

  /** Null if the process with this pid is not a relay, or is not listening yet. */
  static connect(folder: RelayFolder, pid: number, listener: RelayListener = {}): Promise<RelayClient | null> {
    return new Promise((resolve, reject) => {
      const address = folder.addressOf(pid);
      if (address === null) return resolve(null);
      const socket = connect(address);
      let client: RelayClient | undefined;
      const fail = (why: string) => socket.destroy(new Error(why));
      socket.setTimeout(LONGEST_GREETING, () => fail('The session’s relay does not answer.'));
      socket.on('error', (error) => {
        if (!isMissing(error) && !['ECONNREFUSED', 'ECONNRESET'].includes(codeOf(error) ?? '')) reject(error);
      });
      socket.on('close', () => (client ? client.closed() : resolve(null)));
      const onReply = (reply: Reply) => {
        if (client) return client.take(reply);
        if (reply.type !== 'status') return;
        socket.setTimeout(0);
        resolve((client = new RelayClient(socket, reply.status, listener)));
      };
      receive(socket, replySchema, onReply, fail);
    });
  }

  private constructor(
    private readonly socket: Socket,
    public status: RelayStatus,
    private listener: RelayListener,
  ) {}

  /** Types one line and its Enter, if the prompt is empty and the agent looks idle. */
  type(text: string): Promise<Outcome> {
    const fault = faultOfText(text);
    if (fault) return Promise.reject(new Error(fault));
    return this.ask({ version: VERSION, id: this.nextId++, type: 'type', text });
  }

  press(key: Key): Promise<Outcome> {
    return this.ask({ version: VERSION, id: this.nextId++, type: 'press', key });
  }

  /** Leaves the relay and its agent running. */
  dispose(): void {
    this.listener = {};
    this.socket.destroy();
  }

  private ask(request: Request): Promise<Outcome> {
    if (this.socket.destroyed) return Promise.reject(new Error(GONE));
    send(this.socket, request);
    return new Promise((resolve, reject) => this.open.set(request.id, { resolve, reject }));
  }

  private take(reply: Reply): void {
    if (reply.type === 'status') {
      this.status = reply.status;
      return this.listener.onStatus?.(reply.status);
    }
    for (const [id, request] of this.open) {
      if (reply.id !== null && reply.id !== id) continue;
      this.open.delete(id);
      if (reply.type === 'outcome') request.resolve(reply.outcome);
      else request.reject(new Error(reply.message));
    }
  }

  private closed(): void {
    for (const request of this.open.values()) request.reject(new Error(GONE));
    this.open.clear();
    this.listener.onClose?.();
  }
}

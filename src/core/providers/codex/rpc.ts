import { asObject, asText, parseObject, type JsonObject } from '../../model/json';

/** Requests to a Codex app-server, over any channel that carries one JSON message at a time. */
export class Rpc {
  private readonly waiting = new Map<unknown, { resolve(result: JsonObject): void; reject(error: Error): void }>();
  private lastId = 0;
  private failure: Error | null = null;

  constructor(private readonly send: (message: string) => void) {}

  async greet(): Promise<void> {
    await this.call('initialize', { clientInfo: { name: 'lookout', title: 'Lookout', version: '1' } });
    this.send(JSON.stringify({ method: 'initialized' }));
  }

  /** Rejects with Codex's own reason. */
  call(method: string, params: JsonObject): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.waiting.set(++this.lastId, { resolve, reject });
      this.send(JSON.stringify({ id: this.lastId, method, params }));
    });
  }

  /** The server's own requests and notices are for other clients, and go unanswered. */
  receive(text: string): void {
    const { id, method, result, error } = parseObject(text) ?? {};
    const caller = method === undefined ? this.waiting.get(id) : undefined;
    if (caller) this.waiting.delete(id);
    if (error) caller?.reject(new Error(`Codex refused: ${asText(asObject(error).message) ?? 'it gave no reason'}`));
    else caller?.resolve(asObject(result));
  }

  fail(error: Error): void {
    this.failure ??= error;
    for (const caller of this.waiting.values()) caller.reject(this.failure);
    this.waiting.clear();
  }
}

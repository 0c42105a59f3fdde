import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import type { RelayFolder } from './folder';
import type { Keyboard } from './keyboard';
import { receive, requestSchema, send, VERSION, type RelayStatus, type Request } from './protocol';

/** macOS has the lowest limit, and a longer path is cut short without an error. */
const LONGEST_SOCKET_PATH = 103;
const MOST_CLIENTS = 16;
const MOST_OPEN_REQUESTS = 16;
const LARGEST_UNREAD = 2 ** 20;

/** The relay's socket. */
export class RelayServer {
  private readonly clients = new Set<Socket>();
  private readonly server = createServer();
  private status: RelayStatus | null = null;
  private openRequests = 0;
  /** What to remove at the end. */
  private leftover: string | null = null;

  constructor(private readonly folder: RelayFolder) {
    this.server.maxConnections = MOST_CLIENTS;
  }

  async listen(): Promise<void> {
    const address = this.chooseAddress();
    await once(this.server.listen(address), 'listening');
    if (this.leftover) chmodSync(address, 0o600);
    this.folder.announce(process.pid, address);
  }

  /** Call it in the same turn in which `listen` resolves. */
  serve(keyboard: Keyboard): void {
    this.server.on('connection', (client) => {
      this.clients.add(client);
      client.on('error', () => client.destroy()).on('close', () => this.clients.delete(client));
      receive(
        client,
        requestSchema,
        (request) => void this.answer(client, request, keyboard),
        (message) => {
          send(client, { version: VERSION, type: 'error', id: null, message });
          client.destroySoon();
        },
      );
      this.tell(client);
    });
  }

  publish(status: RelayStatus): void {
    if (JSON.stringify(status) === JSON.stringify(this.status)) return;
    this.status = status;
    for (const client of this.clients) this.tell(client);
  }

  remove(): void {
    this.folder.withdraw(process.pid);
    if (this.leftover) rmSync(this.leftover, { recursive: true, force: true });
  }

  private tell(client: Socket): void {
    if (client.writableLength > LARGEST_UNREAD) client.destroy();
    else if (this.status) send(client, { version: VERSION, type: 'status', status: this.status });
  }

  private async answer(client: Socket, request: Request, keyboard: Keyboard): Promise<void> {
    const { id } = request;
    const fault = request.type === 'type' ? keyboard.faultOf(request.text) : null;
    const message = this.openRequests >= MOST_OPEN_REQUESTS ? 'Too many requests are waiting.' : fault;
    if (client.writableLength > LARGEST_UNREAD) return void client.destroy();
    if (message) return send(client, { version: VERSION, type: 'error', id, message });
    this.openRequests++;
    const outcome = await (request.type === 'type' ? keyboard.type(request.text) : keyboard.press(request.key));
    this.openRequests--;
    send(client, { version: VERSION, type: 'outcome', id, outcome });
  }

  private chooseAddress(): string {
    // Pipes share one namespace, so the name must be one that no other user can take first.
    if (process.platform === 'win32') return `\\\\.\\pipe\\lookout-${randomUUID()}`;
    this.folder.secure();
    const beside = join(this.folder.path, `${process.pid}.sock`);
    const fits = Buffer.byteLength(beside) <= LONGEST_SOCKET_PATH;
    const address = fits ? beside : join(mkdtempSync('/tmp/lookout-relay-'), 'sock');
    this.leftover = fits ? address : dirname(address);
    rmSync(address, { force: true });
    return address;
  }
}

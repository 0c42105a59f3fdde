import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { AlertWatch } from '../core/alertWatch';
import type { Engine } from '../core/engine';
import { Enquiries } from '../core/enquiries';
import { causeOf } from '../core/io/errors';
import { markdownPieces } from '../core/markdownExport';
import { parseObject } from '../core/model/json';
import { keyOf } from '../core/model/session';
import type { Snapshot } from '../core/model/snapshot';
import { pageHtml } from '../core/page';
import { BoardFeed } from '../core/view/board';
import { readQuestion } from '../core/view/questions';
import { markRead, readMarksFrom, type ReadMarks } from '../core/view/readMarks';
import type { Answer, HostMessage } from '../protocol';
import type { ThreadAddress } from '../protocol/reader';

const LOOPBACK = '127.0.0.1';
/** A page that a hostile site has pointed at this address still sends that site's name. The port may be a tunnel's. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;
/** A question about a conversation names each turn on the page. */
const LONGEST_QUESTION = 2 ** 18;
const PAGES = new Map([
  ['/', 'sidebar'],
  ['/dashboard', 'dashboard'],
  ['/reader', 'reader'],
]);

/** Lookout's views as web pages: on loopback, behind a token, and with no way to act on a session. */
export class WebServer {
  private readonly token = randomBytes(24).toString('base64url');
  private readonly pages = new Map<ServerResponse, BoardFeed>();
  private snapshot: Snapshot | null = null;
  private enquiries: Enquiries | null = null;
  private marks: ReadMarks;

  constructor(
    private readonly assets: string,
    private readonly demo: boolean,
  ) {
    this.marks = readMarksFrom(null, demo ? 0 : Date.now());
  }

  /** Returns the page's address. */
  async listen(port: number): Promise<string> {
    const server = createServer({ maxHeaderSize: LONGEST_QUESTION }, (request, response) => {
      this.respond(request, response).catch((error: unknown) => refuse(response, 500, causeOf(error)));
    });
    await once(server.listen(port, LOOPBACK), 'listening').catch((error: unknown) => {
      throw new Error(`cannot listen on port ${port}: ${causeOf(error)}`);
    });
    return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${this.token}`;
  }

  follow(engine: Engine): void {
    this.enquiries = new Enquiries(engine);
    const alertWatch = new AlertWatch((alerts) => {
      for (const page of this.pages.keys()) if (!page.writableNeedDrain) sendEvent(page, { type: 'alerts', alerts });
    });
    engine.watch((snapshot) => {
      alertWatch.update(snapshot.sessions);
      this.snapshot = snapshot;
      for (const page of this.pages.keys()) this.update(page);
    });
  }

  private update(page: ServerResponse): void {
    // A page that has stopped reading gets one message with all that it missed when it drains.
    if (!this.snapshot || page.writableNeedDrain) return;
    const viewpoint = {
      marks: this.marks,
      demo: this.demo,
      active: null,
      inWorkspace: () => false,
      isHere: () => false,
    };
    const message = this.pages.get(page)?.next(this.snapshot, viewpoint, Date.now());
    if (message) sendEvent(page, message);
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(
      new Map([
        ['cache-control', 'no-store'],
        ['referrer-policy', 'no-referrer'],
        ['x-content-type-options', 'nosniff'],
        ['x-frame-options', 'DENY'],
      ]),
    );
    if (!OWN_HOST.test(request.headers.host ?? ''))
      return refuse(response, 403, 'This page is served to this machine only.');
    const { pathname, searchParams } = new URL(`http://${LOOPBACK}${request.url ?? '/'}`);
    if (!this.isToken(searchParams.get('token') ?? '')) {
      return refuse(response, 403, 'Open the whole address that "lookout serve" printed, with its token.');
    }
    if (request.method === 'POST' && pathname === '/read') return this.markRead(searchParams.get('id'), response);
    if (request.method !== 'GET') return refuse(response, 405, 'This page is read-only.');
    if (pathname === '/events') return this.subscribe(response);
    if (pathname === '/answers') return this.answer(searchParams.get('question') ?? '', response);
    if (pathname === '/floating.css') return void response.end(await readFile(join(this.assets, 'floating.css')));

    const page = PAGES.get(pathname);
    if (!page) return refuse(response, 404, 'There is no such page.');
    const html = pageHtml(this.assets, `${page}.js`, ['browser.css', `${page}.css`]);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
  }

  private isToken(given: string): boolean {
    const [a, b] = [Buffer.from(given), Buffer.from(this.token)];
    return a.length === b.length && timingSafeEqual(a, b);
  }

  private subscribe(response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    this.pages.set(response, new BoardFeed());
    response.on('drain', () => this.update(response)).on('close', () => this.pages.delete(response));
    this.update(response);
  }

  /** Answers stream for as long as the page keeps the request open. An export is a download. */
  private async answer(sent: string, response: ServerResponse): Promise<void> {
    const question = readQuestion(parseObject(sent));
    if (!question || !this.enquiries) return refuse(response, 400, 'That is no question that Lookout answers.');
    if (question.type === 'markdown') return downloadMarkdown(this.enquiries, question, response);
    if (question.type !== 'export') response.writeHead(200, { 'content-type': 'text/event-stream' });
    let unsent: Answer | null = null;
    const send = () => {
      if (!unsent || response.writableNeedDrain) return;
      sendEvent(response, unsent);
      unsent = null;
    };
    const withdraw = this.enquiries.ask(question, (answer) => {
      if (answer.type === 'export') {
        asDownload(response, answer.name).end(answer.text);
      } else if (question.type !== 'export') {
        unsent = answer;
        send();
      }
    });
    response.on('drain', send).on('close', withdraw);
  }

  private markRead(id: string | null, response: ServerResponse): void {
    const session = this.snapshot?.sessions.find((candidate) => keyOf(candidate) === id);
    if (session) this.marks = markRead(this.marks, session, Date.now());
    for (const page of this.pages.keys()) this.update(page);
    response.writeHead(204).end();
  }
}

async function downloadMarkdown(enquiries: Enquiries, thread: ThreadAddress, response: ServerResponse): Promise<void> {
  async function* texts() {
    for await (const { name, text } of markdownPieces((...question) => enquiries.ask(...question), thread)) {
      if (!response.headersSent) asDownload(response, name);
      yield text;
      // Live pages get a turn between pieces.
      await setImmediate();
    }
  }
  // A failure breaks the download off, which is how a browser learns of it.
  await pipeline(texts, response).catch(() => undefined);
}

function asDownload(response: ServerResponse, name: string): ServerResponse {
  return response.writeHead(200, {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${name.replace(/[^\w.-]/g, '_')}"; filename*=UTF-8''${encodeURIComponent(name)}`,
  });
}

function sendEvent(response: ServerResponse, event: HostMessage | Answer): void {
  response.write(`data: ${JSON.stringify(event)}\n\n`);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}

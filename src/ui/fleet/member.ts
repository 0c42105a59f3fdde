import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { nameOf, withPlacePassedOn, withSessionReplaced } from '../../core/fleet/arrangement';
import { hasConversation, SHELL, type Berth } from '../../core/fleet/berth';
import type { Posting } from '../../core/fleet/overlay';
import { withSight, type Sight } from '../../core/fleet/sight';
import { causeOf } from '../../core/io/errors';
import type { Processes } from '../../core/io/processes';
import { Outbox } from '../../core/launch/outbox';
import { describeExit, renameLine } from '../../core/launch/plan';
import { keyOf, type Session } from '../../core/model/session';
import { oneLine } from '../../core/model/text';
import { sessionUnder } from '../../core/view/focus';
import { SECOND } from '../../format';
import { RelayClient } from '../../hooks/relay/client';
import type { RelayExit, RelayStatus } from '../../hooks/relay/protocol';
import { awaitRelay } from '../../hooks/relay/start';
import type { Agents, Launchable } from '../agents';
import type { CardMemory } from '../cardMemory';
import { asToastText } from '../plainText';
import type { FirstMessage, Starter } from './starter';

/** An agent that has drawn something but not announced itself by then is asking about something, such as trust. */
const DIALOG_AFTER = 2 * SECOND;
/** The same with no relay to say that it has drawn. */
const UNSEEN_DIALOG_AFTER = 10 * SECOND;
/** A busy machine can keep a relay from answering. */
const CONNECT_ATTEMPTS = 3;
const LEAVES_WITHIN = 30 * SECOND;
const KILLED = 'Its terminal was killed. Enter starts it again.';

export interface MemberHost {
  starter: Starter;
  agents: Agents;
  memory: CardMemory;
  /** Shared, so that all are looked up in one list after a reload. */
  processes: Processes;
  onChange(): void;
  /** There is nothing left to show or to resume. */
  onGone(member: Member): void;
}

/** One berth in this window: its terminal, the relay in it, and the text that waits for it. */
export class Member {
  terminal: vscode.Terminal | null = null;
  relay: RelayClient | null = null;
  /** The engine's open session in its terminal. */
  session: Session | null = null;
  private box: Outbox | null = null;
  private life: 'unknown' | 'alive' | 'ended' = 'unknown';
  private failure: string | null = null;
  private since = Date.now();
  private hasAnnounced = false;
  private takesFocus = false;
  private restarts = false;
  /** Its relay went with no word of why: it was killed, or its terminal was closed. */
  private vanished = false;
  /** Its terminal closed because the process in it ended, and not because anyone closed it. */
  private closedItself = false;
  private agentPid: number | null = null;
  private toldName: string | null = null;
  private asksSince: number | null = null;
  private timers: NodeJS.Timeout[] = [];

  /** `first` is kept until the session has started, so that trying again loses nothing. */
  constructor(
    public berth: Berth,
    private readonly host: MemberHost,
    private first: FirstMessage = {},
  ) {}

  get key(): string {
    return keyOf({ agent: this.berth.agent, id: this.berth.sessionId });
  }

  get isShell(): boolean {
    return this.berth.agent === SHELL;
  }

  /** Null for a shell, and for a guest until its extension has started. */
  get provider(): Launchable | null {
    return this.host.agents.launchable.find(({ id }) => id === this.berth.agent) ?? null;
  }

  /** Null unless Lookout can tell when typing is safe. */
  get outbox(): Outbox | null {
    return this.provider?.launcher.prompt ? this.box : null;
  }

  get hasEnded(): boolean {
    return this.life === 'ended';
  }

  get isPinned(): boolean {
    return this.host.memory.arrangement.pinned.includes(this.key);
  }

  /** Null until it is known what became of it while the window was away. */
  get standing(): Pick<Posting, 'phase' | 'since' | 'failure' | 'sight'> | null {
    const { life, relay, since, failure, sight } = this;
    if (life === 'unknown') return null;
    if (life === 'ended') {
      // The relay's socket and its terminal close in either order.
      const cause = failure ?? (this.vanished && this.closedItself ? KILLED : null);
      return { phase: cause ? 'failed' : 'dormant', since, failure: cause, sight };
    }
    const age = Date.now() - since;
    const asks = relay
      ? relay.status.drawn && relay.status.prompt === 'hidden' && age >= DIALOG_AFTER
      : age >= UNSEEN_DIALOG_AFTER;
    return {
      phase:
        this.isShell || (this.isUntraceable && !this.session)
          ? 'shell'
          : this.session
            ? 'running'
            : asks && this.provider?.launcher.prompt
              ? 'dialog'
              : 'starting',
      since,
      failure,
      sight,
    };
  }

  /** Windows does not say who holds a lock, so an agent that is known by its title can be known in no other way. */
  private get isUntraceable(): boolean {
    return process.platform === 'win32' && !this.berth.launchId && this.provider?.launcher.readTitle !== undefined;
  }

  private get title() {
    const title = this.relay?.status.title;
    return (title && this.provider?.launcher.readTitle?.(title)) || null;
  }

  private get sight(): Sight | null {
    return this.title && { asksSince: this.asksSince, showsInputBox: this.relay?.status.prompt !== 'hidden' };
  }

  /** Resumes its conversation if it has one. A failure becomes its card. */
  start(takesFocus: boolean): void {
    const { host, key } = this;
    // An agent refuses an id that it has used, even if only to note a name or a clear.
    if (this.berth.pid !== null && !this.berth.prompted) {
      this.berth = { ...this.berth, sessionId: randomUUID() };
      host.memory.arrange((arrangement) => withSessionReplaced(arrangement, key, this.key));
    }
    [this.life, this.failure, this.since, this.closedItself] = ['alive', null, Date.now(), false];
    [this.takesFocus, this.hasAnnounced, this.toldName] = [takesFocus, false, null];
    try {
      if (!this.provider && !this.isShell)
        throw new Error(`The extension that provides ${this.berth.agent} is not running.`);
      const { terminal, launchId } = host.starter.open(this.provider, this.berth, this.first, takesFocus);
      this.berth = { ...this.berth, pid: null, launchId };
      void this.attach((this.terminal = terminal));
    } catch (error) {
      [this.life, this.failure] = ['ended', oneLine(causeOf(error), 600)];
    }
    this.timers = [DIALOG_AFTER, UNSEEN_DIALOG_AFTER].map((delay) => setTimeout(() => host.onChange(), delay + 10));
    host.onChange();
  }

  /** After a reload its process is still there. After a restart it is not, though another may have its pid. */
  async reconnect(): Promise<void> {
    const { pid, pidAt, id } = this.berth;
    if (pid === null) return this.end();
    const relay = await RelayClient.connect(this.host.starter.relays, pid, this.listener()).catch(() => null);
    if (relay?.status.record === id) return this.connected(relay);
    relay?.dispose();
    if (!this.host.processes.ancestorsIfRunning(pid, null, pidAt)) return this.end();
    this.life = 'alive';
    this.host.onChange();
    await this.connect(pid);
  }

  /** `open` are the engine's open sessions, and `terminal` is the one in this window that has its pid. */
  observe(open: readonly Session[], terminal: vscode.Terminal | undefined): void {
    const { pid } = this.berth;
    if (this.life !== 'alive' || pid === null) return;
    const { title } = this;
    this.asksSince = title?.asks ? (this.asksSince ?? Date.now()) : null;
    const isNamed = ({ agent, id }: Session) =>
      title && agent === this.berth.agent && id.startsWith(title.sessionPrefix);
    const isReported = (session: Session) =>
      (session.reportedBy || this.isUntraceable) && !session.process && keyOf(session) === this.key;
    const found = open.find(isNamed) ?? sessionUnder(pid, open) ?? open.find(isReported) ?? null;
    const session = (this.session = found && withSight(found, this.sight));
    this.terminal ??= terminal ?? null;
    // With neither a terminal nor a relay, nothing would tell of its end.
    if (!this.terminal && !this.relay && !this.host.processes.stillRuns(pid, null)) queueMicrotask(() => this.end());
    if (this.relay) this.outbox?.observe(session?.unflaggedState ?? null, this.relay.status.prompt);
    this.agentPid = session?.process?.pid ?? this.agentPid;
    if (!session || session.loading || !this.provider) return;
    // A conversation is not undone by a resume, which may clear its only sign, a failure.
    const hasBegun = hasConversation(session) || (this.berth.prompted && this.berth.sessionId === session.id);
    const prompted = hasBegun && this.provider.launcher.resumes === true;
    // An agent that cannot be told an id has only now said which is its own, and the card's name is meant for that.
    const [from, passOn] = [
      this.key,
      this.hasAnnounced || this.berth.prompted ? withPlacePassedOn : withSessionReplaced,
    ];
    this.berth = { ...this.berth, sessionId: session.id, title: session.title, prompted };
    [this.hasAnnounced, this.first] = [true, {}];
    if (from !== this.key) this.host.memory.arrange((arrangement) => passOn(arrangement, from, this.key));
    if (this.outbox) this.shareTitle(session, this.outbox, this.provider);
  }

  /** An agent whose terminal was killed takes a moment to leave, and has another parent meanwhile. */
  isLeaving({ process }: Session): boolean {
    return process?.pid === this.agentPid && Date.now() - this.since < LEAVES_WITHIN;
  }

  restart(takesFocus: boolean): void {
    if (this.hasEnded) return this.start(takesFocus);
    [this.restarts, this.takesFocus] = [true, takesFocus];
    this.terminal?.dispose();
  }

  close(): void {
    this.terminal?.dispose();
    this.host.onGone(this);
  }

  terminalClosed({ exitStatus }: vscode.Terminal): void {
    this.terminal = null;
    if (exitStatus?.reason === vscode.TerminalExitReason.Shutdown) return;
    this.closedItself = exitStatus?.reason === vscode.TerminalExitReason.Process;
    if (exitStatus?.reason === vscode.TerminalExitReason.User && !this.isPinned) this.host.onGone(this);
    else if (this.hasEnded) this.host.onChange();
    // A relay outlasts its agent, so its end is the sign that the session can be started again.
    else if (!this.relay) this.end(exitStatus?.code);
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
    this.relay?.dispose();
    this.box?.dispose();
    this.relay = this.box = null;
  }

  /** The card's name, or else once in each conversation the title that the agent chose. */
  private shareTitle(session: Session, outbox: Outbox, { launcher }: Launchable): void {
    const name = nameOf(this.host.memory.arrangement, session);
    const isChosen = session.titleSource === 'update_state' && this.berth.titledSession !== session.id;
    const title = name === null ? isChosen && session.title : name !== this.toldName && name !== session.title && name;
    if (name === null && title) this.berth = { ...this.berth, titledSession: session.id };
    this.toldName = name;
    const line = title && renameLine(launcher, title);
    if (line) outbox.send(line, 'title');
  }

  private async attach(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (!pid || terminal !== this.terminal) return;
    this.berth = { ...this.berth, pid, pidAt: Date.now() };
    this.host.onChange();
    await this.connect(pid);
  }

  private async connect(pid: number): Promise<void> {
    const isWanted = () => this.life === 'alive' && this.berth.pid === pid && this.berth.launchId !== null;
    for (let attempt = 1; attempt <= CONNECT_ATTEMPTS && isWanted(); attempt++) {
      try {
        const relay = await awaitRelay(this.host.starter.relays, pid, this.listener());
        return relay && isWanted() ? this.connected(relay) : relay?.dispose();
      } catch (error) {
        if (attempt === CONNECT_ATTEMPTS) this.warn(causeOf(error));
      }
    }
  }

  private listener() {
    let last = '';
    // A title may hold a spinner, whose every turn is a new status.
    const onStatus = ({ title, prompt, drawn }: RelayStatus) => {
      const news = JSON.stringify([title && this.provider?.launcher.readTitle?.(title), prompt, drawn]);
      if (news !== last) this.host.onChange();
      last = news;
    };
    return { onStatus, onClose: () => this.end() };
  }

  private connected(relay: RelayClient): void {
    this.life = 'alive';
    this.relay = relay;
    this.box = new Outbox(relay, {
      // It may be called in the middle of an update.
      onChange: () => queueMicrotask(() => this.host.onChange()),
      onDropped: (text, why) => this.warnUnsent(text, why),
    });
    this.host.onChange();
  }

  private end(code?: number): void {
    if (this.hasEnded) return;
    const { host, restarts } = this;
    const { launchId, prompted } = this.berth;
    for (const { text } of this.outbox?.held ?? []) this.warnUnsent(text, 'The session ended first.');
    this.dispose();
    // With no relay, the editor's exit code is all there is. With neither, it was ended from outside.
    const direct =
      code === undefined || launchId !== null ? null : { failed: null, code, lines: [], early: !this.hasAnnounced };
    const exit: RelayExit | null = launchId === null ? direct : host.starter.relays.takeExit(launchId);
    [this.life, this.since, this.session, this.restarts] = ['ended', Date.now(), null, false];
    this.vanished = launchId !== null && exit === null;
    if (exit?.failed === 'relay') host.starter.doWithoutRelays(exit.lines.join(' '));
    if (restarts || exit?.failed === 'relay') return this.start(this.takesFocus);
    // Once it has been at its prompt, the end of its screen is only that prompt.
    const told = exit && this.hasAnnounced ? { ...exit, early: false, lines: [] } : exit;
    this.failure = told && this.provider && describeExit(told);
    if (!this.failure && (exit !== null || !prompted)) host.onGone(this);
    else host.onChange();
  }

  private warnUnsent(text: string, why: string): void {
    this.warn(`“${oneLine(text, 60) ?? ''}” was not sent. ${why}`);
  }

  private warn(text: string): void {
    void vscode.window.showWarningMessage(asToastText(`${this.berth.title ?? 'New session'}: ${text}`));
  }
}

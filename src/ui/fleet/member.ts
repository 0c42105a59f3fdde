import * as vscode from 'vscode';
import type { Berth } from '../../core/fleet/berth';
import type { Posting } from '../../core/fleet/overlay';
import { causeOf } from '../../core/io/errors';
import { Outbox } from '../../core/launch/outbox';
import { describeExit, renameLine } from '../../core/launch/plan';
import { keyOf, type Session } from '../../core/model/session';
import { oneLine } from '../../core/model/text';
import { SECOND } from '../../format';
import { RelayClient } from '../../hooks/relay/client';
import type { RelayLaunch } from '../../hooks/relay/protocol';
import { awaitRelay, withoutRelay, type TerminalCommand } from '../../hooks/relay/start';
import { asToastText } from '../plainText';
import { terminalNameOf, type FirstMessage, type Launchable, type Starter } from './starter';

/** An agent that has drawn something but not announced itself by then is asking about something, such as trust. */
const DIALOG_AFTER = 2 * SECOND;
/** The same with no relay to say that it has drawn. */
const UNSEEN_DIALOG_AFTER = 10 * SECOND;

export interface MemberHost {
  starter: Starter;
  onChange(): void;
  /** There is nothing left to show or to resume. */
  onGone(member: Member): void;
}

/** One berth in this window: its terminal, the relay in it, and the text that waits for it. With no provider, a shell. */
export class Member {
  terminal: vscode.Terminal | null = null;
  relay: RelayClient | null = null;
  outbox: Outbox | null = null;
  /** The engine's open session in its terminal. */
  session: Session | null = null;
  private life: 'unknown' | 'alive' | 'ended' = 'unknown';
  private failure: string | null = null;
  private since = Date.now();
  private launch: RelayLaunch | null = null;
  private restarts: { takesFocus: boolean } | null = null;
  private timers: NodeJS.Timeout[] = [];

  constructor(
    public berth: Berth,
    readonly provider: Launchable | null,
    private readonly host: MemberHost,
  ) {}

  get key(): string {
    return keyOf({ agent: this.berth.agent, id: this.berth.sessionId });
  }

  get hasEnded(): boolean {
    return this.life === 'ended';
  }

  /** Null until it is known what became of it while the window was away. */
  get standing(): Pick<Posting, 'phase' | 'since' | 'failure'> | null {
    const { life, relay, since, failure } = this;
    if (life === 'unknown') return null;
    if (life === 'ended') return { phase: failure ? 'failed' : 'dormant', since, failure };
    const age = Date.now() - since;
    const asks = relay
      ? relay.status.drawn && relay.status.prompt === 'hidden' && age >= DIALOG_AFTER
      : age >= UNSEEN_DIALOG_AFTER;
    return {
      phase: !this.provider ? 'shell' : this.session ? 'running' : asks ? 'dialog' : 'starting',
      since,
      failure,
    };
  }

  /** Resumes its conversation if it has one. A failure becomes its card. */
  start(takesFocus: boolean, first: FirstMessage = {}): void {
    const { starter } = this.host;
    this.run(takesFocus, () => {
      if (!this.provider) return { cwd: this.berth.cwd };
      this.launch = starter.plan(this.provider, this.berth, first);
      const { launchId, command } = starter.throughRelay(this.launch);
      this.berth = { ...this.berth, launchId };
      return command;
    });
  }

  /** After a reload, its relay is still there. After a restart it is not. */
  async reconnect(isRunning: (pid: number) => boolean): Promise<void> {
    const { pid, launchId } = this.berth;
    if (pid !== null && launchId === null && isRunning(pid)) return;
    const relay =
      pid === null
        ? null
        : await RelayClient.connect(this.host.starter.relays, pid, this.listener()).catch((error: unknown) =>
            this.warn(causeOf(error)),
          );
    if (relay?.status.record === this.berth.id) return this.connected(relay);
    relay?.dispose();
    this.end();
  }

  /** Its terminal has turned up in this window. */
  adopt(terminal: vscode.Terminal): void {
    // After a restart, the pid may be another terminal's. A relay has to vouch for it first.
    if (this.life === 'unknown' && this.berth.launchId === null) this.life = 'alive';
    if (this.life === 'alive') this.terminal ??= terminal;
  }

  observe(session: Session | null): void {
    this.session = session;
    if (this.relay) this.outbox?.observe(session?.unflaggedState ?? null, this.relay.status.prompt);
    if (!session || session.loading || !this.provider) return;
    const { id, title, titleSource, usage, state } = session;
    const prompted = usage.requests > 0 || titleSource === 'prompt' || state === 'error';
    this.berth = { ...this.berth, sessionId: id, title, prompted };
    if (titleSource === 'update_state' && title && this.berth.titledSession !== id && this.outbox) {
      this.berth = { ...this.berth, titledSession: id };
      this.tellTitle(title);
    }
  }

  tellTitle(title: string): void {
    const line = this.provider && renameLine(this.provider.launcher, title);
    if (line) this.outbox?.send(line, 'title');
  }

  restart(takesFocus: boolean): void {
    if (this.hasEnded) return this.start(takesFocus);
    this.restarts = { takesFocus };
    this.terminal?.dispose();
  }

  close(): void {
    this.terminal?.dispose();
    this.host.onGone(this);
  }

  terminalClosed({ exitStatus }: vscode.Terminal): void {
    this.terminal = null;
    if (exitStatus?.reason === vscode.TerminalExitReason.Shutdown) return;
    if (exitStatus?.reason === vscode.TerminalExitReason.User) this.host.onGone(this);
    // A relay outlasts its agent, so its end is the sign that the session can be started again.
    else if (!this.relay) this.end(exitStatus?.code);
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
    this.relay?.dispose();
    this.outbox?.dispose();
    this.relay = this.outbox = null;
  }

  private run(takesFocus: boolean, prepare: () => Partial<TerminalCommand>): void {
    const { provider, host } = this;
    [this.life, this.failure, this.since] = ['alive', null, Date.now()];
    this.berth = { ...this.berth, pid: null, launchId: null };
    try {
      const look = provider && {
        name: terminalNameOf(this.berth.title ?? provider.name),
        iconPath: new vscode.ThemeIcon('sparkle'),
      };
      void this.attach((this.terminal = host.starter.open({ ...look, ...prepare() }, takesFocus)));
    } catch (error) {
      [this.life, this.failure] = ['ended', oneLine(causeOf(error), 600)];
    }
    this.timers = [DIALOG_AFTER, UNSEEN_DIALOG_AFTER].map((delay) => setTimeout(() => host.onChange(), delay + 10));
    host.onChange();
  }

  private async attach(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (!pid || terminal !== this.terminal) return;
    this.berth = { ...this.berth, pid };
    this.host.onChange();
    if (this.berth.launchId === null) return;
    const relay = await awaitRelay(this.host.starter.relays, pid, this.listener()).catch((error: unknown) =>
      this.warn(causeOf(error)),
    );
    if (relay && terminal === this.terminal) this.connected(relay);
    else relay?.dispose();
  }

  private listener() {
    return { onStatus: () => this.host.onChange(), onClose: () => this.end() };
  }

  private connected(relay: RelayClient): void {
    this.life = 'alive';
    this.relay = relay;
    this.outbox = new Outbox(relay, {
      // It may be called in the middle of an update.
      onChange: () => queueMicrotask(() => this.host.onChange()),
      onDropped: (text, why) => this.warn(`“${oneLine(text, 60) ?? ''}” was not sent. ${why}`),
    });
    this.host.onChange();
  }

  private end(code?: number): void {
    if (this.hasEnded) return;
    const { launchId, prompted } = this.berth;
    const { launch, restarts } = this;
    const wasSeen = this.life === 'alive';
    for (const { text } of this.outbox?.held ?? [])
      this.warn(`“${oneLine(text, 60) ?? ''}” was not sent. The session ended first.`);
    this.dispose();
    const exit = launchId === null ? null : this.host.starter.relays.takeExit(launchId);
    [this.life, this.since, this.session, this.restarts] = ['ended', Date.now(), null, null];
    if (restarts) return this.start(restarts.takesFocus);
    if (exit?.failed === 'relay' && launch) return this.run(true, () => withoutRelay(launch));
    const plainFailure = code && this.provider ? `It exited with code ${code}.` : null;
    this.failure = exit ? describeExit(exit) : plainFailure;
    const endedWell = exit !== null || (wasSeen && launchId === null);
    if (!this.failure && (endedWell || !prompted)) this.host.onGone(this);
    else this.host.onChange();
  }

  private warn(text: string): null {
    void vscode.window.showWarningMessage(asToastText(`${this.berth.title ?? 'New session'}: ${text}`));
    return null;
  }
}

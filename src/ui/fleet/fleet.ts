import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { berthsFrom, SHELL, storedBerths, type Berth } from '../../core/fleet/berth';
import type { Posting } from '../../core/fleet/overlay';
import { realPath } from '../../core/io/paths';
import { Repositories } from '../../core/io/repositories';
import { Processes } from '../../core/io/processes';
import { HOLD_REASONS } from '../../core/launch/outbox';
import { keyOf, type Session } from '../../core/model/session';
import { oneLine } from '../../core/model/text';
import type { Steering } from '../../core/view/card';
import { lineageOf } from '../../core/view/focus';
import type { Launchable } from '../agents';
import type { Terminals } from '../terminals';
import { Member, type MemberHost } from './member';
import { terminalNameOf, type FirstMessage } from './starter';

const BERTHS_KEY = 'berths';

export interface LaunchChoices extends FirstMessage {
  model?: string;
  effort?: string;
}

/** The terminals that Lookout started in this workspace. They are remembered across reloads and restarts. */
export class Fleet implements vscode.Disposable {
  members: Member[];
  private readonly host: MemberHost;
  private readonly repositories = new Repositories();
  private readonly subscriptions: vscode.Disposable[];
  private readonly names = new WeakMap<vscode.Terminal, string>();
  private saved: string;
  private toolbar = '';

  constructor(
    private readonly state: vscode.Memento,
    private readonly terminals: Terminals,
    host: Omit<MemberHost, 'onGone' | 'processes'>,
  ) {
    const onGone = (member: Member) => {
      this.remove(member);
      host.onChange();
    };
    this.host = { ...host, onGone, processes: new Processes() };
    const berths = berthsFrom(state.get(BERTHS_KEY));
    this.saved = JSON.stringify(berths);
    this.members = berths.map((berth) => new Member(berth, this.host));
    // The window that owns this is still being put together.
    queueMicrotask(() => {
      for (const member of this.members) void member.reconnect();
    });
    this.subscriptions = [
      vscode.window.onDidCloseTerminal((terminal) => this.memberIn(terminal)?.terminalClosed(terminal)),
      vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
        const member = this.memberIn(terminal);
        if (member?.berth.agent !== SHELL || member.berth.title !== null) return;
        member.berth = { ...member.berth, title: oneLine(execution.commandLine.value, 100) };
        host.onChange();
      }),
    ];
  }

  /** With no provider, a plain shell. */
  launch(provider: Launchable | null, folder: string, { model, effort, ...first }: LaunchChoices = {}): Member {
    return this.start(provider, folder, { model: model ?? null, effort: effort ?? null }, first);
  }

  /** For a closed session that has no member. */
  resume(provider: Launchable, folder: string, past: Pick<Berth, 'sessionId' | 'title' | 'root'>): Member {
    return this.start(provider, folder, { ...past, prompted: true });
  }

  private start(provider: Launchable | null, folder: string, given: Partial<Berth>, first?: FirstMessage): Member {
    const berth: Berth = {
      id: randomUUID(),
      agent: provider?.id ?? SHELL,
      sessionId: randomUUID(),
      cwd: realPath(folder),
      root: null,
      title: null,
      prompted: false,
      startedAt: Date.now(),
      pid: null,
      pidAt: 0,
      launchId: null,
      model: null,
      effort: null,
      titledSession: null,
      ...given,
    };
    const member = new Member(berth, this.host, first);
    this.members = [...this.members, member];
    member.start(true);
    return member;
  }

  /** An agent that was started by hand in one of the shells is not Lookout's to steer. */
  memberOf(key: string): Member | undefined {
    return this.members.find(
      (member) => member.key === key || (member.provider && member.session && keyOf(member.session) === key),
    );
  }

  memberIn(terminal: vscode.Terminal | undefined): Member | undefined {
    return terminal && this.members.find((member) => member.terminal === terminal);
  }

  /** Matches the members with the engine's sessions, and says how each stands. */
  observe(sessions: readonly Session[]): Posting[] {
    const open = sessions.filter(({ state }) => state !== 'closed');
    for (const member of this.members) {
      const { pid } = member.berth;
      if (pid !== null) member.observe(open, this.terminals.withPid(pid));
      // It was resumed somewhere else, and must not be started twice.
      const isElsewhere = (session: Session) =>
        keyOf(session) === member.key && !lineageOf(session).includes(pid ?? 0) && !member.isLeaving(session);
      const isArchived = (session: Session) => session.archived && keyOf(session) === member.key;
      if (member.hasEnded && (open.some(isElsewhere) || sessions.some(isArchived))) this.remove(member);
    }
    this.save();
    return this.members.flatMap(({ berth, standing, session }) =>
      standing && !(berth.agent === SHELL && session)
        ? { ...standing, berth, project: this.repositories.projectOf(berth.cwd) }
        : [],
    );
  }

  steeringOf(key: string): Steering | null {
    const member = this.memberOf(key);
    if (!member) return null;
    const { outbox, isShell, standing } = member;
    const [first, ...more] = outbox?.held ?? [];
    const text = first && `${oneLine(first.text, 60) ?? ''}${more.length > 0 ? ` and ${more.length} more` : ''}`;
    const kind = standing?.phase === 'dormant' ? 'dormant' : isShell ? 'shell' : null;
    return {
      kind,
      takesText: outbox !== null,
      held: text && outbox?.reason ? `Held, since ${HOLD_REASONS[outbox.reason]}: ${text}` : null,
    };
  }

  /** Gives it the toolbar. The editor can rename only the active terminal, so each takes its card's name in its turn. */
  dressActiveTerminal(session: Session | null): void {
    const terminal = vscode.window.activeTerminal;
    const member = this.memberIn(terminal);
    const buttons = member?.provider?.launcher.commands?.flatMap(({ button }) => button ?? []) ?? [];
    const toolbar = member?.outbox ? ['menu', ...buttons].join() : '';
    if (toolbar !== this.toolbar) void vscode.commands.executeCommand('setContext', 'lookout.agentTerminal', toolbar);
    this.toolbar = toolbar;
    if (!terminal || !member || !session || session.loading) return;
    const name = terminalNameOf(session.title ?? member.provider?.name ?? '');
    if (!name || name === (this.names.get(terminal) ?? terminal.name)) return;
    this.names.set(terminal, name);
    void vscode.commands.executeCommand('workbench.action.terminal.renameWithArg', { name });
  }

  /** The terminals and their agents run on. */
  dispose(): void {
    for (const disposable of [...this.members, ...this.subscriptions]) disposable.dispose();
  }

  private remove(member: Member): void {
    member.dispose();
    this.members = this.members.filter((other) => other !== member);
  }

  private save(): void {
    const berths = this.members.map(({ berth }) => berth);
    if (JSON.stringify(berths) === this.saved) return;
    this.saved = JSON.stringify(berths);
    void this.state.update(BERTHS_KEY, storedBerths(berths));
  }
}

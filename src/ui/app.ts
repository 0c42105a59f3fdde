import { join } from 'node:path';
import * as vscode from 'vscode';
import { lookoutHome } from '../core/config';
import { EngineThread, type EngineSetup } from '../core/engineThread';
import { followingProcesses, type Arrangement } from '../core/fleet/arrangement';
import { Overlay } from '../core/fleet/overlay';
import { windowOf } from '../core/fleet/whereabouts';
import { Claims } from '../core/io/claims';
import { isFolder } from '../core/io/paths';
import { keyOf, type Session } from '../core/model/session';
import { NOTHING_YET, type Snapshot } from '../core/model/snapshot';
import { oneLine } from '../core/model/text';
import { profiles } from '../core/providers/profiles';
import type { Environment } from '../core/providers/provider';
import { findRoots, inUse } from '../core/roots';
import { playSound } from '../core/sounds';
import { cardOrder, type Viewpoint } from '../core/view/board';
import { newestOf } from '../core/view/focus';
import { limitRowsOf } from '../core/view/limits';
import { Workspace } from '../core/workspace';
import { actionsOn } from './actions';
import { AdviceAlerts } from './adviceAlerts';
import { Agents, type Launchable } from './agents';
import { Alerts } from './alerts';
import { CardMemory } from './cardMemory';
import { DashboardTab } from './dashboard';
import { Fleet } from './fleet/fleet';
import { registerFileLinks } from './fleet/links';
import { Starter } from './fleet/starter';
import { FloatingPanel } from './floatingPanel';
import { workspacePaths } from './folders';
import { Log } from './log';
import { hostForPages } from './pageHost';
import { PullRequests } from './pullRequests';
import { ReaderTabs } from './readerTabs';
import { affectsRoots, extraRoots, showsLimitsOf } from './settings';
import { SetupLink } from './setupLink';
import { changedSinceWritten, writeThrough } from './sharedSettings';
import { Sidebar } from './sidebar';
import { StatusBar } from './statusBar';
import { Terminals } from './terminals';
import { offerTour } from './tour';

/** One window's Lookout: it takes snapshots from the engine and keeps every surface in step with them. */
export class App implements vscode.Disposable {
  /** The engine's own. */
  snapshot: Snapshot = NOTHING_YET;
  /** Its sessions as this window shows them: with their names, and with the cards of what is not running. */
  sessions: readonly Session[] = [];
  /** The one in the active terminal. */
  active: Session | null = null;
  /** That one if it is an agent's, or else this workspace's newest. */
  current: Session | null = null;
  readonly log = new Log();
  readonly sidebar: Sidebar;
  readonly floating: FloatingPanel;
  readonly dashboard: DashboardTab;
  readonly reader: ReaderTabs;
  readonly setup: SetupLink;
  readonly fleet: Fleet;
  readonly pullRequests: PullRequests;
  /** Lookout's own folder. */
  readonly ownHome: string;
  readonly starter: Starter;
  readonly rendered = new vscode.EventEmitter<void>();
  readonly engine: EngineThread;
  readonly agents: Agents;
  private readonly statusBar = new StatusBar();
  private readonly terminals = new Terminals(() => this.render());
  private readonly overlay = new Overlay();
  private readonly memory: CardMemory;
  private readonly subscriptions: { dispose(): unknown }[];
  private readonly adviceAlerts: AdviceAlerts;
  private readonly alerts: Alerts;
  private workspace = currentWorkspace();

  constructor(
    readonly context: vscode.ExtensionContext,
    private readonly env: Environment,
    readonly home: string,
  ) {
    this.engine = this.startEngine();
    this.ownHome = lookoutHome(env, home);
    this.memory = new CardMemory(context.globalState);
    const [assets, claims] = [context.asAbsolutePath('dist'), new Claims(this.ownHome)];
    const machine = { env, home, platform: process.platform };
    const render = () => this.render();
    this.agents = new Agents(assets, (news) => this.engine.tell(news));
    const pages = hostForPages(this, assets, render);
    const host = { home: this.ownHome, assets, env, claims, roots: () => this.roots(), refresh: () => this.refresh() };
    this.setup = new SetupLink(host, (error) => this.log.error(error));
    this.sidebar = new Sidebar(pages, () => {
      this.render();
      void offerTour(context, claims);
    });
    this.floating = new FloatingPanel(pages);
    this.dashboard = new DashboardTab(context, pages, this.setup);
    this.starter = new Starter(machine, this.ownHome, assets);
    this.fleet = new Fleet(context.workspaceState, this.terminals, {
      starter: this.starter,
      agents: this.agents,
      memory: this.memory,
      onChange: render,
    });
    this.reader = new ReaderTabs(context, pages, this.fleet);
    this.pullRequests = new PullRequests(machine, render);
    this.adviceAlerts = new AdviceAlerts(claims, (id) => this.sidebar.showDetail(id));
    this.alerts = new Alerts({
      claims,
      isLookedAt: (id) => this.terminals.isLookedAt && this.active !== null && keyOf(this.active) === id,
      isHere: (id) => this.terminals.of(this.sessionOf(id)) !== undefined,
      show: (id) => this.goTo(id),
      play: (sound) => void playSound(sound, join(assets, 'sounds'), machine),
    });
    this.subscriptions = [
      ...[this.log, this.sidebar, this.floating, this.dashboard, this.statusBar, this.terminals],
      ...[this.fleet, this.pullRequests, this.alerts, this.reader, this.agents],
      registerFileLinks(home, (terminal) => this.terminals.sessionIn(terminal, this.sessions)?.cwd ?? null),
      vscode.window.onDidChangeWindowState(() => {
        // Another window may have read or arranged something in the meantime.
        this.memory.reload();
        this.render();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        this.workspace = currentWorkspace();
        this.render();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.configure()),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (affectsRoots(change)) this.engine.restart(this.engineSetup());
        if (change.affectsConfiguration('lookout')) this.configure();
      }),
    ];
    if (changedSinceWritten(context.globalState)) void this.shareSettings();
  }

  sessionOf(key: string): Session | undefined {
    return this.sessions.find((session) => keyOf(session) === key);
  }

  /** Whether its terminal is in this window. */
  isHere(session: Session): boolean {
    return this.terminals.of(session) !== undefined;
  }

  /** Those with a terminal in this window, in the order of their cards. */
  cardsHere(): Session[] {
    const inOrder = cardOrder(this.sessions, this.viewpoint()).flatMap((key) => this.sessionOf(key) ?? []);
    return inOrder.filter((session) => this.terminals.of(session));
  }

  /** Goes to the session's terminal, or starts it again. Returns false if it runs somewhere else. */
  open(key: string): boolean {
    const [session, member] = [this.sessionOf(key), this.fleet.memberOf(key)];
    if (session) this.memory.markRead(session);
    const mayBeOpen =
      this.snapshot === NOTHING_YET || this.snapshot.sessions.some((one) => keyOf(one) === key && one.process);
    const resumes = member?.hasEnded === true && vscode.workspace.isTrusted && !mayBeOpen;
    if (resumes) member.start(true);
    const isHere = resumes || this.terminals.show(session, member?.terminal ?? undefined);
    this.render();
    return isHere;
  }

  /** The same, but where there is no terminal to go to, the card says why. */
  async goTo(key: string): Promise<void> {
    if (this.fleet.memberOf(key)?.hasEnded || !this.open(key)) await this.sidebar.focus(key);
  }

  arrange(change: (arrangement: Arrangement) => Arrangement): void {
    this.memory.arrange(change);
    this.render();
  }

  refresh(): void {
    this.engine.refresh();
    this.agents.refresh();
    this.pullRequests.refresh();
  }

  dispose(): void {
    this.engine.dispose();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private configure(): void {
    this.pullRequests.configure();
    this.render();
    void this.shareSettings();
  }

  private async shareSettings(): Promise<void> {
    if (await writeThrough(this.context.globalState, this.ownHome)) this.refresh();
  }

  /** Those that can be started: guests, and the agents that have run on this machine, or all if none has. */
  agentsInUse(): Launchable[] {
    const roots = this.roots().map(({ agent, path }) => ({ agent, named: false, exists: isFolder(path) }));
    const used = inUse(roots).map(({ agent }) => agent);
    return this.agents.launchable.filter(({ id }) => used.includes(id) || this.agents.guest(id));
  }

  /** Found afresh, since a command can run before the first snapshot. */
  private roots(): { agent: string; path: string }[] {
    return findRoots(profiles, this.env, this.home, extraRoots()).map(({ provider, path }) => ({
      agent: provider.id,
      path,
    }));
  }

  engineSetup(): EngineSetup {
    return { env: { ...this.env }, home: this.home, extraRoots: extraRoots() };
  }

  private startEngine(): EngineThread {
    return new EngineThread(this.context.asAbsolutePath('dist/worker.cjs'), this.engineSetup(), {
      snapshot: (snapshot) => {
        const before = this.snapshot;
        this.log.changes(before, snapshot);
        this.snapshot = snapshot;
        this.arrange((arrangement) => followingProcesses(arrangement, before.sessions, snapshot.sessions));
        this.setup.update(snapshot);
      },
      crashed: (error) => {
        this.log.error(error);
        for (const { page } of [this.sidebar, this.floating]) page?.showFailure(error);
      },
    });
  }

  private viewpoint(): Viewpoint {
    const { marks, arrangement, whereabouts } = this.memory;
    return {
      marks,
      arrangement,
      active: this.active,
      demo: false,
      inWorkspace: (session) => this.workspace.has(session),
      isHere: (session) => this.isHere(session),
      isReadable: ({ agent }) => this.agents.canRead(agent),
      offersOf: (session) => (session.process || !vscode.workspace.isTrusted ? [] : actionsOn(this.agents, session)),
      windowOf: (session) => windowOf(whereabouts, session),
      steeringOf: (session) => this.fleet.steeringOf(keyOf(session)),
      pullRequestOf: (session) => this.pullRequests.rowOf(session),
    };
  }

  /** By the engine's sessions, since those are what another window sees. */
  private noteWindow(): void {
    const name = oneLine(vscode.workspace.name?.replace(/ (\(Workspace\)|\[.*\])/g, '') ?? null);
    const open = this.snapshot.sessions.filter(({ process }) => process?.pid);
    if (name)
      this.memory.noteWindow(
        name,
        open.filter((session) => this.isHere(session)),
        open,
      );
  }

  private render(): void {
    const postings = this.fleet.observe(this.snapshot.sessions);
    const sessions = (this.sessions = this.overlay.apply(this.snapshot.sessions, postings, this.memory.arrangement));
    const active = (this.active = this.terminals.follow(sessions));
    const lookedAt = this.terminals.isLookedAt ? active : null;
    if (lookedAt) this.memory.markRead(lookedAt);
    this.noteWindow();
    this.pullRequests.update(sessions);
    const limits = this.snapshot.limits.filter(({ agent }) => showsLimitsOf(agent));
    const [shown, viewpoint] = [{ ...this.snapshot, sessions, limits }, this.viewpoint()];
    this.statusBar.showLimits(limitRowsOf(shown, Date.now()));
    this.sidebar.show(shown, viewpoint);
    this.floating.page?.show(shown, viewpoint);
    this.reader.update();
    this.alerts.update(sessions);
    this.adviceAlerts.update(shown, lookedAt);
    this.fleet.dressActiveTerminal(active);
    this.current = active && active.state !== 'closed' ? active : newestOf(sessions, viewpoint.inWorkspace);
    this.statusBar.show(sessions, this.current);
    this.rendered.fire();
  }
}

function currentWorkspace(): Workspace {
  return new Workspace(workspacePaths());
}

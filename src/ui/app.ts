import * as vscode from 'vscode';
import { lookoutHome } from '../core/config';
import { EngineThread, type EngineSetup } from '../core/engineThread';
import { Claims } from '../core/io/claims';
import { keyOf, type Session } from '../core/model/session';
import { NOTHING_YET, type Snapshot } from '../core/model/snapshot';
import { providers } from '../core/providers';
import type { Environment } from '../core/providers/provider';
import { findRoots } from '../core/roots';
import { newestOf } from '../core/view/focus';
import { limitRowsOf } from '../core/view/limits';
import { markRead, readMarksFrom, type ReadMarks } from '../core/view/readMarks';
import { Workspace } from '../core/workspace';
import { AdviceAlerts } from './adviceAlerts';
import { DashboardTab } from './dashboard';
import { Log } from './log';
import type { Ask } from './pageLink';
import { affectsRoots, extraRoots } from './settings';
import { SetupLink } from './setupLink';
import { writeThrough } from './sharedSettings';
import { Sidebar } from './sidebar';
import { StatusBar } from './statusBar';
import { Terminals } from './terminals';

const MARKS_KEY = 'readMarks';

/** One window's Lookout: it takes snapshots from the engine and keeps every surface in step with them. */
export class App implements vscode.Disposable {
  snapshot: Snapshot = NOTHING_YET;
  /** The session in the active terminal, or else this workspace's newest. */
  current: Session | null = null;
  readonly log = new Log();
  readonly sidebar: Sidebar;
  readonly dashboard: DashboardTab;
  readonly setup: SetupLink;
  /** Lookout's own folder. */
  readonly ownHome: string;
  private readonly statusBar = new StatusBar();
  private readonly terminals = new Terminals(() => this.render());
  private readonly subscriptions: { dispose(): unknown }[];
  private readonly engine: EngineThread;
  private readonly adviceAlerts: AdviceAlerts;
  private workspace = currentWorkspace();
  private marks: ReadMarks;

  constructor(
    readonly context: vscode.ExtensionContext,
    private readonly env: Environment,
    private readonly home: string,
  ) {
    this.engine = this.startEngine();
    this.ownHome = lookoutHome(env, home);
    const ask: Ask = (question, reply) => this.engine.ask(question, reply);
    this.marks = this.loadMarks();
    if (context.globalState.get(MARKS_KEY) === undefined) this.saveMarks(this.marks);
    const [assets, claims] = [context.asAbsolutePath('dist'), new Claims(this.ownHome)];
    const host = { home: this.ownHome, assets, env, claims, roots: () => this.roots(), refresh: () => this.refresh() };
    this.setup = new SetupLink(host, (error) => this.log.error(error));
    this.sidebar = new Sidebar(assets, {
      ready: () => this.render(),
      open: (id) => this.openById(id),
      ask,
    });
    this.dashboard = new DashboardTab(context, ask, this.setup);
    this.adviceAlerts = new AdviceAlerts(claims, (id) => this.sidebar.showDetail(id));
    this.subscriptions = [
      this.log,
      this.sidebar,
      this.dashboard,
      this.statusBar,
      this.terminals,
      vscode.window.onDidChangeWindowState(() => {
        // Another window may have read something in the meantime.
        this.marks = this.loadMarks();
        this.render();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        this.workspace = currentWorkspace();
        this.render();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (affectsRoots(change)) this.engine.restart(this.engineSetup());
        if (change.affectsConfiguration('lookout')) void this.shareSettings();
      }),
    ];
    void this.shareSettings();
  }

  /** Goes to the session's terminal. Returns false if that is not in this window. */
  open(session: Session): boolean {
    this.saveMarks(markRead(this.marks, session, Date.now()));
    const terminal = this.terminals.of(session);
    terminal?.show();
    this.render();
    return terminal !== undefined;
  }

  refresh(): void {
    this.engine.refresh();
  }

  dispose(): void {
    this.engine.dispose();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async shareSettings(): Promise<void> {
    if (await writeThrough(this.context.globalState, this.ownHome)) this.refresh();
  }

  /** Found afresh, since a command can run before the first snapshot. */
  private roots(): { agent: string; path: string }[] {
    return findRoots(providers, this.env, this.home, extraRoots()).map(({ provider, path }) => ({
      agent: provider.id,
      path,
    }));
  }

  private engineSetup(): EngineSetup {
    return { env: { ...this.env }, home: this.home, extraRoots: extraRoots() };
  }

  private startEngine(): EngineThread {
    return new EngineThread(this.context.asAbsolutePath('dist/worker.cjs'), this.engineSetup(), {
      snapshot: (snapshot) => {
        this.log.changes(this.snapshot, snapshot);
        this.snapshot = snapshot;
        this.render();
        this.statusBar.showLimits(limitRowsOf(snapshot, Date.now()));
        this.setup.update(snapshot);
      },
      crashed: (error) => {
        this.log.error(error);
        this.sidebar.showFailure(error);
      },
    });
  }

  private openById(id: string): void {
    const session = this.snapshot.sessions.find((candidate) => keyOf(candidate) === id);
    if (session) this.open(session);
  }

  private render(): void {
    const { sessions } = this.snapshot;
    const active = this.terminals.activeSession(sessions);
    if (active && vscode.window.state.focused) this.saveMarks(markRead(this.marks, active, Date.now()));
    const inWorkspace = (session: Session) => this.workspace.has(session);
    const isHere = (session: Session) => this.terminals.of(session) !== undefined;
    this.sidebar.show(this.snapshot, { marks: this.marks, active, inWorkspace, isHere, demo: false });
    this.adviceAlerts.update(this.snapshot, vscode.window.state.focused ? active : null);
    this.current = active ?? newestOf(sessions, inWorkspace);
    this.statusBar.show(sessions, this.current);
  }

  private loadMarks(): ReadMarks {
    return readMarksFrom(this.context.globalState.get(MARKS_KEY), Date.now());
  }

  private saveMarks(marks: ReadMarks): void {
    if (marks === this.marks && this.context.globalState.get(MARKS_KEY) !== undefined) return;
    this.marks = marks;
    void this.context.globalState.update(MARKS_KEY, marks);
  }
}

function currentWorkspace(): Workspace {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return new Workspace(folders.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath));
}

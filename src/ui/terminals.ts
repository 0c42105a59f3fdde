import * as vscode from 'vscode';
import type { Session } from '../core/model/session';
import { lineageOf, sessionUnder } from '../core/view/focus';
import { SECOND } from '../format';

const RETURNS_WITHIN = 5 * SECOND;
/** A terminal that is shown while the editor still restores them can lose its screen, or the focus to another. */
const SETTLES_IN = SECOND;

/** Matches sessions to this window's terminals through the process tree. After a reload only a pid is dependable. */
export class Terminals implements vscode.Disposable {
  private readonly byPid = new Map<number, vscode.Terminal>();
  private readonly subscriptions: vscode.Disposable[];
  private isInEditor = false;
  private awaited: { session: Session; until: number } | null = null;
  private settling?: NodeJS.Timeout;
  private wasDriven = false;
  private activeTab = vscode.window.tabGroups.activeTabGroup.activeTab;

  constructor(private readonly onChange: () => void) {
    for (const terminal of vscode.window.terminals) void this.adopt(terminal);
    this.subscriptions = [
      vscode.window.onDidOpenTerminal((terminal) => this.adopt(terminal)),
      // A terminal that is relaunched keeps its identity but gets another process.
      vscode.window.onDidChangeTerminalState((terminal) => this.adopt(terminal)),
      vscode.window.onDidChangeActiveTerminal(() => {
        this.isInEditor = false;
        onChange();
      }),
      vscode.window.tabGroups.onDidChangeTabs(() => this.followTabs()),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.followTabs()),
      vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
        const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
        this.isInEditor ||= kind === Keyboard || kind === Mouse;
      }),
      vscode.window.onDidCloseTerminal((terminal) => {
        this.forget(terminal);
        onChange();
      }),
    ];
  }

  /** An extension cannot ask what has the focus. This takes the active terminal for it until the user is in an editor. */
  get isLookedAt(): boolean {
    return vscode.window.state.focused && !this.isInEditor;
  }

  withPid(pid: number): vscode.Terminal | undefined {
    return this.byPid.get(pid);
  }

  of(session: Session | undefined): vscode.Terminal | undefined {
    return session && this.byPid.get(lineageOf(session).find((pid) => this.byPid.has(pid)) ?? 0);
  }

  sessionIn(terminal: vscode.Terminal | undefined, sessions: readonly Session[]): Session | null {
    const [pid] = [...this.byPid].find(([, known]) => known === terminal) ?? [];
    return pid === undefined ? null : sessionUnder(pid, sessions);
  }

  /** The session in the active terminal. When it sets to work or opens a dialog, the user has been typing there. */
  follow(sessions: readonly Session[]): Session | null {
    const active = this.sessionIn(vscode.window.activeTerminal, sessions);
    const isDriven = active?.state === 'working' || active?.waitingFor?.kind === 'dialog';
    if (isDriven && !this.wasDriven) this.isInEditor = false;
    this.wasDriven = isDriven;
    return active;
  }

  /** After a reload, cards are back before their terminals. One that turns up within moments is shown then. */
  show(session: Session | undefined, terminal = this.of(session)): boolean {
    this.awaited = terminal || !session ? null : { session, until: performance.now() + RETURNS_WITHIN };
    terminal?.show();
    this.isInEditor &&= !terminal;
    return terminal !== undefined;
  }

  dispose(): void {
    clearTimeout(this.settling);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private followTabs(): void {
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    if (activeTab && activeTab !== this.activeTab)
      this.isInEditor = !(activeTab.input instanceof vscode.TabInputTerminal);
    this.activeTab = activeTab;
  }

  private async adopt(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (!pid || terminal.exitStatus || this.byPid.get(pid) === terminal) return;
    this.forget(terminal);
    this.byPid.set(pid, terminal);
    const { awaited } = this;
    if (awaited && awaited.until > performance.now()) {
      clearTimeout(this.settling);
      this.settling = setTimeout(
        () => this.awaited === awaited && this.of(awaited.session) && this.show(awaited.session),
        SETTLES_IN,
      );
    }
    this.onChange();
  }

  private forget(terminal: vscode.Terminal): void {
    for (const [pid, known] of this.byPid) if (known === terminal) this.byPid.delete(pid);
  }
}

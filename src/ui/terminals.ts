import * as vscode from 'vscode';
import type { Session } from '../core/model/session';
import { lineageOf, sessionUnder } from '../core/view/focus';

/** Matches sessions to this window's terminals through the process tree. After a reload only a pid is dependable. */
export class Terminals implements vscode.Disposable {
  private readonly byPid = new Map<number, vscode.Terminal>();
  private readonly subscriptions: vscode.Disposable[];

  constructor(private readonly onChange: () => void) {
    for (const terminal of vscode.window.terminals) void this.adopt(terminal);
    this.subscriptions = [
      vscode.window.onDidOpenTerminal((terminal) => this.adopt(terminal)),
      // A terminal that is relaunched keeps its identity but gets another process.
      vscode.window.onDidChangeTerminalState((terminal) => this.adopt(terminal)),
      vscode.window.onDidChangeActiveTerminal(onChange),
      vscode.window.onDidCloseTerminal((terminal) => {
        this.forget(terminal);
        onChange();
      }),
    ];
  }

  of(session: Session): vscode.Terminal | undefined {
    return this.byPid.get(lineageOf(session).find((pid) => this.byPid.has(pid)) ?? 0);
  }

  activeSession(sessions: readonly Session[]): Session | null {
    const [pid] = [...this.byPid].find(([, terminal]) => terminal === vscode.window.activeTerminal) ?? [];
    return pid === undefined ? null : sessionUnder(pid, sessions);
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private async adopt(terminal: vscode.Terminal): Promise<void> {
    const pid = await terminal.processId;
    if (!pid || terminal.exitStatus || this.byPid.get(pid) === terminal) return;
    this.forget(terminal);
    this.byPid.set(pid, terminal);
    this.onChange();
  }

  private forget(terminal: vscode.Terminal): void {
    for (const [pid, known] of this.byPid) if (known === terminal) this.byPid.delete(pid);
  }
}

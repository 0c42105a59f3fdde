import * as vscode from 'vscode';
import { keyOf } from '../core/model/session';
import type { Snapshot } from '../core/model/snapshot';
import { printable } from '../core/model/text';

/** The Lookout output channel. It names folders, ids and states, and never any conversation text. */
export class Log implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel('Lookout', { log: true });
  private readonly said = new Set<string>();

  changes(previous: Snapshot, next: Snapshot): void {
    for (const { agentName, path, exists, problems } of next.roots) {
      this.once('info', exists ? `Reading ${agentName} sessions in ${path}` : `No ${agentName} folder at ${path}`);
      for (const problem of problems) this.once('warn', `Could not read ${problem.path}: ${problem.message}`);
    }
    for (const warning of next.warnings) this.once('warn', warning);
    if (this.channel.logLevel > vscode.LogLevel.Debug) return;
    const states = new Map(previous.sessions.map((session) => [keyOf(session), session.state]));
    for (const session of next.sessions) {
      if (states.get(keyOf(session)) !== session.state)
        this.channel.debug(printable(`${keyOf(session)} is ${session.state}`));
    }
  }

  error(error: Error): void {
    this.channel.error(error);
  }

  show(): void {
    this.channel.show(true);
  }

  dispose(): void {
    this.channel.dispose();
  }

  private once(level: 'info' | 'warn', message: string): void {
    if (!this.said.has(message)) this.channel[level](printable(message));
    this.said.add(message);
  }
}

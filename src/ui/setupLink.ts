import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { causeOf } from '../core/io/errors';
import { keyOf, type Session } from '../core/model/session';
import type { Snapshot } from '../core/model/snapshot';
import type { SetupHost } from './setup/host';
import { asToastText } from './plainText';

export const loadSetup = () => import('./editorSetup');

type Setup = Awaited<ReturnType<typeof loadSetup>>;

/** Decides when the set-up code is needed. For a user who has opted into nothing, that is almost never. */
export class SetupLink {
  /** When each session last finished a turn. Null until start-up is over. */
  private finishes: Map<string, string | null> | null = null;
  private hasOffered = false;

  constructor(
    private readonly host: SetupHost,
    private readonly logError: (error: Error) => void,
  ) {}

  /** For what the user asked for. */
  async run(action: (setup: Setup, host: SetupHost) => unknown): Promise<void> {
    try {
      await action(await loadSetup(), this.host);
    } catch (error) {
      void vscode.window.showErrorMessage(asToastText(`Lookout ${causeOf(error)}.`));
    }
  }

  update({ sessions, loading }: Snapshot): void {
    if (loading) return;
    const known = this.finishes;
    this.finishes = new Map(sessions.map((session) => [keyOf(session), session.finishedAt]));
    if (!known) {
      if (this.hasScripts()) this.runUnasked((setup) => setup.keepScriptsCurrent(this.host));
      return;
    }
    for (const session of sessions) {
      const last = known.get(keyOf(session));
      if (session.finishedAt && last !== undefined && last !== session.finishedAt) this.finished(session);
    }
  }

  /** The end of a turn is when a status line is missed. */
  private finished(session: Session): void {
    if (this.hasScripts()) this.runUnasked((setup) => setup.tellOfLostWrapper(this.host, session));
    // Only a subscriber has limits, which is the one thing that no transcript tells.
    else if (session.billing === 'subscription' && !this.hasOffered && vscode.window.state.focused) {
      this.hasOffered = true;
      this.runUnasked((setup) => setup.offerWrapper(this.host, session));
    }
  }

  private hasScripts(): boolean {
    return existsSync(join(this.host.home, 'bin'));
  }

  private runUnasked(action: (setup: Setup) => unknown): void {
    loadSetup().then(action).catch(this.logError);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Claims } from '../core/io/claims';
import { keyOf, type Finding, type Session } from '../core/model/session';
import type { Snapshot } from '../core/model/snapshot';
import { titleOf } from '../core/view/wording';
import { asToastText } from './plainText';

/** Gives the window that has the focus the first go at a claim. */
const BACKGROUND_DELAY = 500;

/** Tells the user of each critical finding once, in one window. What was already so at start-up is no news. */
export class AdviceAlerts {
  private readonly handled = new Set<string>();
  private started = false;

  constructor(
    private readonly claims: Claims,
    private readonly showDetail: (id: string) => Promise<void>,
  ) {}

  /** A finding of the session that the user is looking at waits until they look away. */
  update({ sessions, loading, notifyCritical }: Snapshot, lookedAt: Session | null): void {
    for (const session of sessions) {
      if (session.state === 'closed' || (this.started && session === lookedAt)) continue;
      for (const finding of session.criticalFindings) {
        const key = `${keyOf(session)} ${finding.rule}`;
        if (this.started && notifyCritical && !this.handled.has(key)) void this.tell(key, session, finding);
        this.handled.add(key);
      }
    }
    this.started ||= !loading;
  }

  private async tell(key: string, session: Session, { title, prompt }: Finding): Promise<void> {
    if (!vscode.window.state.focused) await sleep(BACKGROUND_DELAY);
    if (!(await this.claims.claim(key))) return;
    const message = asToastText(`${titleOf(session)}: ${title}.`);
    const choice = await vscode.window.showWarningMessage(message, 'Show', 'Copy Prompt', 'Turn Off');
    if (choice === 'Show') await this.showDetail(keyOf(session));
    if (choice === 'Copy Prompt') await vscode.env.clipboard.writeText(prompt);
    if (choice === 'Turn Off')
      await vscode.workspace.getConfiguration('lookout.advisor').update('notifyCritical', false, true);
  }
}

import * as vscode from 'vscode';
import type { Machine } from '../core/launch/findProgram';
import { keyOf, type Session } from '../core/model/session';
import { askGh } from '../core/pullRequests/gh';
import { describePullRequest, type PullRequestAnswer } from '../core/pullRequests/pullRequest';
import { PullRequestWatcher, type Checkout } from '../core/pullRequests/watcher';
import type { Card } from '../protocol';

/** The pull requests of idle sessions, if the user has opted in. */
export class PullRequests implements vscode.Disposable {
  private readonly watcher: PullRequestWatcher;
  private changedAt = new Map<string, string | null>();
  private isOn = false;

  constructor(machine: Machine, onChange: () => void) {
    this.watcher = new PullRequestWatcher((folder, signal) => askGh(folder, machine, { signal }), onChange);
    this.configure();
  }

  /** gh runs git, which obeys a repository's own configuration, so it takes a trusted workspace. */
  configure(): void {
    this.isOn = vscode.workspace.isTrusted && vscode.workspace.getConfiguration('lookout').get('pullRequests') === true;
  }

  update(sessions: readonly Session[]): void {
    this.watcher.watch(sessions.flatMap((session) => this.checkoutOf(session) ?? []));
    if (!this.isOn) return;
    for (const session of sessions) {
      const { cwd, pullRequestTouchedAt: at } = session;
      if (cwd && at && at !== this.changedAt.get(keyOf(session))) this.watcher.refresh(cwd);
    }
    this.changedAt = new Map(sessions.map((session) => [keyOf(session), session.pullRequestTouchedAt]));
  }

  refresh(): void {
    this.watcher.refresh();
  }

  rowOf(session: Session): Card['pullRequest'] {
    const answer = this.answerFor(session);
    const found = answer?.kind === 'found' ? answer.pullRequest : null;
    return (
      answer && { label: describePullRequest(answer), state: found?.state ?? null, isFailing: found?.checks === 'fail' }
    );
  }

  open(session: Session | undefined): void {
    const answer = session && this.answerFor(session);
    const url = answer?.kind === 'found' && answer.pullRequest.url;
    if (url) void vscode.env.openExternal(vscode.Uri.parse(url));
  }

  dispose(): void {
    this.watcher.dispose();
  }

  private answerFor(session: Session): PullRequestAnswer | null {
    const checkout = this.checkoutOf(session);
    return checkout && this.watcher.answerFor(checkout);
  }

  private checkoutOf({ state, cwd, branch }: Session): Checkout | null {
    return this.isOn && state === 'idle' && cwd && branch ? { folder: cwd, branch } : null;
  }
}

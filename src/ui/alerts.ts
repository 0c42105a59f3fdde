import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { AlertWatch } from '../core/alertWatch';
import type { Claims } from '../core/io/claims';
import type { Session } from '../core/model/session';
import type { Sound } from '../core/sounds';
import { needYou } from '../format';
import type { Alert } from '../protocol';
import { asToastText, withoutIcons } from './plainText';

/** The window with the focus has the first go at an alert, and then the one with the session's terminal. */
const TURN = 300;
const ICONS = { blocked: 'bell-dot', failed: 'error', finished: 'check' };

export interface AlertHost {
  claims: Claims;
  isLookedAt(id: string): boolean;
  isHere(id: string): boolean;
  show(id: string): Promise<void>;
  play(sound: Sound): void;
}

/** Toasts and sounds for sessions that block, fail or finish: once, however many windows are open. */
export class Alerts implements vscode.Disposable {
  private readonly watch = new AlertWatch((alerts) => void this.tell(alerts));

  constructor(private readonly host: AlertHost) {}

  update(sessions: readonly Session[]): void {
    this.watch.update(sessions);
  }

  dispose(): void {
    this.watch.dispose();
  }

  private async tell(alerts: Alert[]): Promise<void> {
    const { host } = this;
    if (!vscode.window.state.focused) await sleep(alerts.some(({ id }) => host.isHere(id)) ? TURN : 2 * TURN);
    // What the user is looking at is claimed too, so that no other window tells of it.
    const claimed = await Promise.all(alerts.map(({ id, kind, at }) => host.claims.claim(`${id} ${kind} ${at}`)));
    const ours = alerts.filter(({ id }, index) => claimed[index] && !host.isLookedAt(id));
    const settings = vscode.workspace.getConfiguration('lookout.alerts');
    const wanted = ours.filter(({ kind }) => settings.get<boolean>(kind));
    const sounds = ours.map(({ kind }): Sound => (kind === 'finished' ? kind : 'blocked')).sort();
    const sound = sounds.find((name) => settings.get<boolean>(`${name}Sound`));
    if (sound) host.play(sound);
    const chosen = wanted.length > 1 ? await toastMany(wanted) : wanted[0] && (await toastOne(wanted[0]));
    if (chosen) await host.show(chosen.id);
  }
}

async function toastOne(alert: Alert): Promise<Alert | undefined> {
  return (await toast([alert], `${alert.title}: ${alert.text}`)) ? alert : undefined;
}

async function toastMany(alerts: Alert[]): Promise<Alert | undefined> {
  const count = (kind: Alert['kind']) => alerts.filter((alert) => alert.kind === kind).length;
  const parts = [
    count('blocked') > 0 && needYou(count('blocked')),
    ...(['failed', 'finished'] as const).map((kind) => count(kind) > 0 && `${count(kind)} ${kind}`),
  ];
  if (!(await toast(alerts, `${alerts.length} sessions: ${parts.filter(Boolean).join(', ')}.`))) return undefined;
  const items = alerts.map((alert) => ({
    label: `$(${ICONS[alert.kind]}) ${withoutIcons(alert.title)}`,
    detail: withoutIcons(alert.text),
    alert,
  }));
  return (await vscode.window.showQuickPick(items, { title: 'Go to a session' }))?.alert;
}

async function toast(alerts: Alert[], message: string): Promise<boolean> {
  const show = alerts.every(({ kind }) => kind === 'finished') ? 'showInformationMessage' : 'showWarningMessage';
  return (await vscode.window[show](asToastText(message), 'Show')) === 'Show';
}

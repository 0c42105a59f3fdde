import * as vscode from 'vscode';
import { causeOf } from '../../core/io/errors';
import { asToastText } from '../plainText';

type Run = () => unknown;

export interface Button extends vscode.QuickInputButton {
  run: Run;
}

/** A separator has no `run`. */
export interface Choice extends vscode.QuickPickItem {
  id: string;
  run?: Run;
  buttons?: Button[];
}

export function button(icon: string, tooltip: string, run: Run): Button {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip, run };
}

export function group(label: string, choices: readonly Choice[]): Choice[] {
  return choices.length > 0 ? [{ id: label, label, kind: vscode.QuickPickItemKind.Separator }, ...choices] : [];
}

/** Runs what the user asked for, and tells them if it fails. */
export async function attempt(run: Run): Promise<void> {
  try {
    await run();
  } catch (error) {
    void vscode.window.showErrorMessage(asToastText(`Lookout: ${causeOf(error)}.`));
  }
}

/** A quick pick whose choices arrive and change while it is open, without moving the user's place in it. */
export class Picker {
  readonly pick = vscode.window.createQuickPick<Choice>();
  private look = '';

  /** `held` are disposed of when it closes. */
  constructor(title: string, held: { dispose(): unknown }[]) {
    const { pick } = this;
    Object.assign(pick, { title, matchOnDescription: true, keepScrollPosition: true });
    pick.onDidAccept(() => !pick.canSelectMany && this.closeAndRun(pick.selectedItems[0]?.run));
    pick.onDidTriggerItemButton(({ button }) => this.closeAndRun((button as Button).run));
    pick.onDidTriggerButton((pressed) => (pressed as Button).run());
    pick.onDidHide(() => {
      for (const disposable of [...held, pick]) disposable.dispose();
    });
  }

  /** Returns whether anything changed. */
  show(choices: Choice[], keepsPlace = true): boolean {
    const { pick } = this;
    const look = JSON.stringify(choices);
    if (look === this.look) return false;
    const active = choices.find(({ id }) => id === pick.activeItems[0]?.id);
    [this.look, pick.items] = [look, choices];
    if (active && keepsPlace) pick.activeItems = [active];
    pick.show();
    return true;
  }

  closeAndRun(run: Run | undefined): void {
    if (!run) return;
    this.pick.hide();
    void attempt(run);
  }
}

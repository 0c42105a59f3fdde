import * as vscode from 'vscode';
import type { SlashCommand } from '../../api';
import { renamed, withPinToggled } from '../../core/fleet/arrangement';
import { HOLD_REASONS } from '../../core/launch/outbox';
import { asObject, asText } from '../../core/model/json';
import { keyOf } from '../../core/model/session';
import { oneLine } from '../../core/model/text';
import { counted, SECOND } from '../../format';
import type { App } from '../app';
import { asToastText } from '../plainText';
import { pickChoices, pickFolder, pickProvider } from './launchPicker';
import type { Member } from './member';

const LONGEST_NAME = 100;

/** A card's menu and keys name their session. Anywhere else, a command is for the one in the active terminal. */
function keyIn(app: App, argument: unknown): string | null {
  return asText(asObject(argument).session) ?? (app.active && keyOf(app.active));
}

/** In an untrusted workspace Lookout only observes: an agent would run that workspace's hooks. */
export function mayAct(): boolean {
  if (!vscode.workspace.isTrusted)
    void vscode.window.showWarningMessage('Lookout only observes until you trust this workspace.');
  return vscode.workspace.isTrusted;
}

function forCard(run: (app: App, key: string, argument: unknown) => unknown) {
  return (app: App, argument?: unknown) => {
    const key = keyIn(app, argument);
    return key === null ? say('Go to a session’s terminal first, or use its card’s menu.') : run(app, key, argument);
  };
}

function forMember(run: (member: Member) => unknown) {
  return forCard((app, key) => {
    const member = app.fleet.memberOf(key);
    if (!member) return say('Lookout did not start this session, so it leaves it alone.');
    return mayAct() && run(member);
  });
}

function forAgent(
  run: (
    member: Pick<Member, 'terminal'> & { [Part in 'relay' | 'outbox' | 'provider']: NonNullable<Member[Part]> },
  ) => unknown,
) {
  return forMember((member) => {
    const { relay, outbox, provider } = member;
    if (!relay || !outbox || !provider)
      return say('Lookout cannot see this terminal’s prompt, so it types nothing there.');
    return run({ relay, outbox, provider, terminal: member.terminal });
  });
}

export function say(text: string): void {
  void vscode.window.showInformationMessage(asToastText(text));
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}

async function mayEnd(members: readonly Member[], action: 'Close' | 'Restart'): Promise<boolean> {
  const busy = members.filter(
    ({ session }) => session?.unflaggedState === 'working' || session?.unflaggedState === 'needs-input',
  );
  const titles = busy.map(({ session }) => session?.title ?? 'New session').join('\n');
  return (
    busy.length === 0 || confirm(`${action} ${counted(busy.length, 'session')} in the middle of work?`, titles, action)
  );
}

export async function launch(app: App, what: 'agent' | 'agent-with-choices' | 'shell', place?: string): Promise<void> {
  if (!mayAct()) return;
  const provider = what === 'shell' ? null : await pickProvider(app, what === 'agent-with-choices');
  const folder = provider === undefined ? undefined : (place ?? (await pickFolder()));
  if (provider === undefined || folder === undefined) return;
  const choices = provider && what === 'agent-with-choices' ? await pickChoices(provider, folder) : {};
  if (choices) app.fleet.launch(provider, folder, choices);
}

async function close(members: readonly Member[]): Promise<void> {
  const loose = members.filter(({ isPinned }) => !isPinned);
  if (loose.length < members.length)
    say(members.length === 1 ? 'This card is pinned. Unpin it to close it.' : 'Pinned cards stay open.');
  if (await mayEnd(loose, 'Close')) for (const member of loose) member.close();
}

const slash = (button: SlashCommand['button'] | null) =>
  forAgent(async (member) => {
    const { commands = [] } = member.provider.launcher;
    const items = commands.map((command) => ({ ...command, label: command.line }));
    const command = button
      ? items.find((item) => item.button === button)
      : await vscode.window.showQuickPick(items, { matchOnDescription: true });
    if (!command || (command.confirm && !(await confirm(`Send ${command.line}?`, `${command.description}.`, 'Send'))))
      return;
    member.outbox.send(command.line, command.line);
    member.terminal?.show();
    const { reason } = member.outbox;
    if (reason) vscode.window.setStatusBarMessage(`${command.line} is held, since ${HOLD_REASONS[reason]}`, 5 * SECOND);
    if (
      command.showsLimits &&
      (await vscode.window.showInformationMessage(
        `Copy what ${command.line} shows, and Lookout can read your limits from it.`,
        'Read Clipboard',
      ))
    ) {
      await vscode.commands.executeCommand('lookout.pasteLimits');
    }
  });

function step(app: App, by: 1 | -1): void {
  const here = app.cardsHere();
  const index = here.findIndex((session) => session === app.active);
  const next = here.at(index < 0 ? Math.min(by, 0) : (index + by) % here.length);
  if (next) app.open(keyOf(next));
  else vscode.window.setStatusBarMessage('No session runs in this window', 3 * SECOND);
}

export const fleetCommands = {
  newSession: (app) => launch(app, 'agent'),
  focusOrNew: (app) => (app.sidebar.page?.hasFocus ? launch(app, 'agent') : app.sidebar.focus()),
  newSessionWith: (app) => launch(app, 'agent-with-choices'),
  newShell: (app) => launch(app, 'shell'),
  nextSession: (app) => step(app, 1),
  previousSession: (app) => step(app, -1),
  maximise: () => vscode.commands.executeCommand('workbench.action.toggleMaximizedPanel'),

  rename: forCard((app, key, argument) => {
    const { text } = asObject(argument);
    if (typeof text !== 'string') return app.sidebar.rename(key);
    const name = oneLine(text, LONGEST_NAME);
    const replaced = app.snapshot.sessions.find((session) => keyOf(session) === key)?.title ?? null;
    return app.arrange((arrangement) => renamed(arrangement, key, name, replaced));
  }),
  pin: forCard((app, key) => app.arrange((arrangement) => withPinToggled(arrangement, key))),
  openPullRequest: forCard((app, key) => app.pullRequests.open(app.sessionOf(key))),
  close: forMember((member) => close([member])),
  closeAll: (app) => mayAct() && close(app.fleet.members.filter(({ isShell, session }) => !isShell || !session)),
  restart: forMember(async (member) => (await mayEnd([member], 'Restart')) && member.restart(true)),
  async restartAll(app) {
    const running = app.fleet.members.filter(({ provider, hasEnded }) => provider && !hasEnded);
    if (mayAct() && (await mayEnd(running, 'Restart'))) for (const member of running) member.restart(false);
  },

  clear: forAgent(({ outbox, provider: { name, launcher } }) =>
    launcher.clearLine ? outbox.clear(launcher.clearLine) : say(`${name} has no command to clear a session.`),
  ),
  cancelHeld: forAgent(({ outbox }) => outbox.cancel()),
  slashContext: slash('context'),
  slashUsage: slash('usage'),
  slashCompact: slash('compact'),
  slashModel: slash('model'),
  slashMenu: slash(null),
  switchMode: forAgent(async ({ relay }) => {
    if ((await relay.press('next-mode')) !== 'done')
      say('The mode can be switched only while the agent is at its prompt.');
  }),
} satisfies Record<string, (app: App, argument?: unknown) => unknown>;

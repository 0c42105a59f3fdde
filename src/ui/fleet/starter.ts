import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Berth } from '../../core/fleet/berth';
import { findCli, type Machine } from '../../core/launch/findProgram';
import { planLaunch, stateServer } from '../../core/launch/plan';
import { oneLine } from '../../core/model/text';
import type { Launcher } from '../../core/providers/launcher';
import type { Provider } from '../../core/providers/provider';
import { foldersIn } from '../../core/roots';
import { RelayFolder } from '../../hooks/relay/folder';
import type { RelayLaunch } from '../../hooks/relay/protocol';
import { throughRelay, withoutRelay, type TerminalCommand } from '../../hooks/relay/start';
import { asToastText, withoutIcons } from '../plainText';

const LONGEST_NAME = 40;

export type Launchable = Provider & { launcher: Launcher };

export interface FirstMessage {
  message?: string;
  files?: string[];
}

export function terminalNameOf(title: string): string {
  return withoutIcons(oneLine(title, LONGEST_NAME) ?? '');
}

/** Turns a berth into a terminal, as the user's settings say. */
export class Starter {
  readonly relays: RelayFolder;
  private hasRelays = true;

  constructor(
    private readonly machine: Machine & { home: string },
    ownHome: string,
    private readonly assets: string,
  ) {
    this.relays = new RelayFolder(join(ownHome, 'relays'));
  }

  /** Throws with the cause and the fix. With no provider, a shell. `launchId` is null unless there is a relay. */
  open(
    provider: Launchable | null,
    berth: Berth,
    first: FirstMessage,
    takesFocus: boolean,
  ): { terminal: vscode.Terminal; launchId: string | null } {
    const { launchId, command } = provider
      ? this.commandFor(this.plan(provider, berth, first))
      : { launchId: null, command: { cwd: berth.cwd } };
    const look = provider && {
      name: terminalNameOf(berth.title ?? provider.name),
      iconPath: new vscode.ThemeIcon('sparkle'),
    };
    const inEditor = vscode.workspace.getConfiguration('lookout').get('terminalLocation') === 'editor';
    const location = inEditor
      ? { viewColumn: vscode.ViewColumn.Active, preserveFocus: !takesFocus }
      : vscode.TerminalLocation.Panel;
    const terminal = vscode.window.createTerminal({ ...command, ...look, location });
    if (takesFocus) terminal.show();
    return { terminal, launchId };
  }

  doWithoutRelays(why: string): void {
    const message = `${why}. Sessions start without it, and Lookout types nothing into them.`;
    if (this.hasRelays) void vscode.window.showWarningMessage(asToastText(message));
    this.hasRelays = false;
  }

  private plan({ id, launcher, rootVariable }: Launchable, berth: Berth, first: FirstMessage): RelayLaunch {
    const settings = vscode.workspace.getConfiguration(`lookout.${id}`);
    const program = findCli(launcher, {
      ...this.machine,
      setting: { name: `lookout.${id}.command`, value: settings.get<string>('command') },
      extensionFolder: launcher.extension && vscode.extensions.getExtension(launcher.extension.id)?.extensionPath,
    });
    const server = settings.get<boolean>('updateState')
      ? stateServer(process.execPath, join(this.assets, 'lookout.cjs'))
      : null;
    const { sessionId, cwd, model, effort, prompted } = berth;
    const request = { sessionId, cwd, model, effort, stateServer: server, ...first };
    const launch = planLaunch(launcher, program, { kind: prompted ? 'resume' : 'new', ...request }, berth.id);
    // Only Lookout takes a list of folders there.
    const [root, another] = foldersIn(this.machine.env[rootVariable]);
    return root && another ? { ...launch, env: { ...launch.env, [rootVariable]: root } } : launch;
  }

  private commandFor(launch: RelayLaunch): { launchId: string | null; command: TerminalCommand } {
    if (!this.hasRelays) return { launchId: null, command: withoutRelay(launch) };
    return throughRelay(launch, {
      folder: this.relays,
      node: process.execPath,
      script: join(this.assets, 'relay.cjs'),
    });
  }
}

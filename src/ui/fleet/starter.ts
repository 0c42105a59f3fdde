import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Berth } from '../../core/fleet/berth';
import { findCli, type Machine, type Search } from '../../core/launch/findProgram';
import { planLaunch, stateServer } from '../../core/launch/plan';
import { oneLine } from '../../core/model/text';
import { profiles } from '../../core/providers/profiles';
import { variablesFor } from '../../core/roots';
import { RelayFolder } from '../../hooks/relay/folder';
import { findRelayNode, NO_RELAY_NODE } from '../../hooks/relay/node';
import type { RelayLaunch } from '../../hooks/relay/protocol';
import { throughRelay, withoutRelay, type TerminalCommand } from '../../hooks/relay/start';
import type { Launchable } from '../agents';
import { asToastText, withoutIcons } from '../plainText';

const LONGEST_NAME = 40;

export interface FirstMessage {
  message?: string;
  files?: string[];
}

export function terminalNameOf(title: string): string {
  return withoutIcons(oneLine(title, LONGEST_NAME) ?? '');
}

function builtIn(id: string) {
  return profiles.find((provider) => provider.id === id);
}

/** Turns a berth into a terminal, as the user's settings say. */
export class Starter {
  readonly relays: RelayFolder;
  /** Null once relays are known not to work, and undefined until the first is needed. */
  private relayNode?: string | null;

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
    // A tab that is still opening cannot take the focus.
    if (takesFocus && inEditor) void terminal.processId.then(() => terminal.exitStatus ?? terminal.show());
    return { terminal, launchId };
  }

  doWithoutRelays(why: string): void {
    const message = `${why}. Sessions start without it, and Lookout types nothing into them.`;
    if (this.relayNode !== null) void vscode.window.showWarningMessage(asToastText(message));
    this.relayNode = null;
  }

  /** Where to look for an agent's program. A guest has no setting: one that is not declared, any workspace could set. */
  searchFor({ id, launcher }: Launchable): Search {
    const name = `lookout.${id}.command`;
    return {
      ...this.machine,
      setting: builtIn(id) ? { name, value: vscode.workspace.getConfiguration().get<string>(name) } : null,
      extensionFolder: launcher.extension && vscode.extensions.getExtension(launcher.extension.id)?.extensionPath,
    };
  }

  private plan(provider: Launchable, berth: Berth, first: FirstMessage): RelayLaunch {
    const { id, launcher } = provider;
    const settings = vscode.workspace.getConfiguration(`lookout.${id}`);
    const program = findCli(launcher, this.searchFor(provider));
    const own = builtIn(id);
    const server =
      own && settings.get<boolean>('updateState') ? stateServer(process.execPath, join(this.assets, 'mcp.cjs')) : null;
    const { sessionId, cwd, model, effort, prompted } = berth;
    const request = { sessionId, cwd, model, effort, stateServer: server, ...first };
    const launch = planLaunch(launcher, program, { kind: prompted ? 'resume' : 'new', ...request }, berth.id);
    return { ...launch, env: { ...launch.env, ...(own && variablesFor(own, berth.root, this.machine)) } };
  }

  private commandFor(launch: RelayLaunch): { launchId: string | null; command: TerminalCommand } {
    const node = this.relayNode === undefined ? findRelayNode(this.machine, process.execPath) : this.relayNode;
    if (node === null) {
      this.doWithoutRelays(NO_RELAY_NODE);
      return { launchId: null, command: withoutRelay(launch) };
    }
    this.relayNode = node;
    return throughRelay(launch, { folder: this.relays, node, script: join(this.assets, 'relay.cjs') });
  }
}

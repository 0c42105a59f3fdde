import * as vscode from 'vscode';
import type { Claims } from '../../core/io/claims';
import type { Environment } from '../../core/providers/provider';
import { shellFor, targetsFor, type Feature, type SetupContext, type Target } from '../../hooks/setup';
import { withoutIcons } from '../plainText';

/** What the set-up code needs of the running extension. */
export interface SetupHost {
  /** Lookout's own folder. */
  home: string;
  assets: string;
  env: Environment;
  claims: Claims;
  roots(): readonly { agent: string; path: string }[];
  /** Has the engine look at everything again. */
  refresh(): void;
}

export function contextOf({ home, assets, env }: SetupHost): SetupContext {
  return { home, assets, shell: shellFor(process.platform, env) };
}

export function targetsOf(host: SetupHost, part?: Feature | 'settings'): Target[] {
  return targetsFor(
    host.roots().map(({ agent, path }) => ({ agent, root: path })),
    part,
  );
}

/** Asks only if there are several. Undefined if the user gives up. */
export async function pickTarget(targets: readonly Target[]): Promise<Target | undefined> {
  if (targets.length < 2) return targets[0];
  const items = targets.map((target) => ({ label: withoutIcons(target.root), target }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'For which folder?' }))?.target;
}

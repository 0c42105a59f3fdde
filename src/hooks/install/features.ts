import { existsSync } from 'node:fs';
import { causeOf } from '../../core/io/errors';
import { readText, targetOf, writePrivate } from '../edit/files';
import { JsonDocument } from '../edit/jsonDocument';
import { loadNotes } from '../edit/notes';
import { isInstalled, planEdit, type Plan, type Script } from '../edit/plan';
import { setupOf, type Target } from './agents';
import type { Feature, Installer, Layer, Obstacle } from './agentSetup';
import { readLayers } from './layers';
import { scriptNamed, type SetupContext } from './scripts';
import type { Shell } from './shells';

const TITLES: Record<Feature, { enable: string; disable: string }> = {
  hooks: { enable: 'Install hooks', disable: 'Remove hooks' },
  statusline: { enable: 'Wrap the status line', disable: 'Restore the status line' },
};

export interface FeatureStatus {
  feature: Feature;
  /**
   * `incomplete`: part of it is missing, or belongs to another Lookout folder; enabling it again mends that.
   * `replaced`: Lookout put it there and something else took it out; disabling it accepts that.
   * `unknown`: see `problem`.
   */
  state: 'on' | 'off' | 'incomplete' | 'replaced' | 'unknown';
  /** The setting that keeps it from running although it is there. */
  shadowedBy: Obstacle | null;
  problem: string | null;
  script: string;
}

export interface SetupStatus {
  agent: string;
  root: string;
  file: string;
  features: FeatureStatus[];
}

const enabledNote = (feature: Feature) => `enabled-${feature}`;

function installerOf(target: Target, feature: Feature): Installer {
  const installer = setupOf(target).installers[feature];
  if (!installer) throw new Error(`${target.agent} has no ${feature}`);
  return installer;
}

function featuresOf(target: Target): Feature[] {
  return Object.keys(setupOf(target).installers) as Feature[];
}

function shellOf({ shell }: SetupContext, target: Target): Shell {
  return setupOf(target).usesNativeShell ? (shell.native ?? shell) : shell;
}

export function scriptOf(context: SetupContext, target: Target, feature: Feature): Script {
  return scriptNamed({ ...context, shell: shellOf(context, target) }, installerOf(target, feature).script);
}

export function planEnable(context: SetupContext, target: Target, feature: Feature): Plan {
  const script = scriptOf(context, target, feature);
  const path = setupOf(target).userFile(target.root);
  const plan = planEdit({ home: context.home, path, title: TITLES[feature].enable, scripts: [script] }, (settings) => {
    installerOf(target, feature).enable(settings, shellOf(context, target), script.path);
    settings.notes.set(enabledNote(feature), null);
  });
  return { ...plan, afterwards: installerOf(target, feature).afterwards };
}

/** The script stays: a running session, another root or an undo may still need it. */
export function planDisable({ home }: SetupContext, target: Target, feature: Feature): Plan {
  const path = setupOf(target).userFile(target.root);
  return planEdit({ home, path, title: TITLES[feature].disable }, (settings) => {
    installerOf(target, feature).disable(settings);
    settings.notes.delete(enabledNote(feature));
  });
}

/** Brings the scripts that are already installed up to this version. It touches no settings. */
export function refreshScripts(context: SetupContext, target: Target): void {
  for (const script of featuresOf(target).map((feature) => scriptOf(context, target, feature)))
    if (existsSync(script.path) && !isInstalled(script)) writePrivate(script.path, script.text);
}

/** Writes nothing, and reports a file that it cannot use in place of throwing. */
export function setupStatus(context: SetupContext, target: Target): SetupStatus {
  const file = setupOf(target).userFile(target.root);
  const layers = readLayers(target);
  const features = featuresOf(target).map((feature) => statusOf(context, target, feature, layers));
  return { agent: target.agent, root: target.root, file, features };
}

function statusOf(context: SetupContext, target: Target, feature: Feature, layers: Layer[]): FeatureStatus {
  const installer = installerOf(target, feature);
  const script = scriptOf(context, target, feature).path;
  const file = setupOf(target).userFile(target.root);
  const status = { feature, shadowedBy: null, problem: layers[0]?.problem ?? null, script };
  try {
    const { text } = readText(file);
    const settings = new JsonDocument(text);
    if (!installer.isPresent(settings)) {
      const wasEnabled = loadNotes(context.home, targetOf(file)).notes.has(enabledNote(feature));
      return { ...status, state: wasEnabled ? 'replaced' : 'off' };
    }
    installer.enable(settings, shellOf(context, target), script);
    const state = settings.text === text && existsSync(script) ? 'on' : 'incomplete';
    return { ...status, state, shadowedBy: installer.obstacle(layers) };
  } catch (error) {
    return { ...status, state: 'unknown', problem: causeOf(error) };
  }
}

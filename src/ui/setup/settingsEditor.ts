import * as vscode from 'vscode';
import { causeOf } from '../../core/io/errors';
import { asNumber, asText, type JsonObject } from '../../core/model/json';
import {
  applyPlan,
  changesNothing,
  planSetting,
  planUndo,
  previewOf,
  readSettings,
  setupStatus,
  type FeatureStatus,
  type Plan,
  type Setting,
  type Target,
} from '../../hooks/setup';
import type { SettingsPage } from '../../protocol';
import { planSwitch } from './features';
import { contextOf, targetsOf, type SetupHost } from './host';

const FEATURES = {
  statusline: {
    label: 'Status line wrapper',
    about: 'Limits, and each session’s exact cost, context and cache expiry.',
  },
  hooks: { label: 'Hooks', about: 'The pending command, before the transcript has it.' },
};
const TROUBLES: Partial<Record<FeatureStatus['state'], string>> = {
  incomplete: 'Part of it is missing. Switch it on to mend it.',
  replaced: 'Something else took it out.',
};

/** The host's side of the settings tab. The page names things by their place in lists that were made here. */
export class SettingsEditor {
  private pending: Plan | null = null;
  /** The changes made here that are still in force, the latest last. */
  private readonly made: { id: string; title: string }[] = [];

  constructor(private readonly host: SetupHost) {}

  async answer(request: JsonObject): Promise<SettingsPage> {
    const targets = targetsOf(this.host, 'settings');
    const projects = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
    const chosen = targets[asNumber(request.root) ?? 0] ?? targets[0];
    if (!chosen) throw new Error('has found no folder whose settings it can change');
    const target = { ...chosen, project: projects[asNumber(request.project) ?? 0]?.uri.fsPath };
    const problem = await this.act(request, target).then(() => null, causeOf);
    const { files, settings } = readSettings(target, this.host.env);
    const { pending } = this;
    return {
      roots: targets.map(({ root }) => root),
      projects: projects.map(({ name }) => name),
      files,
      settings: settings.map(({ name, label, kind, scopes, ...setting }) => ({
        name,
        label,
        kind,
        scopes,
        inEffect: inEffect(setting),
      })),
      switches: setupStatus(contextOf(this.host), target).features.map(({ feature, state, shadowedBy }) => ({
        name: feature,
        ...FEATURES[feature],
        on: state === 'on',
        trouble: shadowedBy
          ? `“${shadowedBy.key}” in ${shadowedBy.file} keeps it from running.`
          : (TROUBLES[state] ?? null),
      })),
      preview: pending && { title: pending.title, diff: previewOf(pending), script: pending.scripts[0]?.text ?? null },
      undoable: this.made.at(-1)?.title ?? null,
      problem: problem && `${problem.charAt(0).toUpperCase()}${problem.slice(1)}.`,
    };
  }

  private async act(request: JsonObject, target: Target): Promise<void> {
    const { home } = this.host;
    const { pending } = this;
    const last = this.made.at(-1);
    if (request.action === 'show') return;
    this.pending = null;
    if (request.action === 'apply' && pending) {
      const applied = await applyPlan(pending);
      if (applied) this.made.push({ id: applied.id, title: pending.title });
    } else if (request.action === 'undo' && last) {
      await applyPlan(planUndo(home, last.id));
      this.made.pop();
    } else {
      const plan = this.planOf(request, target);
      this.pending = plan && !changesNothing(plan) ? plan : null;
    }
  }

  private planOf({ action, name, value, scope, on }: JsonObject, target: Target): Plan | null {
    if (action === 'switch' && (name === 'hooks' || name === 'statusline'))
      return planSwitch(this.host, target, name, on === true);
    if (action !== 'set' || (scope !== 'user' && scope !== 'project' && scope !== 'local')) return null;
    return planSetting(this.host.home, target, { name: asText(name) ?? '', value: asText(value), scope });
  }
}

function inEffect({ value, source, variable }: Pick<Setting, 'value' | 'source' | 'variable'>): string {
  if (source === 'default') return value === null ? 'The agent’s default' : `${value}, by default`;
  return `${value ?? ''}, from ${variable ?? `the ${source} scope`}`;
}

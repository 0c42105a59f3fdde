import { resolve } from 'node:path';
import { isFolder, realPath } from '../core/io/paths';
import { UNKNOWN } from '../format';
import {
  planDisable,
  planEnable,
  planSetting,
  planUndo,
  readSettings,
  scriptOf,
  setupStatus,
  shellFor,
  targetsFor,
  type Feature,
  type FeatureStatus,
  type Scope,
  type Setting,
  type SetupContext,
  type Target,
} from '../hooks/setup';
import type { Host } from './host';
import { carryOut, printLines } from './setupConfirm';
import { renderTable, type Column } from './table';

export interface SetupOptions {
  root?: string;
  project?: string;
  scope?: Scope;
  yes?: boolean;
  json?: boolean;
}

function contextOf({ home, assets, env }: Host): SetupContext {
  return { home, assets, shell: shellFor(process.platform, env) };
}

function targetsOf({ roots }: Host, options: SetupOptions, part?: Feature | 'settings'): Target[] {
  const project = resolve(options.project ?? '.');
  if (!isFolder(project)) throw new Error(`there is no folder at ${project}`);
  const known = targetsFor(
    roots.map(({ provider, path }) => ({ agent: provider.id, root: path, project })),
    part,
  );
  const chosen = known.filter(({ root }) => options.root === undefined || root === realPath(options.root));
  if (chosen.length === 0) throw new Error(`--root must be one of ${known.map(({ root }) => root).join(', ')}`);
  return chosen;
}

function stateInWords({ feature, state, shadowedBy }: FeatureStatus): string {
  const enable = `"lookout setup enable ${feature}"`;
  const words = {
    on: 'on',
    off: 'off',
    unknown: 'unknown',
    incomplete: `incomplete; ${enable} mends it`,
    replaced: `replaced by something else; ${enable} puts it back`,
  }[state];
  return shadowedBy ? `${words}, but shadowed by "${shadowedBy.key}" in ${shadowedBy.file}` : words;
}

export function showStatus(host: Host, options: SetupOptions): void {
  const { terminal } = host;
  const roots = targetsOf(host, options).map((target) => setupStatus(contextOf(host), target));
  if (options.json) terminal.printJson({ roots });
  else {
    for (const { file, features } of roots) {
      terminal.print(terminal.paint(file, 'bold'));
      for (const status of features)
        terminal.print(terminal.paint(`  ${status.feature.padEnd(12)}${stateInWords(status)}`));
    }
  }
  failOn(roots.flatMap(({ file, features }) => features.map(({ problem }) => ({ file, problem }))));
}

export function showSettings(host: Host, options: SetupOptions): void {
  const { terminal, env } = host;
  const roots = targetsOf(host, options, 'settings').map((target) => ({ ...target, ...readSettings(target, env) }));
  const columns: Column<Setting>[] = [
    { header: 'Setting', text: ({ name }) => name },
    { header: 'Value', text: ({ value }) => String(value ?? UNKNOWN), minWidth: 12 },
    { header: 'From', text: ({ source, variable }) => variable ?? source },
    { header: 'Choices', text: ({ scopes }) => scopes[0]?.choices.join(', ') ?? '', minWidth: 20, dropOrder: 1 },
  ];
  if (options.json) terminal.printJson({ roots });
  else {
    for (const { root, settings } of roots)
      terminal.print([terminal.paint(root, 'bold'), ...renderTable(terminal, columns, settings)].join('\n'));
  }
  failOn(roots.flatMap(({ files }) => files));
}

function failOn(files: readonly { file: string; problem: string | null }[]): void {
  const problems = new Set(files.flatMap(({ file, problem }) => (problem ? `could not use ${file}: ${problem}` : [])));
  if (problems.size > 0) throw new AggregateError(problems);
}

export function showScript(host: Host, feature: Feature): void {
  const texts = targetsOf(host, {}, feature).map((target) => scriptOf(contextOf(host), target, feature).text);
  for (const text of new Set(texts)) printLines(host.terminal, text);
}

export function switchFeature(host: Host, feature: Feature, on: boolean, options: SetupOptions): Promise<void> {
  const plan = on ? planEnable : planDisable;
  const planners = targetsOf(host, options, feature).map((target) => () => plan(contextOf(host), target, feature));
  return carryOut(host, planners, options.yes);
}

export function changeSetting(host: Host, name: string, value: string | null, options: SetupOptions): Promise<void> {
  const change = { name, value, scope: options.scope ?? 'user' };
  const planners = targetsOf(host, options, 'settings').map((target) => () => planSetting(host.home, target, change));
  return carryOut(host, planners, options.yes);
}

export function undo(host: Host, options: SetupOptions): Promise<void> {
  return carryOut(host, [() => planUndo(host.home)], options.yes);
}

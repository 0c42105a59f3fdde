import * as vscode from 'vscode';
import { asObject, asObjects, asText } from '../core/model/json';
import { providers } from '../core/providers';
import type { Provider } from '../core/providers/provider';
import { foldersIn } from '../core/roots';

function rootsSetting({ id }: Provider): string {
  return `lookout.${id}.roots`;
}

export function affectsRoots(change: vscode.ConfigurationChangeEvent): boolean {
  const settings = providers.flatMap((provider) => [rootsSetting(provider), provider.environmentSetting ?? []].flat());
  return settings.some((setting) => change.affectsConfiguration(setting));
}

export function showsLimitsOf(agent: string): boolean {
  return vscode.workspace.getConfiguration().get(`lookout.${agent}.showLimits`) !== false;
}

/** The folders that the user has named in settings, by provider id. */
export function extraRoots(): Record<string, string[]> {
  return Object.fromEntries(
    providers.map((provider) => {
      const own = [vscode.workspace.getConfiguration().get<unknown>(rootsSetting(provider))].flat();
      return [
        provider.id,
        [...own.flatMap((path) => asText(path) ?? []), ...foldersIn(variableInAgentExtension(provider))],
      ];
    }),
  );
}

/** Only the user's own value counts: a cloned repository must not choose which folders are read. */
function variableInAgentExtension({ environmentSetting, rootVariable }: Provider): string | undefined {
  if (!environmentSetting) return undefined;
  const variables = vscode.workspace.getConfiguration().inspect<unknown>(environmentSetting)?.globalValue;
  const listed = asObjects(variables).findLast(({ name }) => name === rootVariable)?.value;
  return asText(listed ?? asObject(variables)[rootVariable]) ?? undefined;
}

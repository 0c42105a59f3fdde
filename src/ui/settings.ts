import * as vscode from 'vscode';
import { asObject, asObjects, asText } from '../core/model/json';
import { profiles } from '../core/providers/profiles';
import type { Profile } from '../core/providers/provider';
import { foldersIn } from '../core/roots';

function rootsSetting({ id }: Profile): string {
  return `lookout.${id}.roots`;
}

export function affectsRoots(change: vscode.ConfigurationChangeEvent): boolean {
  const settings = profiles.flatMap((profile) => [rootsSetting(profile), profile.environmentSetting ?? []].flat());
  return settings.some((setting) => change.affectsConfiguration(setting));
}

export function showsLimitsOf(agent: string): boolean {
  return vscode.workspace.getConfiguration().get(`lookout.${agent}.showLimits`) !== false;
}

/** The folders that the user has named in settings, by provider id. */
export function extraRoots(): Record<string, string[]> {
  return Object.fromEntries(
    profiles.map((profile) => {
      const own = [vscode.workspace.getConfiguration().get<unknown>(rootsSetting(profile))].flat();
      return [
        profile.id,
        [...own.flatMap((path) => asText(path) ?? []), ...foldersIn(variableInAgentExtension(profile))],
      ];
    }),
  );
}

/** Only the user's own value counts: a cloned repository must not choose which folders are read. */
function variableInAgentExtension({ environmentSetting, rootVariable }: Profile): string | undefined {
  if (!environmentSetting) return undefined;
  const variables = vscode.workspace.getConfiguration().inspect<unknown>(environmentSetting)?.globalValue;
  const listed = asObjects(variables).findLast(({ name }) => name === rootVariable)?.value;
  return asText(listed ?? asObject(variables)[rootVariable]) ?? undefined;
}

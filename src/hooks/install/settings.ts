import { isFolder } from '../../core/io/paths';
import { asObject, asText } from '../../core/model/json';
import type { Environment } from '../../core/providers/provider';
import { planEdit, type Plan } from '../edit/plan';
import { setupOf, type Target } from './agents';
import type { Layer, Scope, SettingRule, SettingValue } from './agentSetup';
import { accepted, expectation, filesOf, nameOf, readLayers, valueIn } from './layers';

export interface Setting extends Pick<SettingRule, 'label' | 'kind'> {
  name: string;
  /** What a new session would use; null if the agent decides. */
  value: SettingValue | null;
  source: Scope | 'environment' | 'default';
  /** The variable that decides, when `source` is `environment`. */
  variable: string | null;
  /** For each scope of the target: what its file says, and what it may say. */
  scopes: { scope: Scope; value: SettingValue | null; choices: SettingValue[] }[];
}

export interface SettingsView {
  /** `problem` is why the agent ignores a file. */
  files: Omit<Layer, 'values'>[];
  settings: Setting[];
}

export interface SettingChange {
  name: string;
  /** Null removes the setting from that scope. A number may be given as text. */
  value: SettingValue | null;
  scope: Scope;
}

const isAllowed = (rule: SettingRule, scope: Scope, value: SettingValue) =>
  scope === 'user' || !rule.userOnly?.includes(value);

/** `env` is what the agent would be started with. */
export function readSettings(target: Target, env: Environment): SettingsView {
  const layers = readLayers(target);
  const variables = Object.assign({}, env, ...layers.map(({ values }) => asObject(values.env))) as Environment;
  return {
    files: layers.map(({ scope, file, problem }) => ({ scope, file, problem })),
    settings: setupOf(target).settings.map((rule) => describe(rule, layers, variables)),
  };
}

function describe(rule: SettingRule, layers: readonly Layer[], variables: Environment): Setting {
  const scopes = layers.map(({ scope, values }) => {
    const value = accepted(rule, valueIn(values, rule));
    const choices = rule.choices.filter((choice) => isAllowed(rule, scope, choice));
    return { scope, value: value !== null && isAllowed(rule, scope, value) ? value : null, choices };
  });
  const setting = { name: nameOf(rule), label: rule.label, kind: rule.kind, scopes };
  const { variable } = rule;
  const forced = variable && asText(variables[variable]);
  if (variable && forced) return { ...setting, value: forced, source: 'environment', variable };
  const decisive = scopes.findLast(({ value }) => value !== null);
  return { ...setting, value: decisive?.value ?? rule.fallback, source: decisive?.scope ?? 'default', variable: null };
}

/** Throws for a value that the agent would not take: one bad value can make it ignore the whole file. */
export function planSetting(home: string, target: Target, { name, value, scope }: SettingChange): Plan {
  const rules = setupOf(target).settings;
  const rule = rules.find((candidate) => nameOf(candidate) === name);
  if (!rule) throw new Error(`"${name}" is none of ${rules.map(nameOf).join(', ')}`);
  const path = filesOf(target).find((layer) => layer.scope === scope)?.file;
  if (!path) throw new Error(`the ${scope} scope needs a project folder other than the home folder`);
  if (scope !== 'user' && !isFolder(target.project ?? ''))
    throw new Error(`there is no folder at ${target.project ?? ''}`);
  if (value === null)
    return planEdit({ home, path, title: `Remove ${name}` }, (settings) => settings.remove(rule.path));

  const typed = String(value).trim();
  const valid = /^[!-~]+$/.test(typed) ? accepted(rule, rule.kind === 'days' ? Number(typed) : typed) : null;
  if (valid === null) throw new Error(`${expectation(rule)}, not ${JSON.stringify(value)}`);
  if (!isAllowed(rule, scope, valid)) throw new Error(`"${name}" can be ${valid} only in the user scope`);
  return planEdit({ home, path, title: `Set ${name} to ${valid}` }, (settings) => settings.set(rule.path, valid));
}

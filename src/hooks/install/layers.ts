import { causeOf } from '../../core/io/errors';
import { realPath } from '../../core/io/paths';
import { asObject, type JsonObject } from '../../core/model/json';
import { readText } from '../edit/files';
import { JsonDocument } from '../edit/jsonDocument';
import { setupOf, type Target } from './agents';
import type { Layer, Scope, SettingRule, SettingValue } from './agentSetup';

export const nameOf = (rule: SettingRule) => rule.path.join('.');

export function valueIn(values: JsonObject, rule: SettingRule): unknown {
  return rule.path.reduce<unknown>((value, key) => asObject(value)[key], values);
}

/** The value in its usual spelling; null if the agent does not take it. */
export function accepted(rule: SettingRule, value: unknown): SettingValue | null {
  if (rule.kind === 'days') return typeof value === 'number' && Number.isSafeInteger(value) && value > 0 ? value : null;
  if (typeof value !== 'string') return null;
  if (rule.kind === 'text') return value;
  return rule.choices.find((choice) => choice === value || choice === rule.aliases?.[value]) ?? null;
}

export function expectation(rule: SettingRule): string {
  const choices = rule.choices.join(', ');
  const wanted = {
    days: 'a whole number of days, from 1',
    text: `a name, such as ${choices}`,
    choice: `one of ${choices}`,
  };
  return `"${nameOf(rule)}" must be ${wanted[rule.kind]}`;
}

/** The file of each scope, from the weakest on. */
export function filesOf(target: Target): { scope: Scope; file: string }[] {
  const setup = setupOf(target);
  const user = { scope: 'user', file: setup.userFile(target.root) } as const;
  if (target.project === undefined || !setup.projectFiles) return [user];
  const files = setup.projectFiles(target.project);
  const others = (['project', 'local'] as const).map((scope) => ({ scope, file: files[scope] }));
  // In the home folder, the project's file is the user's own.
  return [user, ...others.filter(({ file }) => realPath(file) !== realPath(user.file))];
}

export function readLayers(target: Target): Layer[] {
  const rules = setupOf(target).settings;
  return filesOf(target).map(({ scope, file }) => {
    try {
      const values = asObject(new JsonDocument(readText(file).text).get([]));
      const broken = rules.find((rule) => {
        const value = valueIn(values, rule);
        return rule.voidsFile && value !== undefined && accepted(rule, value) === null;
      });
      return broken
        ? { scope, file, values: {}, problem: expectation(broken) }
        : { scope, file, values, problem: null };
    } catch (error) {
      return { scope, file, values: {}, problem: causeOf(error) };
    }
  });
}

// A filter that names nothing in the history is a typing mistake, and must not look like a period with no usage.
import { realPath } from '../core/io/paths';
import type { Ledger } from '../core/history/ledger';
import type { Provider } from '../core/providers/provider';
import { folderName } from '../core/view/wording';

const MOST_SUGGESTIONS = 20;

type History = readonly { provider: Provider; ledger: Ledger }[];

/** By id in any spelling, by display name, or by a word of the id such as "opus". Never by part of a version. */
export function modelsNamed(name: string, history: History): Set<string> {
  const wanted = name.toLowerCase();
  const all = history.flatMap(({ provider, ledger }) => [...ledger.table.models()].map((id) => ({ provider, id })));
  const matching = all.filter(
    ({ provider, id }) =>
      provider.prices.canonical(id) === provider.prices.canonical(name) ||
      provider.habits.modelName(id).toLowerCase().replace(/\W/g, '-') === wanted.replace(/\W/g, '-') ||
      (/^[a-z]+$/.test(wanted) && id.toLowerCase().split(/\W/).includes(wanted)),
  );
  return found(
    'model',
    name,
    matching.map(({ id }) => id),
    all.map(({ id }) => id),
  );
}

export function projectsNamed(name: string, history: History): Set<string> {
  const all = history.flatMap(({ ledger }) => [...ledger.sessions.values()].flatMap(({ project }) => project ?? []));
  const path = realPath(name);
  const matching = all.filter(
    (project) => project === name || project === path || folderName(project).toLowerCase() === name.toLowerCase(),
  );
  return found('project', name, matching, all.map(folderName));
}

function found(kind: string, name: string, matching: string[], known: string[]): Set<string> {
  if (matching.length > 0) return new Set(matching);
  const names = [...new Set(known)].sort();
  const more = names.length > MOST_SUGGESTIONS ? `, and more: see --by ${kind}` : '';
  throw new Error(
    `the history has no ${kind} "${name}"; it has ${names.slice(0, MOST_SUGGESTIONS).join(', ') || 'none'}${more}`,
  );
}

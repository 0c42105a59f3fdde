import type { JSONPath } from 'jsonc-parser';
import { asObject } from '../../core/model/json';
import type { JsonDocument } from '../edit/jsonDocument';
import { runsScript } from './scripts';

// Hooks are kept as { hooks: { <event>: [{ matcher?, hooks: [<handler>] }] } }.

export const HOOK_SCRIPT = 'hook';

interface OwnHandler {
  event: string;
  command: string;
  /** The handler, or its group if that holds nothing else. */
  path: JSONPath;
}

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function ownHandlers(settings: JsonDocument): OwnHandler[] {
  return Object.entries(asObject(settings.get(['hooks']))).flatMap(([event, groups]) =>
    asList(groups).flatMap((group, groupIndex) =>
      asList(asObject(group).hooks).flatMap((handler, index, handlers) => {
        const { command } = asObject(handler);
        const path = ['hooks', event, groupIndex, ...(handlers.length > 1 ? ['hooks', index] : [])];
        return runsScript(command, HOOK_SCRIPT) ? [{ event, command: String(command), path }] : [];
      }),
    ),
  );
}

/** Leaves one handler of ours on each event, after the user's own, and none on any other. */
export function placeHandlers(settings: JsonDocument, events: readonly string[], handler: { command: string }): void {
  const isRight = ({ event, command }: OwnHandler, index: number, all: OwnHandler[]) =>
    events.includes(event) && command === handler.command && all.findIndex((one) => one.event === event) === index;
  removeHandlers(settings, (...found) => !isRight(...found));
  const placed = ownHandlers(settings).map(({ event }) => event);
  for (const event of events) if (!placed.includes(event)) settings.append(['hooks', event], { hooks: [handler] });
}

export function removeHandlers(
  settings: JsonDocument,
  isUnwanted: (handler: OwnHandler, index: number, all: OwnHandler[]) => boolean = () => true,
): void {
  // Each removal shifts the paths of the rest.
  for (let found; (found = ownHandlers(settings).findLast(isUnwanted));) settings.remove(found.path);
}

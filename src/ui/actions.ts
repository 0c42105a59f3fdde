import type { Row } from '../protocol/projects';
import type { Agents } from './agents';

export type Action = 'resume' | 'read' | 'rename' | 'archive' | 'unarchive' | 'delete';

/** What can be done with a closed session. `isKept` is false once its transcript is gone. */
export function actionsOn(
  agents: Agents,
  { agent, cwd, archived }: Pick<Row, 'agent' | 'cwd' | 'archived'>,
  isKept = true,
): Action[] {
  const provider = agents.find(agent);
  const keeper = isKept || agents.guest(agent) ? provider?.keeper : undefined;
  const offers: Record<Action, boolean> = {
    resume: !archived && cwd !== null && provider?.launcher?.resumes === true,
    read: agents.canRead(agent),
    rename: !archived && keeper?.rename !== undefined,
    archive: !archived && keeper?.archive !== undefined,
    unarchive: archived && keeper?.unarchive !== undefined,
    delete: keeper?.delete !== undefined,
  };
  return (Object.keys(offers) as Action[]).filter((action) => offers[action]);
}

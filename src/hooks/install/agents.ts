import { isFolder } from '../../core/io/paths';
import type { AgentSetup, Feature } from './agentSetup';
import { claudeSetup } from './claude';
import { codexSetup } from './codex';

const SETUPS: Readonly<Record<string, AgentSetup>> = { claude: claudeSetup, codex: codexSetup };

/** One folder of one agent, and the project whose own settings should count. */
export interface Target {
  /** A provider's id. */
  agent: string;
  root: string;
  project?: string;
}

/**
 * Those of the agents that have this part, or any part. An agent that has never run here is left out, unless that is
 * true of them all: then the first stands.
 */
export function targetsFor(all: readonly Target[], part?: Feature | 'settings'): Target[] {
  const able = all.filter(({ agent }) => {
    const setup = Object.hasOwn(SETUPS, agent) ? SETUPS[agent] : undefined;
    return part === 'settings' ? setup?.settings.length : part ? setup?.installers[part] : setup;
  });
  const agents = able.filter(({ root }) => isFolder(root)).map(({ agent }) => agent);
  return able.filter(({ agent }) => (agents.length > 0 ? agents.includes(agent) : agent === able[0]?.agent));
}

export function setupOf({ agent }: Target): AgentSetup {
  const setup = SETUPS[agent];
  if (!setup) throw new Error(`Lookout cannot change the settings of ${agent}`);
  return setup;
}

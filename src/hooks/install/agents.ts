import type { AgentSetup } from './agentSetup';
import { claudeSetup } from './claude';

const SETUPS: Readonly<Record<string, AgentSetup>> = { claude: claudeSetup };

/** One folder of one agent, and the project whose own settings should count. */
export interface Target {
  /** A provider's id. */
  agent: string;
  root: string;
  project?: string;
}

export function canSetUp(agent: string): boolean {
  return Object.hasOwn(SETUPS, agent);
}

export function setupOf({ agent }: Target): AgentSetup {
  const setup = SETUPS[agent];
  if (!setup) throw new Error(`Lookout cannot change the settings of ${agent}`);
  return setup;
}

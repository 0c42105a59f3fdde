import { MINUTE } from '../../../format';
import type { Habits } from '../../advisor/rule';
import { modelName, parseModel } from './models';

const TOP_TIER = new Set(['opus', 'fable', 'mythos']);

export const habits: Habits = {
  compactCommand: '/compact',
  memoryFile: 'CLAUDE.md',
  cacheLifetime: 5 * MINUTE,
  lighterModel: (model) => (TOP_TIER.has(parseModel(model)?.family ?? '') ? 'claude-sonnet-5-6' : null),
  modelName,
};

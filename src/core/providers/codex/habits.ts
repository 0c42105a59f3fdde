import { MINUTE } from '../../../format';
import type { Habits } from '../../advisor/rule';
import { BASELINE } from './context';
import { canonicalModel, modelName } from './models';

export const habits: Habits = {
  compactCommand: '/compact',
  memoryFile: 'AGENTS.md',
  cacheLifetime: 30 * MINUTE,
  contextBaseline: BASELINE,
  lighterModel: (model) => (canonicalModel(model).endsWith('-astra') ? 'gpt-6.2-sol' : null),
  modelName,
};

import type { Choice } from '../../api';

/** The levels that most agents have. */
export const EFFORTS: readonly Choice[] = [
  { value: 'low', label: 'Low', description: 'Quick answers, with little thinking' },
  { value: 'medium', label: 'Medium', description: 'A balance of speed and depth' },
  { value: 'high', label: 'High', description: 'More thinking' },
  { value: 'xhigh', label: 'Extra high', description: 'Much more thinking' },
  { value: 'max', label: 'Maximum', description: 'The most thinking, and the most tokens' },
];

import { claude } from './claude';
import type { Provider } from './provider';

export const providers: readonly Provider[] = [claude];

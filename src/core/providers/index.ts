import { claude } from './claude';
import { codex } from './codex';
import type { Provider } from './provider';

export const providers: readonly Provider[] = [claude, codex];

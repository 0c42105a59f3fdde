import { profile as claude } from './claude/profile';
import { profile as codex } from './codex/profile';
import type { Profile } from './provider';

/** The built-in agents without their readers, which the extension host would only pay to load. */
export const profiles: readonly Profile[] = [claude, codex];

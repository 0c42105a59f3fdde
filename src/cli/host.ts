import type { Environment } from '../core/providers/provider';
import type { Root } from '../core/roots';
import type { Terminal } from './terminal';

/** What the entry point learns from its surroundings and hands to every command. */
export interface Host {
  env: Environment;
  version: string;
  /** The folder of the built files. */
  assets: string;
  /** Lookout's own folder. */
  home: string;
  userHome: string;
  roots: readonly Root[];
  terminal: Terminal;
  /** Standard input, opened only when asked for. */
  input(): NodeJS.ReadableStream;
}

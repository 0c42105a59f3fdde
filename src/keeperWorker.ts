// The thread on which the extension renames, moves and deletes closed sessions. It runs one errand, and ends.
import { parentPort, workerData } from 'node:worker_threads';
import { lookoutHome } from './core/config';
import type { EngineSetup } from './core/engineThread';
import { Custodian } from './core/keeping/custodian';
import type { Errand } from './core/keeping/errand';
import { providers } from './core/providers';
import { findRoots } from './core/roots';

const { setup, errand } = workerData as { setup: EngineSetup; errand: Errand };
const { env, home, extraRoots } = setup;
const roots = findRoots(providers, env, home, extraRoots);

void new Custodian({ roots, env, home: lookoutHome(env, home) })
  .run(errand)
  .then((outcomes) => parentPort?.postMessage(outcomes));

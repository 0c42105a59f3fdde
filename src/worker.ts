// The engine's thread. Every read and parse happens here, so that the extension host never waits on a transcript.
import { parentPort, workerData } from 'node:worker_threads';
import { Engine } from './core/engine';
import type { EngineSetup } from './core/engineThread';
import type { Snapshot } from './core/model/snapshot';
import { providers } from './core/providers';
import { findRoots } from './core/roots';
import { changesBetween } from './core/wire';

const { env, home, extraRoots } = workerData as EngineSetup;
const engine = new Engine({ roots: findRoots(providers, env, home, extraRoots), env, scope: 'today' });
let sent: Snapshot | null = null;

parentPort?.on('message', () => engine.refresh());
engine.watch((snapshot) => {
  parentPort?.postMessage(changesBetween(sent, snapshot));
  sent = snapshot;
});

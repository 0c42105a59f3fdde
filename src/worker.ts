// The engine's thread. Every read and parse happens here, so that the extension host never waits on a transcript.
import { parentPort, workerData } from 'node:worker_threads';
import { lookoutHome } from './core/config';
import { Engine } from './core/engine';
import type { EngineSetup } from './core/engineThread';
import { Enquiries } from './core/enquiries';
import { historyOnThread } from './core/history/thread';
import { lowerThreadPriority } from './core/io/threadPriority';
import type { Snapshot } from './core/model/snapshot';
import { providers } from './core/providers';
import { findRoots } from './core/roots';
import { changesBetween, type FromEngine, type ToEngine } from './core/wire';

/** On a machine with few cores, parsing would slow the editor while it builds the view for the first cards. */
const WEBVIEW_HEAD_START = 200;

lowerThreadPriority(5);
const { env, home, extraRoots } = workerData as EngineSetup;
const [roots, ownHome] = [findRoots(providers, env, home, extraRoots), lookoutHome(env, home)];
const history = historyOnThread(__dirname, ownHome, roots);
const engine = new Engine({ roots, env, scope: 'today', home: ownHome, history });
const enquiries = new Enquiries(engine);
const withdrawals = new Map<number, () => void>();
const post = (message: FromEngine) => parentPort?.postMessage(message);
let sent: Snapshot | null = null;

parentPort?.on('message', (message: ToEngine) => {
  if (message === 'refresh') return engine.refresh();
  if ('guest' in message) return engine.hear(message);
  const { ticket, question } = message;
  withdrawals.get(ticket)?.();
  withdrawals.delete(ticket);
  if (question)
    withdrawals.set(
      ticket,
      enquiries.ask(question, (answer) => post({ ticket, answer })),
    );
});
engine.watch((snapshot) => {
  post({ changes: changesBetween(sent, snapshot) });
  sent = snapshot;
}, WEBVIEW_HEAD_START);

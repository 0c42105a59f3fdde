// The thread that scans transcripts for the usage history: as a helper to another, or for the whole update.
import { parentPort, workerData } from 'node:worker_threads';
import { scan } from './core/history/scan';
import type { HistoryMessage, HistoryTask, ThreadUpdate } from './core/history/thread';
import { updateHistory } from './core/history/update';
import { causeOf } from './core/io/errors';
import { lowerThreadPriority } from './core/io/threadPriority';
import { providers } from './core/providers';
import type { Provider } from './core/providers/provider';

/** A scan shorter than this is over before anyone could read about it. */
const WORTH_MENTIONING = 50e6;

const task = workerData as HistoryTask;
const post = (message: HistoryMessage<unknown>) => parentPort?.postMessage(message);

function providerOf(id: string): Provider {
  const provider = providers.find((candidate) => candidate.id === id);
  if (!provider) throw new Error(`there is no provider "${id}"`);
  return provider;
}

async function update({ home, roots, editions }: HistoryTask & { type: 'update' }): Promise<ThreadUpdate> {
  lowerThreadPriority(15);
  const result: ThreadUpdate = { ledgers: [], warnings: [], editions: [] };
  let posted = -1;
  const onProgress = (read: number, all: number) => {
    const progress = Math.floor((20 * read) / all) / 20;
    if (all > WORTH_MENTIONING && progress !== posted) post({ progress: (posted = progress) });
  };
  for (const [index, { providerId, ...root }] of roots.entries()) {
    try {
      const { ledger, growth, warnings } = await updateHistory(
        { ...root, provider: providerOf(providerId) },
        { home, onProgress },
      );
      const { table, sessions } = (growth.from === editions[index] ? growth.added : ledger).toData();
      result.editions[index] = growth.to;
      result.ledgers.push({ agent: providerId, table, sessions });
      result.warnings.push(...warnings);
    } catch (error) {
      result.warnings.push(causeOf(error));
    }
  }
  return result;
}

if (task.type === 'scan') post({ result: scan(providerOf(task.plan.providerId), task.plan) });
else void update(task).then((result) => post({ result }));

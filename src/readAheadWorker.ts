// The thread that reads files ahead of a scan. It has a bundle of its own, since the scan waits for it to start.
import { workerData } from 'node:worker_threads';
import { sendLines, type ReadAheadTask } from './core/io/readAhead';

sendLines(workerData as ReadAheadTask);

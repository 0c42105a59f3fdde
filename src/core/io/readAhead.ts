// Reading files and finding their lines is a third of a scan, and takes so little code that a second thread has next to
// nothing to compile. This runs a `LineTail` on one thread for a sink on another.
import { SECOND } from '../../format';
import { newConveyor, Receiver, Sender, type Conveyor } from './conveyor';
import { giveLine, isWholeLine, LineTail, newCheckpoint, startOver, type Checkpoint, type LineSink } from './lineTail';

const PATIENCE = 3 * SECOND;
const Kind = { line: 1, skip: 2, restart: 3, sliceEnd: 4, failure: 5 } as const;

export interface ReadAheadTask {
  paths: string[];
  sliceBytes: number;
  conveyor: Conveyor;
}

export interface FileTimes {
  birthtimeMs: number;
  mtimeMs: number;
}

interface SliceEnd {
  checkpoint: Checkpoint;
  /** Null while there is more. */
  times: FileTimes | null;
}

/** The reading thread's part: every line of each file, in order. */
export function sendLines({ paths, sliceBytes, conveyor }: ReadAheadTask): void {
  const sender = new Sender(conveyor);
  const tail = new LineTail();
  const send = (kind: number, text = '') => sender.put(kind, Buffer.from(text));
  const sink: LineSink = {
    line: (bytes, start, end) => sender.put(Kind.line, bytes, start, end),
    lastLine(bytes, start, end) {
      const isWhole = isWholeLine(bytes, start, end);
      if (isWhole) sink.line(bytes, start, end);
      return isWhole;
    },
    skip: (reason) => send(Kind.skip, reason),
    restart: () => send(Kind.restart),
  };
  // V8 would compile this whole function for a loop here, and gain nothing.
  paths.forEach((path) => {
    try {
      for (const slice: SliceEnd = { checkpoint: newCheckpoint(), times: null }; !slice.times;) {
        const stats = tail.read(path, slice.checkpoint, sink, sliceBytes);
        slice.times = stats && { birthtimeMs: stats.birthtimeMs, mtimeMs: stats.mtimeMs };
        send(Kind.sliceEnd, JSON.stringify(slice));
      }
    } catch {
      // The other thread then tries the file itself, and reports the cause.
      send(Kind.failure);
    }
  });
  sender.flush();
}

/** The lines of files that another thread reads from their starts. Ask for the files in the order of `paths`. */
export class ReadAhead {
  readonly task: ReadAheadTask;
  private readonly receiver: Receiver;
  private next = 0;

  constructor(paths: string[], sliceBytes: number, patience = PATIENCE) {
    this.task = { paths, sliceBytes, conveyor: newConveyor() };
    this.receiver = new Receiver(this.task.conveyor, patience);
  }

  has(path: string): boolean {
    return this.task.paths[this.next] === path;
  }

  /**
   * Does as `LineTail.read`, for the file that it has. If the other thread fails or falls silent, the checkpoint and the
   * sink start afresh, and it no longer has that file.
   */
  read(checkpoint: Checkpoint, sink: LineSink): FileTimes | null {
    const { receiver, next } = this;
    const text = () => receiver.bytes.toString('utf8', receiver.start, receiver.end);
    // Unless this slice's end is reached, nothing tells where a later file begins.
    this.next = -1;
    let kind = receiver.take();
    for (; kind !== null && kind < Kind.sliceEnd; kind = receiver.take()) {
      if (kind === Kind.line) giveLine(receiver.bytes, receiver.start, receiver.end, sink);
      else if (kind === Kind.skip) sink.skip(text());
      else sink.restart();
    }
    if (kind === Kind.sliceEnd) {
      const slice = JSON.parse(text()) as SliceEnd;
      Object.assign(checkpoint, slice.checkpoint);
      this.next = slice.times ? next + 1 : next;
      return slice.times;
    }
    if (kind === Kind.failure) this.next = next + 1;
    startOver(checkpoint, sink);
    return null;
  }
}

// Carries records from one thread to another through shared memory, a tray at a time. Both ends block when they must
// wait. A message for each record, or even for each tray, would cost the receiver much of what a second thread saves.

const TRAYS = 6;
const TRAY_BYTES = 512 * 1024;
/** A record is its kind, its length, and its bytes. Only one that is longer than a tray runs on into the next. */
const HEAD_BYTES = 5;
const END_OF_TRAY = 0;
/** The slots of `Conveyor.counters`. Each counts trays. */
const SENT = 0;
const EMPTIED = 1;

export interface Conveyor {
  trays: SharedArrayBuffer;
  counters: Int32Array;
}

export function newConveyor(): Conveyor {
  return { trays: new SharedArrayBuffer(TRAYS * TRAY_BYTES), counters: new Int32Array(new SharedArrayBuffer(8)) };
}

abstract class ConveyorEnd {
  protected readonly trays: Buffer;
  protected readonly view: DataView;
  protected readonly counters: Int32Array;
  protected at = 0;
  protected trayEnd = 0;

  constructor({ trays, counters }: Conveyor) {
    this.trays = Buffer.from(trays);
    this.view = new DataView(trays);
    this.counters = counters;
  }

  /** Hands the tray in use, if there is one, to the other end. Returns how many this end has handed over. */
  protected handOver(counter: number): number {
    if (this.trayEnd > 0) Atomics.add(this.counters, counter, 1);
    Atomics.notify(this.counters, counter);
    this.at = this.trayEnd = 0;
    return Atomics.load(this.counters, counter);
  }

  protected use(tray: number): void {
    this.at = (tray % TRAYS) * TRAY_BYTES;
    this.trayEnd = this.at + TRAY_BYTES;
  }
}

export class Sender extends ConveyorEnd {
  /** `kind` is from 1 to 255. */
  put(kind: number, bytes: Buffer, start = 0, end = bytes.length): void {
    if (this.at + HEAD_BYTES + end - start > this.trayEnd) this.nextTray();
    this.view.setUint8(this.at, kind);
    this.view.setInt32(this.at + 1, end - start, true);
    this.at += HEAD_BYTES;
    for (let from = start; from < end;) {
      if (this.at === this.trayEnd) this.nextTray();
      const copied = bytes.copy(this.trays, this.at, from, Math.min(end, from + this.trayEnd - this.at));
      this.at += copied;
      from += copied;
    }
  }

  /** Sends what has been put so far. Returns the number of trays sent. */
  flush(): number {
    if (this.at < this.trayEnd) this.view.setUint8(this.at, END_OF_TRAY);
    return this.handOver(SENT);
  }

  private nextTray(): void {
    const sent = this.flush();
    while (Atomics.wait(this.counters, EMPTIED, sent - TRAYS) !== 'not-equal');
    this.use(sent);
  }
}

export class Receiver extends ConveyorEnd {
  /** The record last taken, which is valid until the next is. */
  bytes = this.trays;
  start = 0;
  end = 0;
  /** For records that span trays. It is kept, since a history full of images would leave much garbage. */
  private long = Buffer.alloc(0);

  constructor(
    conveyor: Conveyor,
    /** How long to wait for a tray. A thread that is blocked cannot hear that another has died. */
    private readonly patience: number,
  ) {
    super(conveyor);
  }

  /** Returns the next record's kind, or null if none came in time. */
  take(): number | null {
    const isEmpty = this.at === this.trayEnd || this.view.getUint8(this.at) === END_OF_TRAY;
    if (isEmpty && !this.nextTray()) return null;
    const kind = this.view.getUint8(this.at);
    const length = this.view.getInt32(this.at + 1, true);
    this.at += HEAD_BYTES;
    if (this.at + length > this.trayEnd) return this.gather(length) ? kind : null;
    this.bytes = this.trays;
    this.start = this.at;
    this.end = this.at += length;
    return kind;
  }

  private gather(length: number): boolean {
    if (this.long.length < length) this.long = Buffer.allocUnsafe(length * 2);
    this.bytes = this.long;
    for (this.start = this.end = 0; this.end < length;) {
      if (this.at === this.trayEnd && !this.nextTray()) return false;
      const copied = this.trays.copy(this.long, this.end, this.at, Math.min(this.trayEnd, this.at + length - this.end));
      this.at += copied;
      this.end += copied;
    }
    return true;
  }

  private nextTray(): boolean {
    const emptied = this.handOver(EMPTIED);
    while (Atomics.load(this.counters, SENT) === emptied)
      if (Atomics.wait(this.counters, SENT, emptied, this.patience) === 'timed-out') return false;
    this.use(emptied);
    return true;
  }
}

import { Hasher } from './hasher';
import { Names } from './names';
import { Standing, totalTokens, type Billable, type Request } from './request';

// A row's columns, each an unsigned 32-bit number. Rows are stored as they are, so this order is part of the format.
const KEY_HIGH = 0;
const KEY_LOW = 1;
const ATTEMPT = 2;
const TIME_HIGH = 3;
const TIME_LOW = 4;
const STANDING = 5;
const SESSION = 6;
const MODEL = 7;
const TIER = 8;
const REGION = 9;
const BRANCH = 10;
const INPUT = 11;
const CACHE_READ = 12;
const WRITE_5M = 13;
const WRITE_1H = 14;
const OUTPUT = 15;
const SEARCHES = 16;
const WIDTH = 17;
export const ROW_WIDTH = WIDTH;

const TWO_TO_32 = 2 ** 32;

export interface BookedRequest extends Billable {
  sessionId: string;
  branch: string | null;
}

/** A table as plain data. A row's names are numbers that count from 1 in `names`. */
export interface TableData {
  cells: Uint32Array;
  names: readonly string[];
  /** A session's number, and when its file came to be. */
  origins: readonly (readonly [number, number])[];
}

/**
 * The one place where requests are counted. Each is booked once however often it is seen, every count takes its
 * largest value, and the session with the best claim owns it. Booking is idempotent, and its order does not matter.
 */
export class RequestTable {
  private cells: Uint32Array = new Uint32Array(0);
  private count = 0;
  /** An open-addressed index from a key to its row number plus one. */
  private slots = new Uint32Array(0);
  private readonly names = new Names();
  /** For each column, the name that was last booked in it and its number. The next is nearly always the same. */
  private readonly lastNames = Array.from({ length: WIDTH }, () => ({ name: null as string | null, number: 0 }));
  private readonly ids = new Hasher();
  private readonly attempts = new Hasher();
  private readonly origins = new Map<number, number>();
  /** Goes up whenever a total may have changed. */
  revision = 0;
  /** Hears of a session that lost a request to a better claim, or whose request grew in another session's file. */
  onRevised: (sessionId: string) => void = () => undefined;

  /** Room that is never used costs no memory, and growing into it by steps would cost time. */
  constructor(expectedRows = 0) {
    this.widen(expectedRows);
    this.reindex(expectedRows);
  }

  get size(): number {
    return this.count;
  }

  /**
   * Says when a session's file came to be. An older fork bears no mark, so of two sessions with an equal claim the
   * earlier one owns the request. Call this before booking from that file.
   */
  dateSession(sessionId: string, originAt: number): void {
    const session = this.names.numberOf(sessionId);
    this.origins.set(session, Math.min(originAt, this.origins.get(session) ?? Infinity));
  }

  /** Returns the request's row, or -1 for a sighting with no tokens, such as a copy whose counts were zeroed. */
  book(request: Request, sessionId: string, undatedAt: number): number {
    if (totalTokens(request) === 0) return -1;
    const at = request.at || Math.floor(undatedAt);
    const start = this.reserve();
    const { cells } = this;
    cells[start + KEY_HIGH] = this.ids.of(request.id).high;
    cells[start + KEY_LOW] = this.ids.low;
    cells[start + ATTEMPT] = request.attempt === null ? 0 : this.attempts.of(request.attempt).high || 1;
    cells[start + TIME_HIGH] = at / TWO_TO_32;
    cells[start + TIME_LOW] = at >>> 0;
    cells[start + STANDING] = request.standing;
    cells[start + SESSION] = this.numberIn(SESSION, request.madeBy ?? sessionId);
    cells[start + MODEL] = this.numberIn(MODEL, request.model);
    cells[start + TIER] = this.numberIn(TIER, request.tier);
    cells[start + REGION] = this.numberIn(REGION, request.region);
    cells[start + BRANCH] = this.numberIn(BRANCH, request.branch);
    cells[start + INPUT] = request.input;
    cells[start + CACHE_READ] = request.cacheRead;
    cells[start + WRITE_5M] = request.cacheWrite5m;
    cells[start + WRITE_1H] = request.cacheWrite1h;
    cells[start + OUTPUT] = request.output;
    cells[start + SEARCHES] = request.webSearches;
    return this.settle(start);
  }

  /** Books every row of another table. */
  merge({ cells, names, origins }: TableData): void {
    const numbers = [0, ...names.map((name) => this.names.numberOf(name))];
    for (const [session, originAt] of origins) this.dateSession(names[session - 1] ?? '', originAt);
    // Loading a stored table is most of a later run. An empty table can take the rows as they are.
    if (this.count === 0 && numbers.every((number, index) => number === index)) {
      this.cells = cells;
      this.count = cells.length / WIDTH;
      this.slots = new Uint32Array(0);
      this.revision += 1;
      return;
    }
    for (let from = 0; from < cells.length; from += WIDTH) {
      const start = this.reserve();
      for (let column = 0; column < WIDTH; column++) {
        const value = cells[from + column] ?? 0;
        this.cells[start + column] = column >= SESSION && column <= BRANCH ? (numbers[value] ?? 0) : value;
      }
      this.settle(start);
    }
  }

  /** The rows are shared, not copied. A table that takes them over copies them before it changes any. */
  toData(): TableData {
    return { cells: this.cells.subarray(0, this.count * WIDTH), names: this.names.list(), origins: [...this.origins] };
  }

  models(): Set<string> {
    const numbers = new Set<number>();
    for (let row = 0; row < this.count; row++) numbers.add(this.cell(row * WIDTH + MODEL));
    return new Set([...numbers].flatMap((number) => this.names.nameOf(number) ?? []));
  }

  ownerOf(row: number): string | null {
    return this.nameAt(row * WIDTH + SESSION);
  }

  rowsOf(sessionId: string): number[] {
    const rows: number[] = [];
    for (let row = 0; row < this.count; row++) if (this.ownerOf(row) === sessionId) rows.push(row);
    return rows;
  }

  isSubagents(row: number): boolean {
    return this.cell(row * WIDTH + STANDING) === Standing.subagent;
  }

  timeOf(row: number): number {
    return this.timeAt(row * WIDTH);
  }

  get(row: number): BookedRequest {
    const { cells } = this;
    const names = this.names.byNumber;
    const start = row * WIDTH;
    return {
      at: this.timeAt(start),
      sessionId: names[cells[start + SESSION] ?? 0] ?? '',
      model: names[cells[start + MODEL] ?? 0] ?? '',
      tier: names[cells[start + TIER] ?? 0] ?? null,
      region: names[cells[start + REGION] ?? 0] ?? null,
      branch: names[cells[start + BRANCH] ?? 0] ?? null,
      input: cells[start + INPUT] ?? 0,
      output: cells[start + OUTPUT] ?? 0,
      cacheRead: cells[start + CACHE_READ] ?? 0,
      cacheWrite5m: cells[start + WRITE_5M] ?? 0,
      cacheWrite1h: cells[start + WRITE_1H] ?? 0,
      webSearches: cells[start + SEARCHES] ?? 0,
    };
  }

  private numberIn(column: number, name: string | null): number {
    const last = this.lastNames[column];
    if (last?.name === name) return last.number;
    const number = this.names.numberOf(name);
    this.lastNames[column] = { name, number };
    return number;
  }

  /** Makes room for a candidate after the last row, and returns where it starts. */
  private reserve(): number {
    const start = this.count * WIDTH;
    if (start + WIDTH > this.cells.length) this.widen(Math.ceil(this.count * 2.5 + 32));
    if (this.count * 2 >= this.slots.length) this.reindex(this.count * 2);
    return start;
  }

  private widen(rows: number): void {
    const cells = new Uint32Array(rows * WIDTH);
    cells.set(this.cells);
    this.cells = cells;
  }

  private reindex(rows: number): void {
    const slots = new Uint32Array(2 ** Math.ceil(Math.log2(2 * rows + 256)));
    const { cells, count } = this;
    const mask = slots.length - 1;
    for (let row = 0; row < count; row++) {
      let slot = (cells[row * WIDTH + KEY_LOW] ?? 0) & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = row + 1;
    }
    this.slots = slots;
  }

  /** Merges the candidate into the row of the same request, or else keeps it as a new row. */
  private settle(candidate: number): number {
    const { cells, slots } = this;
    const mask = slots.length - 1;
    for (let slot = this.cell(candidate + KEY_LOW) & mask; ; slot = (slot + 1) & mask) {
      const row = (slots[slot] ?? 0) - 1;
      if (row < 0) {
        this.revision += 1;
        slots[slot] = ++this.count;
        return this.count - 1;
      }
      const known = row * WIDTH;
      const sameId =
        cells[known + KEY_LOW] === cells[candidate + KEY_LOW] &&
        cells[known + KEY_HIGH] === cells[candidate + KEY_HIGH];
      if (sameId && this.mergeIfSame(known, candidate)) return row;
    }
  }

  /** A gateway can give one id to many requests. Their prompts' sizes then tell them apart. */
  private mergeIfSame(known: number, candidate: number): boolean {
    const { cells } = this;
    const attempt = this.cell(known + ATTEMPT);
    const same = (attempt !== 0 && attempt === cells[candidate + ATTEMPT]) || this.promptsAgree(known, candidate);
    if (!same && !this.isReplay(known, candidate)) return false;

    const owner = this.cell(known + SESSION);
    const wins = this.outranks(candidate, known);
    let grew = false;
    if (same) grew = this.takeLargest(known, candidate);
    else if (wins) cells.copyWithin(known, candidate, candidate + WIDTH);
    if (wins) cells.copyWithin(known + STANDING, candidate + STANDING, candidate + SESSION + 1);
    if (wins || grew) this.revision += 1;
    if ((wins || grew) && owner !== cells[candidate + SESSION]) this.onRevised(this.names.nameOf(owner) ?? '');
    return true;
  }

  private promptsAgree(a: number, b: number): boolean {
    const { cells } = this;
    const writtenA = this.cell(a + WRITE_5M) + this.cell(a + WRITE_1H);
    const writtenB = this.cell(b + WRITE_5M) + this.cell(b + WRITE_1H);
    if (
      cells[a + INPUT] === cells[b + INPUT] &&
      cells[a + CACHE_READ] === cells[b + CACHE_READ] &&
      writtenA === writtenB
    ) {
      return true;
    }
    const unstated = (start: number, written: number) =>
      written + this.cell(start + INPUT) + this.cell(start + CACHE_READ) === 0;
    return unstated(a, writtenA) || unstated(b, writtenB);
  }

  /** A side question replays its parent's reply under a new attempt, and may put other counts on it. */
  private isReplay(a: number, b: number): boolean {
    const inSubagent = (start: number) => this.cells[start + STANDING] === Standing.subagent;
    return this.cells[a + ATTEMPT] !== 0 && this.cells[b + ATTEMPT] !== 0 && inSubagent(a) !== inSubagent(b);
  }

  private takeLargest(known: number, candidate: number): boolean {
    const { cells } = this;
    const written = (start: number) => this.cell(start + WRITE_5M) + this.cell(start + WRITE_1H);
    const allWritten = Math.max(written(known), written(candidate));
    let grew = false;
    for (let column = INPUT; column < WIDTH; column++) {
      if (this.cell(candidate + column) <= this.cell(known + column)) continue;
      cells[known + column] = this.cell(candidate + column);
      grew = true;
    }
    // One line may state a write's lifetime where another does not. It is still one write.
    cells[known + WRITE_5M] = allWritten - this.cell(known + WRITE_1H);
    // Only a reply's last line may carry these.
    for (let column = TIER; column <= BRANCH; column++) {
      if (cells[known + column] !== 0 || cells[candidate + column] === 0) continue;
      cells[known + column] = this.cell(candidate + column);
      grew = true;
    }
    if (this.timeAt(candidate) < this.timeAt(known)) {
      cells.copyWithin(known + TIME_HIGH, candidate + TIME_HIGH, candidate + TIME_LOW + 1);
      grew = true;
    }
    return grew;
  }

  private outranks(a: number, b: number): boolean {
    const standings = this.cell(a + STANDING) - this.cell(b + STANDING);
    const sessionA = this.cell(a + SESSION);
    const sessionB = this.cell(b + SESSION);
    if (standings !== 0 || sessionA === sessionB) return standings < 0;
    const originA = this.origins.get(sessionA) ?? Infinity;
    const originB = this.origins.get(sessionB) ?? Infinity;
    if (originA !== originB) return originA < originB;
    return (this.names.nameOf(sessionA) ?? '') < (this.names.nameOf(sessionB) ?? '');
  }

  private cell(index: number): number {
    return this.cells[index] ?? 0;
  }

  private nameAt(index: number): string | null {
    return this.names.nameOf(this.cell(index));
  }

  private timeAt(start: number): number {
    return this.cell(start + TIME_HIGH) * TWO_TO_32 + this.cell(start + TIME_LOW);
  }
}

/**
 * When a file came to be, for `dateSession`. A fork's file is born after its parent's. A file that was moved or
 * restored is born after all that it holds, and then its last request is the better guide.
 */
export function originOf(file: { birthtimeMs: number; mtimeMs: number }, lastRequestAt: number): number {
  return Math.floor(Math.min(file.birthtimeMs || Infinity, lastRequestAt || file.mtimeMs));
}

import { readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { HOUR } from '../../format';
import { causeOf, codeOf, isMissing } from '../io/errors';
import { makeFolder } from '../io/makeFolder';
import type { Root } from '../roots';
import { Ledger, type LedgerData } from './ledger';
import { decodeSegment, encodeSegment, FORMAT_VERSION } from './segment';

const SEGMENT = /\.ledger$/;
/** What a writer that was killed leaves behind. */
const UNFINISHED = /\.ledger\.\d+$/;
const MOST_SEGMENTS = 12;

/**
 * One root's ledger on disk: a folder of segments, each written whole under a new name and never changed. A reader
 * merges them all, and a segment is removed only once another holds all of it. So no lock is needed, and neither a
 * kill nor a second writer can lose or double anything.
 */
export class LedgerStore {
  readonly folder: string;
  readonly warnings: string[] = [];
  private whole: string[] = [];
  private damaged: string[] = [];
  /** False when some rows may be missing, so that every transcript has to be read again. */
  private complete = true;

  constructor(home: string, { provider, path }: Root) {
    const label = basename(path)
      .replace(/[^\w-]/g, '')
      .slice(0, 40);
    this.folder = join(home, 'history', `${provider.id}-${label}-${crc32(path).toString(16).padStart(8, '0')}`);
  }

  /** Names what was last loaded or saved. It differs as soon as any writer has added to that. */
  get edition(): string {
    return this.whole.join();
  }

  /** Throws if a newer Lookout wrote the ledger. */
  load(): Ledger {
    for (;;) {
      const names = this.list().filter((name) => SEGMENT.test(name));
      const ledger = this.merge(names);
      if (ledger) return ledger;
    }
  }

  /** Stores what a scan added to `ledger`. A failure is a warning: the report in hand is still right. */
  async save(ledger: Ledger, added: LedgerData): Promise<void> {
    if (added.files.length + added.sessions.length === 0 && this.damaged.length === 0) return;
    const compacts = !this.complete || this.whole.length >= MOST_SEGMENTS;
    const segment = compacts
      ? { ...ledger.toData(), requires: [], replaces: this.whole }
      : { ...added, requires: this.whole, replaces: [] };
    // A later segment overrules an earlier one, so its name must sort last even if the clock has gone back.
    const time = Math.max(Date.now(), ...this.whole.map((name) => Number(/^\d{14}/.exec(name) ?? 0) + 1));
    const name = `${String(time).padStart(14, '0')}-${Math.random().toString(36).slice(2, 12)}.ledger`;
    try {
      const { writeWhole } = await import('../io/writeWhole');
      makeFolder(this.folder);
      writeWhole(join(this.folder, name), encodeSegment(segment), { mode: 0o600 });
      this.whole = [...segment.requires, name];
      this.tidy(segment.replaces);
    } catch (error) {
      if (!isMissing(error) || this.list().length === 0)
        this.warnings.push(`the usage history could not be saved in ${this.folder}: ${causeOf(error)}`);
    }
  }

  private list(): string[] {
    try {
      return readdirSync(this.folder).sort();
    } catch (error) {
      if (!isMissing(error) && codeOf(error) !== 'ENOTDIR')
        this.warnings.push(`could not read ${this.folder}: ${causeOf(error)}`);
      return [];
    }
  }

  /** Null if another writer replaced a segment meanwhile. */
  private merge(names: readonly string[]): Ledger | null {
    const ledger = new Ledger();
    const [present, required] = [new Set<string>(), new Set<string>()];
    const warnings: string[] = [];
    [this.whole, this.damaged] = [[], []];
    for (const name of names) {
      const path = join(this.folder, name);
      let bytes: Buffer;
      try {
        bytes = readFileSync(path);
      } catch (error) {
        if (isMissing(error) && !this.list().includes(name)) return null;
        warnings.push(`could not read ${path}: ${causeOf(error)}`);
        continue;
      }
      const read = decodeSegment(bytes);
      if (read.kind === 'newer') {
        throw new Error(
          `${path} was written by a newer Lookout (format ${read.version}; this one reads ${FORMAT_VERSION}). It is untouched. Update Lookout.`,
        );
      }
      ledger.merge(read.segment);
      this[read.kind].push(name);
      if (read.kind === 'damaged')
        warnings.push(`${path} is damaged; what is sound in it was recovered, and it is kept as .damaged`);
      for (const held of [name, ...read.segment.replaces]) present.add(held);
      for (const needed of read.segment.requires) required.add(needed);
    }
    this.warnings.push(...warnings);
    this.complete = warnings.length === 0 && [...required].every((name) => present.has(name));
    if (!this.complete) ledger.files.clear();
    return ledger;
  }

  private tidy(replaced: readonly string[]): void {
    for (const name of replaced) rmSync(join(this.folder, name), { force: true });
    for (const name of this.damaged) renameSync(join(this.folder, name), join(this.folder, `${name}.damaged`));
    for (const path of this.list()
      .filter((name) => UNFINISHED.test(name))
      .map((name) => join(this.folder, name))) {
      if (statSync(path).mtimeMs < Date.now() - HOUR) rmSync(path, { force: true });
    }
  }
}

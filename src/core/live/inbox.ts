import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf } from '../io/errors';
import { loadJson } from '../io/loadJson';
import { loadPastedLimits, pastedLimitsFolder, pastedLimitsPath } from '../io/pastedLimits';
import { isFolder, namesIn, realPath } from '../io/paths';
import { parsePayloadName, payloadFolders } from '../io/payloadFiles';
import { FORMAT } from '../io/stored';
import { asNumber, asObject } from '../model/json';
import type { Root } from '../roots';
import type { RootSignals } from './rootSignals';

export interface Recipient {
  root: Root;
  signals: RootSignals;
}

/** Reads what the wrapper, the hooks and a paste leave in Lookout's own folder, and hands it to the root that it is about. */
export class Inbox {
  /** The folders to watch: those that exist, of the ones with files and the ones that those are made in. */
  folders: string[] = [];
  warnings: string[] = [];
  private readonly shelves: string[];
  /** Each shelf's modification time when it was listed. Every file arrives by a rename, which changes that. */
  private readonly listedAt = new Map<string, number | undefined>();
  /** By path. `withdraw` takes back what the file said. */
  private readonly delivered = new Map<string, { modifiedAt: number; withdraw?: () => void }>();

  constructor(
    private readonly home: string,
    private readonly recipients: readonly Recipient[],
  ) {
    this.shelves = [...Object.values(payloadFolders(home)), pastedLimitsFolder(home)];
  }

  /** Makes up for lost file events, at the cost of a look at each folder. */
  sweep(): void {
    const candidates = new Set([...this.shelves.map((shelf) => dirname(shelf)), ...this.shelves]);
    this.folders = isFolder(this.home) ? [...candidates].filter(isFolder) : [];
    for (const shelf of this.shelves) {
      const modifiedAt = this.folders.includes(shelf) ? modificationOf(shelf) : undefined;
      if (modifiedAt !== this.listedAt.get(shelf)) this.list(shelf);
      this.listedAt.set(shelf, modifiedAt);
    }
  }

  /** Something in `folder` changed: `name`, or anything if that is null. */
  hint(folder: string, name: string | null): void {
    if (!this.folders.includes(folder)) return;
    if (name === null) this.listedAt.set(folder, NaN);
    if (name === null || !this.shelves.includes(folder)) this.sweep();
    else if (folder === pastedLimitsFolder(this.home)) this.readPasted();
    else this.readPayload(folder, name);
  }

  private list(shelf: string): void {
    if (shelf === pastedLimitsFolder(this.home)) return this.readPasted();
    const known = [...this.delivered.keys()].filter((path) => dirname(path) === shelf);
    const names = new Set([...known.map((path) => path.slice(shelf.length + 1)), ...namesIn(shelf)]);
    for (const name of names) this.readPayload(shelf, name);
  }

  private readPasted(): void {
    this.warnings = [];
    for (const { root, signals } of this.recipients) {
      try {
        signals.pasted = loadPastedLimits(pastedLimitsPath(this.home, root.provider.id, root.path));
      } catch (error) {
        signals.pasted = [];
        this.warnings.push(causeOf(error));
      }
    }
  }

  private readPayload(folder: string, name: string): void {
    const named = parsePayloadName(name);
    if (!named) return;
    const path = join(folder, name);
    const [known, modifiedAt] = [this.delivered.get(path), modificationOf(path)];
    if (modifiedAt === known?.modifiedAt) return;
    if (modifiedAt === undefined) {
      this.delivered.delete(path);
      return known?.withdraw?.();
    }
    // A file that cannot be used leaves in force what it said before.
    this.delivered.set(path, { ...known, modifiedAt });
    const loaded = loadJson(path);
    if (loaded.kind !== 'ok' || loaded.value.format !== FORMAT) return;
    const own = this.recipients.filter(({ root }) => root.provider.id === named.agent);
    const pid = asNumber(loaded.value.pid) ?? 0;
    const decoded = own[0]?.root.provider.decodePayload?.({
      event: named.event,
      payload: asObject(loaded.value.payload),
      pid: Number.isSafeInteger(pid) && pid > 0 ? pid : null,
      at: Math.round(loaded.modifiedAt),
    });
    if (decoded?.sessionId !== named.sessionId) return;
    const { sessionId, signal } = decoded;
    const inFolder = (root: string) => own.find((recipient) => recipient.root.path === root)?.signals;
    const signals = inFolder(decoded.root) ?? inFolder(realPath(decoded.root));
    signals?.set(sessionId, name, signal);
    if (signals) this.delivered.set(path, { modifiedAt, withdraw: () => signals.set(sessionId, name, null) });
  }
}

function modificationOf(path: string): number | undefined {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return undefined;
  }
}

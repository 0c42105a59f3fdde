import { statSync } from 'node:fs';
import { Catalog, type CatalogFile } from '../io/catalog';
import { causeOf, isMissing } from '../io/errors';
import { isCurrent } from '../io/lineTail';
import type { Problem, RootReport } from '../model/snapshot';
import type { Root } from '../roots';
import { Ledger, titled, type FileRecord } from './ledger';
import type { ScanJob } from './scan';
import { shareScan, type ScanOptions } from './share';
import { LedgerStore } from './store';

export interface UpdateOptions extends ScanOptions {
  /** Lookout's own folder. */
  home: string;
}

export interface RootHistory {
  root: Root;
  ledger: Ledger;
  /** The part of `ledger` that the stored edition `from` lacked. The edition `to` has all that could be saved. */
  growth: { from: string; added: Ledger; to: string };
  report: Omit<RootReport, 'hasRegistry'>;
  /** What went wrong with the stored ledger. */
  warnings: string[];
}

/** Brings a root's ledger up to date with its transcripts, reading only what is new, and stores it. */
export async function updateHistory(root: Root, options: UpdateOptions): Promise<RootHistory> {
  const { provider } = root;
  const store = new LedgerStore(options.home, root);
  const ledger = store.load();
  const from = store.edition;
  const catalog = new Catalog(provider, root.path);
  const problems: Problem[] = [];
  const jobs = findJobs(catalog, ledger, problems);

  const added = new Ledger();
  if (jobs.length > 0) {
    for (const result of await shareScan(provider, jobs, options)) {
      added.merge(result.found);
      problems.push(...result.problems);
    }
    ledger.merge(added.toData());
  }
  noteTitles(root, ledger, added);
  await store.save(ledger, added.toData());

  const report = {
    agent: provider.id,
    agentName: provider.name,
    path: root.path,
    named: root.named,
    exists: catalog.exists,
    sessions: ledger.sessions.size,
    problems: [...catalog.problems(), ...problems],
    skippedLines: [...ledger.files.values()]
      .filter(({ skippedLines }) => skippedLines > 0)
      .map(({ path, skippedLines }) => ({ path, reason: 'unreadable', count: skippedLines })),
  };
  return { root, ledger, growth: { from, added, to: store.edition }, report, warnings: store.warnings };
}

/** Takes in the titles that the agent keeps apart from its transcripts. */
function noteTitles({ provider, path }: Root, ledger: Ledger, added: Ledger): void {
  const source = provider.open(path, {});
  if (!source.titleOf) return;
  for (const { id, userTitle, agentTitle } of ledger.sessions.values()) {
    const found = source.titleOf(id, 0);
    if (!found || found.title === (userTitle ?? agentTitle)) continue;
    const record = titled(id, userTitle ? 'user' : found.by, found.title);
    if ((record.userTitle ?? record.agentTitle) === (userTitle ?? agentTitle)) continue;
    for (const book of [ledger, added]) book.describe(record);
  }
}

/** The files that changed since their checkpoints. Gone files lose theirs. */
function findJobs(catalog: Catalog, ledger: Ledger, problems: Problem[]): ScanJob[] {
  const gone = new Set(ledger.files.keys());
  catalog.passesOver = (whole) => {
    const known = ledger.files.get(whole.slice(catalog.root.length));
    try {
      return known !== undefined && isCurrent(known, statSync(whole)) && gone.delete(known.path);
    } catch {
      return false;
    }
  };
  catalog.listAll();
  const jobs = catalog.sessionIds().flatMap((sessionId) => {
    const files = catalog.filesOf(sessionId).filter(({ format }) => format === 'lines');
    // A sub-agent may work elsewhere, so it speaks only for a session that has no transcript of its own.
    const placing = files.find(({ thread }) => thread === null) ?? files[0];
    return files.flatMap((file) => {
      const path = file.path.slice(catalog.root.length);
      gone.delete(path);
      try {
        return jobFor(file, path, ledger.files.get(path), file === placing) ?? [];
      } catch (error) {
        if (!isMissing(error)) problems.push({ path: file.path, message: causeOf(error) });
        return [];
      }
    });
  });
  for (const path of gone) ledger.files.delete(path);
  return jobs;
}

/** Null if the file has not changed. */
function jobFor(
  file: CatalogFile,
  path: string,
  known: FileRecord | undefined,
  placesSession: boolean,
): ScanJob | null {
  const stats = statSync(file.path);
  if (known && isCurrent(known, stats)) return null;
  const unreadBytes = stats.size - (known?.inode === stats.ino && known.offset < stats.size ? known.offset : 0);
  return { file, path, known, unreadBytes, placesSession, modifiedAt: stats.mtimeMs };
}

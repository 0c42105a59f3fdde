import type { Checkpoint } from '../io/lineTail';
import { oneLine } from '../model/text';
import { RequestTable, type TableData } from '../usage/requestTable';

const LONGEST_TITLE = 100;

/** All that is kept of a session besides its requests. */
export interface SessionRecord {
  id: string;
  project?: string;
  /** Where it began, if that is not the project's root. */
  cwd?: string;
  userTitle?: string;
  agentTitle?: string;
}

export function titled(id: string, by: 'user' | 'agent', title: string | null): SessionRecord {
  return { id, [by === 'user' ? 'userTitle' : 'agentTitle']: oneLine(title, LONGEST_TITLE) };
}

export interface FileRecord extends Checkpoint {
  /** Relative to the root. */
  path: string;
  skippedLines: number;
  /** See `UsageReader.memo`. */
  memo?: unknown;
}

/** A ledger as plain data, to store or to hand to another thread. */
export interface LedgerData {
  table: TableData;
  sessions: SessionRecord[];
  files: FileRecord[];
}

/** The requests found under one root, and how far each file has been read. Ledgers merge without doubling. */
export class Ledger {
  readonly sessions = new Map<string, SessionRecord>();
  readonly files = new Map<string, FileRecord>();
  merges = 0;

  constructor(readonly table = new RequestTable()) {}

  /** Where the two differ on a title or a file, `newer` is taken. A session keeps its first project. */
  merge(newer: LedgerData): void {
    this.merges += 1;
    this.table.merge(newer.table);
    for (const session of newer.sessions) this.describe(session);
    for (const file of newer.files) this.files.set(file.path, file);
  }

  describe({ id, project, cwd, userTitle, agentTitle }: SessionRecord): void {
    const known = this.sessions.get(id);
    this.sessions.set(id, {
      id,
      project: known?.project ?? project,
      cwd: known?.cwd ?? cwd,
      userTitle: userTitle ?? known?.userTitle,
      agentTitle: agentTitle ?? known?.agentTitle,
    });
  }

  toData(): LedgerData {
    return { table: this.table.toData(), sessions: [...this.sessions.values()], files: [...this.files.values()] };
  }
}

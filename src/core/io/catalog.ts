import { readdirSync, statSync, type Dirent } from 'node:fs';
import { join, sep } from 'node:path';
import { causeOf, isMissing } from './errors';
import { isWholeLine, LineTail, newCheckpoint } from './lineTail';
import { isFolder } from './paths';
import type { Problem } from '../model/snapshot';
import type { Owner, Placement, Provider, SessionFile } from '../providers/provider';

/** Deep enough for any layout, and the end of the road for a link that leads back up. */
const DEEPEST = 10;
const FIRST_LINE_BYTES = 32 * 1024;

export interface CatalogFile extends SessionFile {
  path: string;
  sessionId: string;
}

/** A session's own lines, as against a sub-agent's or a note beside them. */
export function isOwnLines({ format, thread }: SessionFile): boolean {
  return format === 'lines' && thread === null;
}

/** A session that a move left in both places is not archived yet. */
export function isArchived(files: readonly SessionFile[]): boolean {
  const own = files.filter(isOwnLines);
  return own.length > 0 && own.every(({ archived }) => archived);
}

interface Folder {
  parts: readonly string[];
  placement: Exclude<Placement, { kind: 'file' }>;
  /** The entries that have been placed. Null until the folder is first listed. */
  names: Set<string> | null;
}

interface SessionEntries {
  files: Map<string, CatalogFile>;
  folders: Set<string>;
}

/** Which files under one root belong to which session. It lists folders, and leaves reading to others. */
export class Catalog {
  private readonly folders = new Map<string, Folder>();
  /** Those of the folders that are no session's. They are few, and are asked for with every snapshot. */
  private readonly commonFolders = new Set<string>();
  private readonly files = new Map<string, CatalogFile>();
  private readonly sessions = new Map<string, SessionEntries>();
  private readonly unreadable = new Map<string, string>();
  /** The sessions of the sub-agents whose first lines named one. */
  private readonly parents = new Map<string, string>();
  private readonly tail = new LineTail(FIRST_LINE_BYTES);
  /** Hears of a session that gained or lost a file or a folder. */
  onChange: (sessionId: string) => void = () => undefined;
  /** Asked of a file that only its first line can place. True leaves it unopened, and out of the catalog. */
  passesOver: (path: string) => boolean = () => false;
  exists = false;
  /** Goes up when one of the `transcripts` comes or goes. */
  revision = 0;

  constructor(
    private readonly provider: Provider,
    readonly root: string,
  ) {
    this.folders.set(root, { parts: [], placement: { kind: 'shelf' }, names: null });
    this.commonFolders.add(root);
  }

  get sessionCount(): number {
    return this.sessions.size;
  }

  sessionIds(): string[] {
    return [...this.sessions.keys()];
  }

  /** The sessions' own lines, as far as they are known without listing any session's folder. */
  transcripts(): CatalogFile[] {
    return [...this.files.values()].filter((file) => this.isTranscript(file));
  }

  /** All of a session's files. Its own folders are listed the first time that it is asked for. */
  filesOf(sessionId: string): CatalogFile[] {
    const entries = this.sessions.get(sessionId);
    for (const path of entries?.folders ?? []) if (!this.folders.get(path)?.names) this.list(path);
    return [...(entries?.files.values() ?? [])];
  }

  isSubagent(id: string): boolean {
    return this.parents.has(id);
  }

  foldersOf(sessionId: string): string[] {
    return [...(this.sessions.get(sessionId)?.folders ?? [])];
  }

  foldersOfKind(kind: 'shelf' | 'registry'): string[] {
    return [...this.commonFolders].filter((path) => this.kindOf(path) === kind);
  }

  /** The outer ones first, and among equals the last listed. */
  shelvesByDepth(): string[] {
    const depth = (path: string) => this.folders.get(path)?.parts.length ?? 0;
    return this.foldersOfKind('shelf')
      .reverse()
      .sort((a, b) => depth(a) - depth(b));
  }

  kindOf(folder: string): Folder['placement']['kind'] | undefined {
    return this.folders.get(folder)?.placement.kind;
  }

  fileAt(path: string): CatalogFile | undefined {
    return this.files.get(path);
  }

  /** When the newest of the session's known transcripts was written. */
  modifiedAt(sessionId: string): number {
    let newest = 0;
    for (const { path, format } of this.sessions.get(sessionId)?.files.values() ?? []) {
      try {
        if (format === 'lines') newest = Math.max(newest, statSync(path).mtimeMs);
      } catch {
        // It is gone or out of reach: the next listing or read says which.
      }
    }
    return newest;
  }

  problems(): Problem[] {
    return [...this.unreadable].map(([path, message]) => ({ path, message }));
  }

  /** Lists every shelf again. */
  listAll(): void {
    for (const path of this.foldersOfKind('shelf')) this.list(path);
  }

  /** Brings one folder's entries up to date, and lists any new shelves in it. */
  list(path: string): void {
    const folder = this.folders.get(path);
    if (!folder || folder.placement.kind === 'registry') return;
    const entries = this.entriesIn(path);
    const names = (folder.names ??= new Set());
    const present = new Set(entries.map(({ name }) => name));
    for (const name of names) if (!present.has(name) && names.delete(name)) this.remove(join(path, name));
    for (const entry of entries) if (!names.has(entry.name) && this.add(path, folder, entry)) names.add(entry.name);
  }

  private entriesIn(path: string): Dirent[] {
    this.unreadable.delete(path);
    try {
      const entries = readdirSync(path, { withFileTypes: true });
      if (path === this.root) this.exists = true;
      return entries;
    } catch (error) {
      if (path === this.root) this.exists = !isMissing(error);
      if (!isMissing(error)) this.unreadable.set(path, causeOf(error));
      return [];
    }
  }

  /** False if the entry cannot be placed yet, and is to be tried again. */
  private add(parentPath: string, parent: Folder, entry: Dirent): boolean {
    const path = parentPath + sep + entry.name;
    const parts = [...parent.parts, entry.name];
    const placement = this.provider.place(parts, entry.isSymbolicLink() ? isFolder(path) : entry.isDirectory());
    if (!placement || parts.length > DEEPEST) {
      const isMisplacedFile = !entry.isDirectory() && this.provider.place(parts, true) !== null && parts.length === 1;
      if (isMisplacedFile) this.unreadable.set(path, 'it is not a folder');
      return !isMisplacedFile;
    }

    if (placement.kind === 'file') {
      if (placement.sessionId === null && this.passesOver(path)) return true;
      const { sessionId, thread } =
        placement.sessionId === null ? (this.ownerOf(path, placement) ?? placement) : placement;
      if (sessionId === null) return false;
      const { format, role, archived } = placement;
      const file = { format, thread, role, archived, sessionId, path };
      this.files.set(path, file);
      if (this.isTranscript(file)) this.revision += 1;
      this.entriesOf(sessionId).files.set(path, file);
      this.onChange(sessionId);
      return true;
    }
    this.unreadable.delete(path);
    this.folders.set(path, { parts, placement, names: null });
    if (placement.kind === 'session-folder') {
      this.entriesOf(placement.sessionId).folders.add(path);
      this.onChange(placement.sessionId);
    } else {
      this.commonFolders.add(path);
      this.list(path);
    }
    return true;
  }

  private remove(path: string): void {
    const [file, folder] = [this.files.get(path), this.folders.get(path)];
    if (file && this.isTranscript(file)) this.revision += 1;
    for (const name of folder?.names ?? []) this.remove(join(path, name));
    for (const map of [this.files, this.folders, this.commonFolders, this.unreadable]) map.delete(path);
    const sessionId = folder?.placement.kind === 'session-folder' ? folder.placement.sessionId : file?.sessionId;
    if (sessionId === undefined) return;
    const { files, folders } = this.entriesOf(sessionId);
    for (const entries of [files, folders]) entries.delete(path);
    if (files.size + folders.size === 0) this.sessions.delete(sessionId);
    this.onChange(sessionId);
  }

  private isTranscript(file: CatalogFile): boolean {
    return isOwnLines(file) && this.kindOf(file.path.slice(0, file.path.lastIndexOf(sep))) === 'shelf';
  }

  private entriesOf(sessionId: string): SessionEntries {
    const entries = this.sessions.get(sessionId) ?? { files: new Map(), folders: new Set() };
    this.sessions.set(sessionId, entries);
    return entries;
  }

  private ownerOf(path: string, file: SessionFile): Owner | null {
    let owner = null as Owner | null;
    const line = (bytes: Buffer, start: number, end: number) => {
      owner ??= this.provider.ownerOf(bytes.subarray(start, end), file);
    };
    // A line that is half written could be taken for one that names no parent.
    const lastLine = (bytes: Buffer, start: number, end: number) => {
      if (!owner && isWholeLine(bytes, start, end)) line(bytes, start, end);
      return false;
    };
    const ignore = () => undefined;
    try {
      this.tail.read(path, newCheckpoint(), { line, lastLine, restart: ignore, skip: ignore }, 1);
      this.unreadable.delete(path);
    } catch (error) {
      if (!isMissing(error)) this.unreadable.set(path, causeOf(error));
    }
    if (!owner?.thread) return owner;
    const sessionId = this.parents.get(owner.sessionId) ?? owner.sessionId;
    this.parents.set(owner.thread, sessionId);
    return { sessionId, thread: owner.thread };
  }
}

import { folderName, projectNames } from '../../core/view/wording';
import { grouped, percent } from '../../format';
import type { FolderRow, Folders } from '../../protocol/projects';
import type { Answer, Question } from '../../protocol';
import type { App } from '../app';
import type { Node, Section } from './nodes';
import type { Places } from './places';
import { closedRows, figuresOf, openRows, openSessionsIn, type SessionRow } from './rows';
import { providersWithPanels } from './windows';

const FIRST_PAGE = 10;
const PAGE = 40;
/** The editor converts a folder's rows in one go, on the host's thread. Beyond this the list takes over. */
const MOST_ROWS = 170;

/** What the tree holds: which question each node needs answered, and its children for that answer. */
export class Outline {
  private readonly lengths = new Map<string, number>();

  constructor(
    private readonly app: App,
    private readonly places: Places,
  ) {}

  lengthen(id: string): void {
    this.lengths.set(id, this.lengthOf(id) + PAGE);
  }

  /** Null for a node that has no children. The sections share the root's question. */
  questionFor(parent: Node | undefined): { id: string; question: Question } | null {
    if (!parent || parent.kind === 'section')
      return { id: '', question: this.places.question(this.lengthOf('others')) };
    if (parent.kind !== 'folder' && parent.kind !== 'archive') return null;
    const { id, kind, folder } = parent;
    const bounds = { path: folder.path, project: folder.project, apart: folder.apart };
    return {
      id,
      question: { type: 'past', folder: bounds, archived: kind === 'archive', search: '', most: this.lengthOf(id) },
    };
  }

  childrenOf(parent: Node | undefined, answer: Answer | null): Node[] {
    if (parent?.kind === 'folder' || parent?.kind === 'archive') return this.inFolder(parent, answer);
    if (answer?.type !== 'folders') return [];
    if (parent?.kind === 'section') return this.inSection(parent.section, answer);
    return (['favourites', 'workspace', 'others'] as const)
      .filter((section) => answer[section].length > 0 || (section === 'others' && !answer.isComplete))
      .map((section) => ({ id: section, kind: 'section', section }));
  }

  private inSection(section: Section, folders: Folders): Node[] {
    const names = projectNames(folders[section].map(({ path }) => path));
    const nodes = folders[section].map((folder) => this.folderNode(section, section, folder, names.get(folder.path)));
    if (section !== 'others') return nodes;
    if (!folders.isComplete) return [...nodes, reading(section, this.app.snapshot.scanProgress)];
    return folders.more > 0 ? [...nodes, more(section, folders.more)] : nodes;
  }

  private inFolder(parent: Node & { kind: 'folder' | 'archive' }, answer: Answer | null): Node[] {
    const { id, folder, kind } = parent;
    const now = Date.now();
    const past = answer?.type === 'past' ? answer : null;
    const rows = [
      ...(kind === 'folder' ? openRows(this.app, folder) : []),
      ...(past ? closedRows(this.app, past) : []),
    ];
    const nodeOf = (row: SessionRow): Node => ({
      id: `${id}|${row.key}`,
      kind: 'session',
      row,
      session: row.key,
      figures: figuresOf(row, now),
    });
    const worktrees = kind === 'folder' ? folder.worktrees.map((one) => this.folderNode(id, 'repository', one)) : [];
    const nodes = rows.map(nodeOf);
    if (!past) nodes.push(reading(id, this.app.snapshot.scanProgress));
    if (past?.more) nodes.push(this.lengthOf(id) < MOST_ROWS ? more(id, past.more) : inList(parent, past.more));
    if (past?.archived && kind === 'folder')
      nodes.push({ id: `${id}|archive`, kind: 'archive', folder, count: past.archived });
    if (nodes.length === 0 && kind === 'folder') nodes.push(nothingIn(parent));
    return [...worktrees, ...nodes];
  }

  private folderNode(parentId: string, under: Section | 'repository', folder: FolderRow, name?: string): Node {
    const open = [folder, ...folder.worktrees].reduce((sum, one) => sum + openSessionsIn(this.app, one).length, 0);
    return {
      id: `${parentId}|${folder.path}`,
      kind: 'folder',
      folder,
      project: folder.project,
      name: name ?? folderName(folder.path),
      under,
      open,
      hasPanel: providersWithPanels(this.app).length > 0,
    };
  }

  private lengthOf(id: string): number {
    return this.lengths.get(id) ?? FIRST_PAGE;
  }
}

function note(id: string, icon: string, text: string, command?: string, argument?: unknown): Node {
  const action = command && { command: `lookout.${command}`, title: text, arguments: [argument] };
  return { id: `${id}|note`, kind: 'note', icon, text, command: action || undefined };
}

function reading(id: string, progress: number | null): Node {
  return note(id, 'history', `Reading past sessions…${progress === null ? '' : ` ${percent(progress)}`}`);
}

function more(id: string, count: number): Node {
  return note(id, 'ellipsis', `Show more (${grouped(count)})`, 'showMore', id);
}

function inList({ id, kind, folder }: Node & { kind: 'folder' | 'archive' }, count: number): Node {
  return note(id, 'ellipsis', `Find among ${grouped(count)} more…`, 'listSessions', { kind, folder });
}

function nothingIn({ id, kind, folder }: Node & { kind: 'folder' | 'archive' }): Node {
  if (folder.missing) return note(id, 'dash', 'No sessions');
  return note(id, 'add', 'No sessions yet. Start one', 'newSessionIn', { kind, folder });
}

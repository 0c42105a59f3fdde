import * as vscode from 'vscode';
import { MINUTE } from '../../format';
import type { App } from '../app';
import { Asked } from './asked';
import { itemOf, tints, tooltipOf, type Node } from './nodes';
import { Outline } from './outline';
import type { Places } from './places';

export const VIEW = 'lookout.projects';
const DRAGGED = `application/vnd.code.tree.${VIEW}`;
/** A burst of changes is shown at once, and then at most this often. */
const REDRAW_GAP = 250;

/** The Projects view. It asks nothing while it is hidden, and redraws only the nodes whose children have changed. */
export class ProjectsTree
  implements vscode.TreeDataProvider<Node>, vscode.TreeDragAndDropController<Node>, vscode.Disposable
{
  private readonly changed = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly dragMimeTypes = [DRAGGED];
  readonly dropMimeTypes = [DRAGGED];
  private readonly outline: Outline;
  private readonly view: vscode.TreeView<Node>;
  private readonly asked = new Map<string, Asked>();
  /** What the editor has been given, by the parent's id. It knows a node by its identity, so each is kept. */
  private readonly drawn = new Map<string, { children: Node[]; look: string }>();
  private readonly subscriptions: vscode.Disposable[];
  private isStale = false;
  private redrawnAt = -Infinity;
  private redrawTimer?: NodeJS.Timeout;
  private ageTimer?: NodeJS.Timeout;

  constructor(
    private readonly app: App,
    private readonly places: Places,
  ) {
    this.outline = new Outline(app, places);
    this.view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, dragAndDropController: this });
    this.subscriptions = [
      this.view,
      this.view.onDidChangeVisibility(({ visible }) => (visible ? this.wake() : this.sleep())),
      vscode.window.registerFileDecorationProvider(tints),
      app.rendered.event(() => this.redrawSoon()),
      places.changed.event(() => this.redrawSoon()),
    ];
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    await this.ask(parent)?.answered;
    return this.draw(parent).children;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return itemOf(node, this.app.home);
  }

  resolveTreeItem(item: vscode.TreeItem, node: Node): vscode.TreeItem {
    item.tooltip = tooltipOf(node, this.app.home);
    return item;
  }

  handleDrag([node]: readonly Node[], transfer: vscode.DataTransfer): void {
    if (node?.kind === 'folder') transfer.set(DRAGGED, new vscode.DataTransferItem([node]));
  }

  /** Onto Favourites, to star a folder or to give it another's place. */
  async handleDrop(target: Node | undefined, transfer: vscode.DataTransfer): Promise<void> {
    const [node] = (transfer.get(DRAGGED)?.value ?? []) as Node[];
    if (node?.kind !== 'folder' || !target?.id.startsWith('favourites')) return;
    await this.places.star(async (favourites) => {
      await favourites.add(node.folder.path);
      if (target.kind === 'folder') await favourites.move(node.folder.path, target.folder.path);
    });
  }

  showMore(id: string): void {
    this.outline.lengthen(id);
    this.redrawSoon();
  }

  dispose(): void {
    this.sleep();
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private wake(): void {
    if (this.isStale) this.changed.fire(undefined);
    this.isStale = false;
  }

  private sleep(): void {
    clearTimeout(this.redrawTimer);
    clearTimeout(this.ageTimer);
    this.redrawTimer = undefined;
    this.keepOnly(new Set());
    this.isStale = true;
  }

  private ask(parent: Node | undefined): Asked | undefined {
    const wanted = this.outline.questionFor(parent);
    if (!wanted) return undefined;
    const asked = this.asked.get(wanted.id) ?? new Asked(this.app.engine, () => this.redrawSoon());
    this.asked.set(wanted.id, asked);
    return asked.ask(wanted.question);
  }

  private draw(parent: Node | undefined): { children: Node[]; look: string } {
    const id = parent?.id ?? '';
    const known = new Map(this.drawn.get(id)?.children.map((node) => [node.id, node]));
    const fresh = this.outline.childrenOf(parent, this.ask(parent)?.answer ?? null);
    const drawing = {
      children: fresh.map((node) => Object.assign(known.get(node.id) ?? node, node)),
      // A redraw closes a tooltip, so a time counts only as the age that is shown.
      look: JSON.stringify(fresh.map((node) => (node.kind === 'session' ? lookOf(node) : node))),
    };
    this.drawn.set(id, drawing);
    return drawing;
  }

  private redrawSoon(): void {
    if (this.asked.size === 0) return;
    this.redrawTimer ??= setTimeout(() => this.redraw(), Math.max(0, this.redrawnAt + REDRAW_GAP - performance.now()));
  }

  private redraw(): void {
    this.redrawTimer = undefined;
    const reached = new Set<string>();
    const visit = (parent: Node | undefined): (Node | undefined)[] => {
      reached.add(parent?.id ?? '');
      const before = this.drawn.get(parent?.id ?? '');
      if (!before) return [];
      const { children, look } = this.draw(parent);
      const below = children.flatMap(visit);
      return look === before.look ? below : [parent];
    };
    const changed = visit(undefined);
    this.keepOnly(reached);
    if (changed.length > 0) {
      this.redrawnAt = performance.now();
      this.changed.fire(changed.includes(undefined) ? undefined : (changed as Node[]));
    }
    const message = this.places.favourites.warnings.join('\n') || undefined;
    if (message !== this.view.message) this.view.message = message;
    clearTimeout(this.ageTimer);
    this.ageTimer = setTimeout(() => this.redrawSoon(), MINUTE);
  }

  private keepOnly(ids: ReadonlySet<string>): void {
    for (const id of this.drawn.keys()) if (!ids.has(id)) this.drawn.delete(id);
    for (const [id, asked] of this.asked) if (!ids.has(id) && this.asked.delete(id)) asked.dispose();
  }
}

function lookOf({ id, figures, row: { title, state, place, actions } }: Node & { kind: 'session' }): unknown {
  return [id, figures, title, state, place, actions];
}

import { applyEdits, type JSONPath, type Node } from 'jsonc-parser';
import { parseStrictly } from './strictJson';

/** What Lookout remembers of one file between edits. A key that starts with `[` is a path: see `JsonDocument`. */
export type Notes = Map<string, string | null>;

const DEFAULT_INDENT = '  ';

const endOf = (node: Node) => node.offset + node.length;
const keyOf = (path: JSONPath) => JSON.stringify(path);

/**
 * Edits a JSON object's text, so that taking an edit out again gives back the same characters. jsonc-parser's own
 * `modify` cannot: it reformats neighbouring lines, and it edits the first of two equal keys where the last one counts.
 *
 * What an edit has to overwrite (an empty container, an unusual spelling, the lack of a file) is kept in `notes`.
 */
export class JsonDocument {
  private tree: Node | null;

  /** `text` is null for a file that does not exist. */
  constructor(
    public text: string | null,
    readonly notes: Notes = new Map(),
  ) {
    this.tree = parseStrictly(text ?? '');
  }

  get(path: JSONPath): unknown {
    const node = this.find(path);
    return node && JSON.parse(this.sourceOf(node));
  }

  /** Creates the objects on the way as needed. */
  set(path: JSONPath, value: unknown): void {
    const node = this.find(path);
    if (node) return this.replace(path, node, value);
    const [parent, key] = [path.slice(0, -1), String(path.at(-1))];
    this.notes.delete(keyOf(path));
    if (parent.length > 0 && !this.find(parent)) this.set(parent, { [key]: value });
    else this.insert(parent, key, value);
  }

  append(path: JSONPath, value: unknown): void {
    if (this.find(path)) this.insert(path, null, value);
    else this.set(path, [value]);
  }

  /** A container that this empties goes too, unless it was there, empty, before it was filled. */
  remove(path: JSONPath): void {
    const node = this.find(path);
    if (!node) return;
    const member = node.parent?.type === 'property' ? node.parent : node;
    const siblings = member.parent?.children ?? [];
    const index = siblings.indexOf(member);
    const [previous, next] = [siblings[index - 1], siblings[index + 1]];
    if (previous) this.splice(endOf(previous), endOf(member), '');
    else if (next) this.splice(member.offset, next.offset, '');
    else return this.empty(path.slice(0, -1));
    // An earlier key of the same name would now take effect.
    if (member !== node) this.remove(path);
  }

  private find(path: JSONPath): Node | undefined {
    return path.reduce<Node | undefined>((node, step) => {
      if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
      if (node?.type !== 'object') return undefined;
      return node.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1];
    }, this.tree ?? undefined);
  }

  private replace(path: JSONPath, node: Node, value: unknown): void {
    const [source, wanted] = [this.sourceOf(node), JSON.stringify(value)];
    const plainly = (spelling: string) => JSON.stringify(JSON.parse(spelling));
    if (plainly(source) === wanted) return;
    const noted = this.notes.get(keyOf(path));
    if (!node.children && plainly(source) !== source) this.notes.set(keyOf(path), source);
    const spelling = noted && plainly(noted) === wanted ? noted : this.spell(value, this.lineStartAt(node.offset));
    this.splice(node.offset, endOf(node), spelling);
  }

  /** Adds a last member: a property, or with a null `key` an element. */
  private insert(path: JSONPath, key: string | null, value: unknown): void {
    if (!this.tree?.children?.length) this.notes.set(keyOf([]), this.text);
    if (!this.tree) this.load(`${this.text?.startsWith('\ufeff') ? '\ufeff' : ''}{}${this.lineEnd}`);
    const container = this.find(path);
    if (container?.type !== (key === null ? 'array' : 'object'))
      throw new Error(`"${path.join('.')}" is not ${key === null ? 'a list' : 'an object'}`);
    const member = (gap: string) => {
      const lineStart = /[\r\n]/.test(gap) ? this.lineEnd + gap.replace(/^\s*[\r\n]/, '') : '';
      const label = key === null ? '' : `${JSON.stringify(key)}:${gap && ' '}`;
      return (lineStart || gap) + label + this.spell(value, lineStart);
    };

    const last = container.children?.at(-1);
    if (last) return this.splice(endOf(last), endOf(last), `,${member(this.gapBefore(last))}`);
    if (path.length > 0) this.notes.set(keyOf(path), this.sourceOf(container));
    const outer = this.lineStartAt(container.offset);
    this.splice(container.offset + 1, endOf(container) - 1, member(outer && outer + this.indent) + outer);
  }

  private empty(path: JSONPath): void {
    const container = this.find(path);
    const noted = this.notes.get(keyOf(path));
    if (!container) return;
    if (path.length > 0) {
      if (noted?.startsWith(this.sourceOf(container).charAt(0))) this.splice(container.offset, endOf(container), noted);
      else this.remove(path);
    } else if (noted === undefined) this.splice(container.offset, endOf(container), '{}');
    else this.load(noted);
  }

  /** `lineStart` begins each further line; without one, the value stays on a single line. */
  private spell(value: unknown, lineStart: string): string {
    return lineStart ? JSON.stringify(value, null, this.indent).replaceAll('\n', lineStart) : JSON.stringify(value);
  }

  /** The line end and the indentation that lead to the line at `offset`. Empty in a one-line document. */
  private lineStartAt(offset: number): string {
    const first = this.tree?.children?.[0];
    if (first && !/[\r\n]/.test(this.gapBefore(first))) return '';
    const line =
      this.source
        .slice(0, offset)
        .split(/[\r\n]/)
        .at(-1) ?? '';
    return this.lineEnd + (/^[ \t]*/.exec(line)?.[0] ?? '');
  }

  private get indent(): string {
    const first = this.tree?.children?.[0];
    return (first && /[\r\n]([ \t]+)$/.exec(this.gapBefore(first))?.[1]) ?? DEFAULT_INDENT;
  }

  private get lineEnd(): string {
    return /\r\n?|\n/.exec(this.source)?.[0] ?? '\n';
  }

  private get source(): string {
    return this.text ?? '';
  }

  private gapBefore(node: Node): string {
    const head = this.source.slice(0, node.offset);
    return head.slice(head.trimEnd().length);
  }

  private sourceOf(node: Node): string {
    return this.source.slice(node.offset, endOf(node));
  }

  private splice(offset: number, end: number, content: string): void {
    this.load(applyEdits(this.source, [{ offset, length: end - offset, content }]));
  }

  /** Takes a whole new text. Parsing every result means that no edit can leave a broken file. */
  load(text: string | null): void {
    this.tree = parseStrictly(text ?? '');
    this.text = text;
  }
}

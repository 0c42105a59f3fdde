import { literal } from '../../src/format';

/** Marks the first place where `text` stands in an element, whatever tags it crosses. */
export function highlight(element: HTMLElement, text: string): void {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let all = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: all.length });
    all += node.textContent ?? '';
  }
  const match = patternOf(text).exec(all) ?? patternOf(text.replace(/[*`~]|\b_+|_+\b/g, '')).exec(all);
  const [start, end] = [match?.index ?? 0, (match?.index ?? 0) + (match?.[0].length ?? 0)];
  const [first, last] = [nodes.findLast((one) => one.start <= start), nodes.findLast((one) => one.start < end)];
  CSS.highlights.delete('found');
  if (!first || !last) return;

  const range = new Range();
  range.setStart(first.node, start - first.start);
  range.setEnd(last.node, end - last.start);
  CSS.highlights.set('found', new Highlight(range));
}

/** How far down the screen the marked words are, or failing those, the item that was found. */
export function topOfFound(): number | undefined {
  const [range] = CSS.highlights.get('found') ?? [];
  const found = range instanceof Range && !range.collapsed ? range : document.querySelector('[data-found]');
  return found?.getBoundingClientRect().top;
}

/** Between two lines of a diff stands a sign. */
function patternOf(text: string): RegExp {
  const words = text.split(' ').map(literal);
  return new RegExp(words.filter(Boolean).join(String.raw`(?:\s|(?<=\n)[+-])*`));
}

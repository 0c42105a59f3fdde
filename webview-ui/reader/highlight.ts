/** Marks the first place where `text` stands in an element, whatever tags it crosses, and scrolls to it. */
export function highlight(element: HTMLElement, text: string): void {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let all = '';
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: all.length });
    all += node.textContent ?? '';
  }
  const words = text.split(' ').map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const match = new RegExp(words.join('\\s*')).exec(all);
  const [start, end] = [match?.index ?? 0, (match?.index ?? 0) + (match?.[0].length ?? 0)];
  const [first, last] = [nodes.findLast((one) => one.start <= start), nodes.findLast((one) => one.start < end)];
  element.scrollIntoView({ block: 'center' });
  if (!first || !last) return;

  const range = new Range();
  range.setStart(first.node, start - first.start);
  range.setEnd(last.node, end - last.start);
  CSS.highlights.set('found', new Highlight(range));
  element.closest('.scroller')?.scrollBy(0, range.getBoundingClientRect().top - innerHeight / 2);
}

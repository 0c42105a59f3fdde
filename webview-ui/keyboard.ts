/** Arrows, Home and End move through the cards of every group, and the fold between them. */
export function moveFocus(event: KeyboardEvent): void {
  const stops = [...document.querySelectorAll<HTMLElement>('.card, button.fold')];
  const index = stops.findIndex((stop) => stop === document.activeElement);
  const targets: Record<string, number> = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: stops.length - 1 };
  const target = targets[event.key];
  if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  stops[target]?.focus();
}

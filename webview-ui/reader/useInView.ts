import { useEffect, useRef } from 'preact/hooks';

/** Calls `onSeen` when the element is near the screen, and looks again whenever `again` changes. */
export function useInView<Element extends HTMLElement>(onSeen: () => void, again?: unknown) {
  const element = useRef<Element>(null);
  useEffect(() => {
    const { current } = element;
    if (!current) return undefined;
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && onSeen(), {
      root: current.closest('.scroller'),
      rootMargin: '600px',
    });
    observer.observe(current);
    return () => observer.disconnect();
  }, [again]);
  return element;
}

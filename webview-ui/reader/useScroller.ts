import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Slice } from '../../src/protocol/reader';
import { topOfFound } from './highlight';

/** In pixels. This near the end, the view follows what comes. */
const NEAR_END = 40;

/**
 * Items grow as their texts and images come. Meanwhile this holds the end or the found place in view, until the user
 * moves away. It also keeps what is on the screen in place when earlier items come.
 */
export function useScroller(slice: Slice | null, startsAtEnd: boolean) {
  const scroller = useRef<HTMLElement>(null);
  const hasLater = useRef(false);
  hasLater.current = slice?.hasLater ?? false;
  const fromEnd = scroller.current ? scroller.current.scrollHeight - scroller.current.scrollTop : 0;
  const lastStart = useRef<number | undefined>(undefined);
  useLayoutEffect(() => {
    const { current } = scroller;
    if (current && lastStart.current !== undefined) current.scrollTop = current.scrollHeight - fromEnd;
    lastStart.current = slice?.start;
  }, [slice?.start]);

  useLayoutEffect(() => {
    const { current } = scroller;
    if (!current?.firstElementChild) return undefined;
    let held: 'end' | 'found' | null = startsAtEnd ? 'end' : 'found';
    let [lastTop, lastHeight] = [0, 0];
    current.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = current;
      // Growth alone also scrolls, and moves the end away.
      if (held === 'found' && (scrollTop === lastTop || scrollHeight !== lastHeight)) return;
      const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END && !hasLater.current;
      held = isAtEnd || (held === 'end' && scrollTop >= lastTop) ? 'end' : null;
      lastTop = scrollTop;
    };
    // What the user unfolds should stay where it is.
    current.onclick = ({ target }) => {
      if ((target as Element).closest('summary, button')) held = null;
    };
    const observer = new ResizeObserver(() => {
      const middle = innerHeight / 2;
      if (held === 'end') current.scrollTop = current.scrollHeight;
      if (held === 'found') current.scrollTop += (topOfFound() ?? middle) - middle;
      if (held) [lastTop, lastHeight] = [current.scrollTop, current.scrollHeight];
    });
    for (const element of [current, current.firstElementChild]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return scroller;
}

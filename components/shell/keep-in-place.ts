const READABLE = 'tr, article, li, .card';

const topOf = (element: Element): number => element.getBoundingClientRect().top;
const depthOf = (element: Element): number => topOf(element) + scrollY;

/**
 * A ref for the page. Keeps what is under the mouse or has the focus at its place on the screen when
 * something above it appears, grows or goes. Browsers do this too, but not at the top of a page, nor
 * where a page is too short to scroll, so it pads the page to make room.
 */
export function keepInPlace(page: HTMLElement): () => void {
  const stop = new AbortController();
  const options = { signal: stop.signal, capture: true, passive: true };
  const { style } = page;
  let anchor: { element: Element; top: number; depth: number } | undefined;
  let address = '';

  function hold(element: Element | null | undefined): void {
    if (address !== location.href) style.minHeight = '';
    if (!element || address !== location.href) style.paddingTop = '';
    address = location.href;
    anchor = element ? { element, top: topOf(element), depth: depthOf(element) } : undefined;
  }
  function noteScroll({ target }: Event): void {
    // A shift that came in the same frame is left for the observer, which runs next.
    if (anchor && (target !== document || Math.abs(depthOf(anchor.element) - anchor.depth) < 1))
      hold(anchor.element);
  }
  function note({ target }: Event): void {
    const element = target as Element;
    const readable = element.closest('[role=grid]') ?? element.closest(READABLE);
    if (readable !== (anchor?.element ?? null)) hold(readable);
  }

  const observer = new ResizeObserver(() => {
    if (!anchor?.element.isConnected || address !== location.href) return hold(null);
    const moved = topOf(anchor.element) - anchor.top;
    if (Math.abs(moved) < 1) return hold(anchor.element);
    const wanted = scrollY + moved - (parseFloat(style.paddingTop) || 0);
    style.paddingTop = `${Math.max(0, -wanted)}px`;
    style.minHeight = `${Math.max(0, wanted) + innerHeight - page.offsetTop}px`;
    scrollTo({ top: Math.max(0, wanted) });
    hold(anchor.element);
  });
  observer.observe(page.firstElementChild ?? page);

  page.addEventListener('pointermove', note, options);
  page.addEventListener('focusin', note, options);
  page.addEventListener(
    'pointerleave',
    ({ pointerType }) => pointerType !== 'touch' && hold(null),
    { signal: stop.signal },
  );
  addEventListener('scroll', noteScroll, options);
  addEventListener('resize', () => hold(null), options);
  return () => {
    stop.abort();
    observer.disconnect();
  };
}

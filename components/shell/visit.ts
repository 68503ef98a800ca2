import { useRouter } from 'next/navigation';
import { useCallback, useEffect } from 'react';
import { useConnection } from '../data/live.tsx';
import { useNotify } from '../ui/notices.tsx';

const ANSWER_MS = 2000;

/** Goes to a page. One that cannot be fetched would put the browser's error in the place of all that is known. */
export function useVisit(): (href: string) => void {
  const [router, notify] = [useRouter(), useNotify()];
  const lost = useConnection().state === 'lost';
  return useCallback(
    (href) => {
      if (!lost) return router.push(href);
      const stay = (): void =>
        notify({ text: 'The coordinator does not answer, so this page stays.', failed: true });
      fetch(href, {
        method: 'HEAD',
        cache: 'no-store',
        signal: AbortSignal.timeout(ANSWER_MS),
      }).then(({ ok }) => (ok ? router.push(href) : stay()), stay);
    },
    [lost, router, notify],
  );
}

/** While the connection is lost, every link goes by `useVisit`. */
export function useGuardedLinks(): void {
  const visit = useVisit();
  const lost = useConnection().state === 'lost';
  useEffect(() => {
    if (!lost) return;
    function onClick(event: MouseEvent): void {
      const href = (event.target as Element).closest('a:not([target])')?.getAttribute('href');
      if (!href?.startsWith('/') || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      visit(href);
    }
    document.addEventListener('click', onClick, true);
    return () => document.removeEventListener('click', onClick, true);
  }, [lost, visit]);
}

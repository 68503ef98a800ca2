import { createContext, use } from 'react';
import type { ReactNode } from 'react';
import { useConnection } from './live.tsx';

const OldContext = createContext(false);

/** Marks what is inside as possibly out of date, so that none of it is drawn as healthy. */
export function Old({ when, children }: { when: boolean; children: ReactNode }): ReactNode {
  return <OldContext value={use(OldContext) || when}>{children}</OldContext>;
}

export function useIsOld(): boolean {
  return useConnection().state === 'lost' || use(OldContext);
}

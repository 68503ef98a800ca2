import { createContext, use } from 'react';

export const InGridContext = createContext(false);

/** A grid is one stop for Tab, or it would take thousands. Its cursor reaches what is inside. */
export function useTabIndex(): -1 | undefined {
  return use(InGridContext) ? -1 : undefined;
}

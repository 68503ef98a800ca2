import { useState } from 'react';

/** What was typed, secrets included, for as long as the page stays loaded. */
const drafts = new Map<string, unknown>();

/**
 * State that outlasts leaving the page, and a reload of the tab. `stored` gives what of it may be written to the
 * browser's storage. Setting undefined forgets it.
 */
export function useDraft<T>(
  key: string,
  stored: (draft: T) => T = (draft) => draft,
): [T | undefined, (draft: T | undefined) => void] {
  const [draft, setDraft] = useState(
    () =>
      (drafts.get(key) ?? JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined) as
        T | undefined,
  );
  function keep(next: T | undefined): void {
    setDraft(next);
    drafts.set(key, next);
    if (next === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(stored(next)));
  }
  return [draft, keep];
}

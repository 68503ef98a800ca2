const STOPS = 'main [data-row], main [role=grid]';

/** Moves the focus to the page's first row. Says whether it has one. */
export function focusFirstRow(after?: Element): boolean {
  const first = [...document.querySelectorAll<HTMLElement>(STOPS)].find(
    (stop) => !after || after.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  first?.focus();
  return first !== undefined;
}

/** Moves among the rows of the short lists, from one list on to the next. Says whether it took the key. */
export function moveAmongRows(key: string): boolean {
  const focused = document.activeElement;
  const row = focused?.closest<HTMLElement>('[data-row]');
  if (!row) return key === 'j' && focusFirstRow();
  if (key === 'Enter') {
    if (row === focused) row.querySelector<HTMLElement>('a, [data-opens]')?.click();
    return row === focused;
  }
  const stops = [...document.querySelectorAll<HTMLElement>(STOPS)];
  const siblings = stops.filter(({ parentElement }) => parentElement === row.parentElement);
  const [next, previous] = [stops[stops.indexOf(row) + 1], stops[stops.indexOf(row) - 1]];
  const targets: Record<string, HTMLElement | undefined> = {
    j: next,
    ArrowDown: next,
    k: previous,
    ArrowUp: previous,
    Home: siblings[0],
    End: siblings.at(-1),
  };
  targets[key]?.focus();
  return targets[key] !== undefined;
}

/** Makes an element a row that `moveAmongRows` visits. */
export const ROW = { 'data-row': '', tabIndex: -1 };

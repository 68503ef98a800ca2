const folded = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, place) => place);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replaced = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replaced, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The known word that `typed` was probably meant to be, if any is near enough. */
export function nearest(typed: string, known: string[]): string | undefined {
  const word = folded(typed.slice(0, 100));
  return known
    .map((one) => ({ one, distance: editDistance(word, folded(one)) }))
    .filter(
      ({ one, distance }) =>
        distance <= Math.ceil(one.length / 3) || (one.length > 3 && word.startsWith(folded(one))),
    )
    .sort((a, b) => a.distance - b.distance)[0]?.one;
}

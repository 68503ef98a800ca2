export interface SteadyRow<T> {
  key: string;
  item: T;
  /** It has left the list, and only keeps its place. `item` is as it last was. */
  gone: boolean;
}

/** The items in the order given, with none gone. */
export function fixedRows<T>(
  items: T[],
  keyOf: (item: T, place: number) => string,
): SteadyRow<T>[] {
  return items.map((item, place) => ({ key: keyOf(item, place), item, gone: false }));
}

/** A pointer that was left on a busy list must not make it grow without end. */
const MOST_ROWS = 200;

/** `fresh` in the order of `shown`: rows keep their places, and new ones join at the end. */
export function holdRows<T>(shown: SteadyRow<T>[], fresh: SteadyRow<T>[]): SteadyRow<T>[] {
  const unplaced = new Map(fresh.map((row) => [row.key, row]));
  const held = shown.map((row) => {
    const now = unplaced.get(row.key);
    unplaced.delete(row.key);
    return now ?? { ...row, gone: true };
  });
  return held.length + unplaced.size > MOST_ROWS ? fresh : [...held, ...unplaced.values()];
}

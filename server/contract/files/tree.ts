/** A file's values, with its aliases and merges written out. `at` is an offset in the text. */
export type Tree =
  | { kind: 'scalar'; at: number; value: string | number | boolean | null; source: string }
  | { kind: 'list'; at: number; items: Tree[] }
  | { kind: 'map'; at: number; entries: Entry[] };

export interface Entry {
  key: string;
  at: number;
  tree: Tree;
}

export type Path = readonly (string | number)[];

/** Where `path` is written, or as much of it as exists. */
export function offsetOf(root: Tree, path: Path): number {
  let { at } = root;
  let tree: Tree | undefined = root;
  for (const step of path) {
    if (tree?.kind === 'map') {
      const entry: Entry | undefined = tree.entries.find(({ key }) => key === String(step));
      at = entry?.at ?? at;
      tree = entry?.tree;
    } else if (tree?.kind === 'list') {
      tree = tree.items[Number(step)];
      at = tree?.at ?? at;
    }
  }
  return at;
}

/** The path that the API calls `a.b.c`. Keys may hold dots themselves, so the tree decides where it splits. */
export function pathOf(tree: Tree | undefined, dotted: string): Path {
  if (!dotted) return [];
  const [, place, rest = ''] = /^(\d+)(?:\.(.*))?$/s.exec(dotted) ?? [];
  if (place && tree?.kind === 'list')
    return [Number(place), ...pathOf(tree.items[Number(place)], rest)];
  const [entry] = (tree?.kind === 'map' ? tree.entries : [])
    .filter(({ key }) => `${dotted}.`.startsWith(`${key}.`))
    .sort((a, b) => b.key.length - a.key.length);
  if (!entry) return dotted.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  return [entry.key, ...pathOf(entry.tree, dotted.slice(entry.key.length + 1))];
}

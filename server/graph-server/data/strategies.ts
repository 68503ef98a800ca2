import { z } from 'zod';
import { own } from '../../contract/schema/schema.ts';
import { readJson } from '../../runtime/exact-json.ts';
import type { JsonObject } from '../../runtime/json.ts';
import type { ElementKind } from '../../store/graph-data/rows.ts';
import { keysOf } from '../../store/graph-data/schema-document.ts';
import type { PropertyKey } from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import { writeJson } from '../json.ts';
import type { View } from '../served-graph.ts';
import type { Draft } from './mutations.ts';
import { getElements } from './queries.ts';
import { ORDERED, readValue } from './values.ts';

const strategy = z.enum([
  'SUM',
  'BIGGER',
  'SMALLER',
  'UNION',
  'INTERSECTION',
  'APPEND',
  'ELIMINATE',
  'OVERRIDE',
]);
type Strategy = z.infer<typeof strategy>;

export const updateStrategies = z.record(z.string(), strategy);
export type UpdateStrategies = z.infer<typeof updateStrategies>;

function fits(how: Strategy, { data_type: type, cardinality }: PropertyKey): boolean {
  if (how === 'OVERRIDE') return true;
  if (how !== 'SUM' && how !== 'BIGGER' && how !== 'SMALLER') return cardinality !== 'SINGLE';
  return cardinality === 'SINGLE' && ORDERED.includes(type) && (how !== 'SUM' || type !== 'DATE');
}

/** Both values are in their stored form, and of a kind that the strategy fits. */
export function combine(how: Strategy, key: PropertyKey, old: unknown, given: unknown): unknown {
  const [a, b] = [old, given] as [number | bigint, number | bigint];
  switch (how) {
    case 'OVERRIDE':
      return given;
    case 'SUM':
      return key.data_type === 'LONG'
        ? readJson(`${BigInt(a) + BigInt(b)}`)
        : Number(a) + Number(b);
    case 'BIGGER':
      return a > b ? a : b;
    case 'SMALLER':
      return a < b ? a : b;
    case 'APPEND':
      return [old, given].flat();
    case 'UNION':
      return readValue({ ...key, cardinality: 'SET' }, [old, given].flat(), key.name);
    case 'INTERSECTION':
    case 'ELIMINATE': {
      const named = new Set((given as unknown[]).map(writeJson));
      return (old as unknown[]).filter(
        (item) => named.has(writeJson(item)) === (how === 'INTERSECTION'),
      );
    }
  }
}

/** Merges each draft with what its element holds by then. The caller has the graph alone. */
export async function mergeDrafts(
  view: View,
  kind: ElementKind,
  strategies: UpdateStrategies,
  drafts: Draft[],
): Promise<Draft[]> {
  const merges = Object.entries(strategies).map(([name, how]) => {
    const field = `update_strategies.${name}`;
    const key = view.schema.key(name, field);
    if (!fits(how, key))
      throw invalid(field, `${how} does not fit a ${key.cardinality} ${key.data_type}`);
    return { key, how };
  });
  const stored = await getElements(
    view,
    kind,
    drafts.map(({ id }) => id),
  );
  const latest = new Map(stored.map((row) => [row.id, readJson(row.properties) as JsonObject]));
  return drafts.map((draft) => {
    const properties = { ...draft.properties };
    for (const { key, how } of merges) {
      const had = own(latest.get(draft.id), key.name);
      if (had === undefined) continue;
      const field = `${draft.field}.${key.name}`;
      const old = readValue(key, had, field);
      const given = own(draft.properties, key.name);
      if (given !== undefined && how !== 'OVERRIDE' && keysOf(draft.label).includes(key.name)) {
        throw invalid(field, 'cannot be merged: it is part of the id');
      }
      properties[key.name] =
        given === undefined ? old : readValue(key, combine(how, key, old, given), field);
    }
    latest.set(draft.id, properties);
    return { ...draft, properties };
  });
}

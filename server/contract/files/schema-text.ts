import { Document, isMap, visit } from 'yaml';
import { z } from 'zod';
import { ENGINES } from '../../engines/list.ts';
import type { FieldError } from '../names.ts';
import { schemaPatch } from '../schema/schema.ts';
import type { SchemaPatch } from '../schema/schema.ts';
import type { Mistake } from './conform.ts';
import { pathOf } from './tree.ts';
import type { UserText } from './user-text.ts';

const wrapped = z.strictObject({ schema: schemaPatch });

export function hasKey({ tree }: UserText, ...keys: string[]): boolean {
  return tree.kind === 'map' && tree.entries.some(({ key }) => keys.includes(key));
}

/** A schema in any form that is read: bare, under `schema` as in the API, or as an engine's makers write it. */
export function readSchema(text: UserText): {
  schema: SchemaPatch;
  /** Finds in the text what the API calls `schema.…`. */
  place: (error: FieldError) => Mistake;
} {
  // An empty file is more likely a failed download or pipe than the wish for a graph with no schema.
  if (text.tree.kind !== 'map')
    throw text.error([{ path: [], rule: 'must hold a map with properties, vertices and edges' }]);
  const at = (field: string, rule: string): Mistake => ({ path: pathOf(text.tree, field), rule });
  const bare = (field: string): string => field.replace(/^schema\.?/, '');

  const format = ENGINES.map(({ dialect }) => dialect.format).find(
    (one) => one && hasKey(text, ...one.keys),
  );
  if (format) {
    const schema = text.as(format.form);
    return {
      schema,
      place: ({ field, rule }) => ({
        ...at(bare(field), rule),
        at: offsetOfName(text, bare(field)),
      }),
    };
  }
  return hasKey(text, 'schema')
    ? { schema: text.as(wrapped).schema, place: ({ field, rule }) => at(field, rule) }
    : { schema: text.as(schemaPatch), place: ({ field, rule }) => at(bare(field), rule) };
}

/** A makers' format has lists of elements, each of which holds its name. */
function offsetOfName({ tree }: UserText, field: string): number {
  const rest = `${field.slice(field.indexOf('.') + 1)}.`;
  const elements = (tree.kind === 'map' ? tree.entries : []).flatMap((entry) =>
    entry.tree.kind === 'list' ? entry.tree.items : [],
  );
  const named = elements.find(
    (element) =>
      element.kind === 'map' &&
      element.entries.some(
        ({ key, tree: value }) =>
          /^(key|label|name)$/.test(key) &&
          value.kind === 'scalar' &&
          `/${rest}`.includes(`/${value.source}.`),
      ),
  );
  return named?.at ?? -1;
}

/** An element that is short stands on one line. */
const SHORT = 90;

export function toYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = !list.items.some(isMap);
    },
    Map(_, map, path) {
      const keys = path.flatMap((node) => ('key' in node ? String(node.key) : []));
      const inSection =
        keys.length - keys.indexOf('schema') > 2 && (keys[0] !== 'graphs' || keys[1] === 'schema');
      map.flow = !map.items.length || (inSection && JSON.stringify(map).length < SHORT);
    },
  });
  return document.toString({ lineWidth: 100, flowCollectionPadding: false });
}

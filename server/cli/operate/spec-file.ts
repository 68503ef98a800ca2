import { z } from 'zod';
import { isProblem } from '../../contract/api/problem.ts';
import { schemaPatch } from '../../contract/schema/schema.ts';
import type { SchemaPatch } from '../../contract/schema/schema.ts';
import { pathOf } from '../files/tree.ts';
import type { UserFile } from '../files/user-file.ts';

const wrappedPatch = z.strictObject({ schema: schemaPatch });

/** The schema may stand under `schema`, as in the API. */
function isWrapped({ tree }: UserFile): boolean {
  return tree.kind === 'map' && tree.entries.some(({ key }) => key === 'schema');
}

export function schemaIn(file: UserFile): SchemaPatch {
  // An empty file is more likely a failed download or pipe than the wish for a graph with no schema.
  if (file.tree.kind !== 'map')
    throw file.error([{ path: [], rule: 'must hold a map with properties, vertices and edges' }]);
  return isWrapped(file) ? file.as(wrappedPatch).schema : file.as(schemaPatch);
}

/**
 * Calls the API with the schema in a file, or on standard input for `-`. What the coordinator finds wrong
 * with it is reported by line too.
 */
export async function withSchemaFile<T>(
  path: string | undefined,
  call: (schema: SchemaPatch | undefined) => Promise<T>,
): Promise<T> {
  if (path === undefined) return call(undefined);
  const file = await (await import('../files/user-file.ts')).UserFile.read(path);
  const schema = schemaIn(file);
  try {
    return await call(schema);
  } catch (error) {
    const errors = isProblem(error, 'bad-input') ? (error.problem.errors ?? []) : [];
    if (!errors.length || !errors.every(({ field }) => field.startsWith('schema.'))) throw error;
    const skipped = isWrapped(file) ? 0 : 'schema.'.length;
    throw file.error(
      errors.map(({ field, rule }) => ({ path: pathOf(file.tree, field.slice(skipped)), rule })),
    );
  }
}

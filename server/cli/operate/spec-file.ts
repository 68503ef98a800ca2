import { isProblem } from '../../contract/api/problem.ts';
import type { SchemaPatch } from '../../contract/schema/schema.ts';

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
  const { schema, place } = (await import('../../contract/files/schema-text.ts')).readSchema(file);
  try {
    return await call(schema);
  } catch (error) {
    const errors = isProblem(error, 'bad-input') ? (error.problem.errors ?? []) : [];
    if (!errors.length || !errors.every(({ field }) => field.startsWith('schema.'))) throw error;
    throw file.error(errors.map(place));
  }
}

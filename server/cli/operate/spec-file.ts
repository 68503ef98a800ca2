import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { badInput } from '../../contract/problem.ts';
import { messageOf } from '../../runtime/errors.ts';

/** Editors and shells on Windows save UTF-16, with or without its mark. */
function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  const encoding =
    first === 0xff || second === 0
      ? 'utf-16le'
      : first === 0xfe || first === 0
        ? 'utf-16be'
        : 'utf-8';
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

/** The schema in a JSON or YAML file, or on standard input for `-`. It may stand under `schema`, as in the API. */
export async function readSchemaFile(path: string): Promise<unknown> {
  const { parse } = await import('yaml');
  let document: unknown;
  try {
    document = parse(decode(await (path === '-' ? buffer(process.stdin) : readFile(path))));
  } catch (error) {
    throw badInput([{ field: path, rule: messageOf(error).replace(/:?\n.*/s, '') }]);
  }
  if (typeof document !== 'object' || document === null || Array.isArray(document)) {
    throw badInput([
      { field: path, rule: 'must hold an object with properties, vertices and edges' },
    ]);
  }
  return 'schema' in document && Object.keys(document).length === 1 ? document.schema : document;
}

import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isProblem } from '../../contract/api/problem.ts';
import type { Mistake } from '../../contract/files/conform.ts';
import { FileError } from '../../contract/files/file-error.ts';
import { hasKey, readSchema } from '../../contract/files/schema-text.ts';
import { pathOf } from '../../contract/files/tree.ts';
import { DEFAULT_SPACE } from '../../contract/names.ts';
import type { FieldError } from '../../contract/names.ts';
import { graphFile } from '../../contract/schema/graph-file.ts';
import type { DeclaredGraph } from '../../contract/schema/graph-file.ts';

import { UsageError } from '../../runtime/errors.ts';
import { UserFile } from './user-file.ts';

interface Source {
  graph: DeclaredGraph;
  file: UserFile;
  /** Finds a field of the graph in the file. */
  place: (error: FieldError) => Mistake;
}

/** The name that the one graph of the files is to have, in place of its own. */
export interface Naming {
  graph?: string;
  space?: string;
}

async function filesAt(path: string): Promise<string[]> {
  // Reading it says what is wrong with a path that is not there.
  if (path === '-' || !(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /^[^.].*\.(ya?ml|json)$/i.test(name));
  if (!names.length)
    throw new FileError([{ field: path, rule: 'holds no .yaml, .yml or .json file' }]);
  return names.sort().map((name) => join(path, name));
}

function sourcesIn(file: UserFile, { graph: name }: Naming): Source[] {
  if (hasKey(file, 'graphs', 'graph', 'Graphs'))
    return file.as(graphFile).graphs.map((graph, at) => ({
      graph,
      file,
      place: ({ field, rule }) => ({ path: pathOf(file.tree, `graphs.${at}.${field}`), rule }),
    }));
  const { schema, place } = readSchema(file);
  if (name === undefined)
    throw new UsageError(`${file.name} holds a schema and no graph's name. Give --graph.`);
  return [{ graph: { name, space: DEFAULT_SPACE, schema }, file, place }];
}

/** Calls the API with the graphs that files declare. What the coordinator finds wrong is reported by line too. */
export async function withGraphFiles<T>(
  paths: string[],
  naming: Naming,
  call: (graphs: DeclaredGraph[]) => Promise<T>,
): Promise<T> {
  const sources: Source[] = [];
  for (const path of paths)
    for (const one of await filesAt(path))
      sources.push(...sourcesIn(await UserFile.read(one), naming));
  if (naming.graph !== undefined && sources.length !== 1)
    throw new UsageError(`--graph names one graph, and the files declare ${sources.length}.`);
  try {
    return await call(
      sources.map(({ graph }) => ({
        ...graph,
        name: naming.graph ?? graph.name,
        space: naming.space ?? graph.space,
      })),
    );
  } catch (error) {
    const errors = isProblem(error, 'bad-input') ? (error.problem.errors ?? []) : [];
    if (!errors.length) throw error;
    throw new FileError(
      errors.flatMap(({ field, rule }) => {
        const [, at, rest = ''] = /^graphs\.(\d+)\.(.*)$/s.exec(field) ?? [];
        const source = sources[Number(at)];
        if (rest === 'name' && naming.graph !== undefined) return { field: '--graph', rule };
        return source
          ? source.file.error([source.place({ field: rest, rule })]).mistakes
          : { field, rule };
      }),
    );
  }
}

import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { DataType, SearchSchema } from '../../contract/schema/schema.ts';
import type { SchemaDocument } from '../../store/graph-data/schema-document.ts';
import type { IndexDefinition } from '../../store/index-work/rows.ts';
import { getElement } from './edit.ts';

function define(
  draft: SchemaDocument,
  { label, properties, ...index }: SearchSchema,
): IndexDefinition {
  const on = index.on === 'edges' ? 'edges' : 'vertices';
  const types = properties.map(
    (name) => getElement(draft, 'propertykeys', name).data_type.toLowerCase() as DataType,
  );
  if (label === undefined) return { on, properties, types };
  const labelId = getElement(draft, on === 'vertices' ? 'vertexlabels' : 'edgelabels', label).id;
  return { on, label, labelId, properties, types };
}

/** Makes these the draft's search indexes. One that changes takes a new id, and so starts empty. */
export function setSearchIndexes(draft: SchemaDocument, asked: Record<string, SearchSchema>): void {
  draft.searchindexes = Object.entries(asked)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, index]) => {
      const definition = define(draft, index);
      const was = draft.searchindexes?.find((one) => one.name === name);
      return was && isDeepStrictEqual(was.definition, definition)
        ? was
        : { id: randomUUID(), name, definition };
    });
}

import { refusalsOf } from '../../contract/schema/dialect.ts';
import { mergeSchema } from '../../contract/schema/merge.ts';
import { dataType, propertyShape } from '../../contract/schema/schema.ts';
import type { GraphSchema, VertexSchema } from '../../contract/schema/schema.ts';
import { BUILT_IN, dialectOf } from '../../engines/list.ts';
import { ID_STRATEGIES, toGraphSchema, upper } from '../../store/graph-data/schema-document.ts';
import type { Label, SchemaDocument } from '../../store/graph-data/schema-document.ts';
import { ApiError, invalid, invalidFields } from '../errors.ts';
import { addEdgeLabel, addPropertyKey, addVertexLabel, amendElement, findElement } from './edit.ts';
import type { Definition } from './edit.ts';
import { setSearchIndexes } from './search-indexes.ts';

type Members = Pick<VertexSchema, 'properties' | 'key' | 'required'>;

/**
 * Adds what the draft lacks of a schema in the form that all engines share. Its `search`, if it has one,
 * takes the place of all search indexes.
 */
export function addGraphSchema(draft: SchemaDocument, asked: GraphSchema): void {
  const { schema, errors } = mergeSchema(toGraphSchema(draft), asked);
  errors.unshift(...refusalsOf(dialectOf(BUILT_IN), toGraphSchema(draft), asked));
  if (errors.length) throw invalidFields(errors);

  for (const [name, property] of Object.entries(asked.properties ?? {})) {
    if (findElement(draft, 'propertykeys', name)) continue;
    const { type, cardinality } = propertyShape(property);
    addPropertyKey(draft, {
      name,
      data_type: upper(dataType.parse(type)),
      cardinality: upper(cardinality),
      user_data: {},
    });
  }

  function putLabel(
    section: 'vertexlabels' | 'edgelabels',
    name: string,
    members: Members,
    add: (label: Definition<Label>) => void,
  ): void {
    const { properties = [], key = [], required = [] } = members;
    const nullable_keys = properties.filter((one) => !key.includes(one) && !required.includes(one));
    const label = { name, properties, nullable_keys, enable_label_index: true, user_data: {} };
    try {
      if (findElement(draft, section, name))
        amendElement(draft, { section, name, action: 'append' }, label);
      else add(label);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw invalid(
        `schema.${section === 'vertexlabels' ? 'vertices' : 'edges'}.${name}`,
        error.message,
      );
    }
  }

  for (const [name, vertex] of Object.entries(schema.vertices ?? {})) {
    const primary_keys = vertex.key ?? [];
    const id_strategy = primary_keys.length ? 'PRIMARY_KEY' : ID_STRATEGIES[vertex.id ?? 'auto'];
    putLabel('vertexlabels', name, vertex, (label) =>
      addVertexLabel(draft, { ...label, id_strategy, primary_keys }),
    );
  }
  for (const [name, edge] of Object.entries(schema.edges ?? {})) {
    const sort_keys = edge.key ?? [];
    const frequency = sort_keys.length ? 'MULTIPLE' : 'SINGLE';
    const ends = { source_label: edge.from, target_label: edge.to };
    putLabel('edgelabels', name, edge, (label) =>
      addEdgeLabel(draft, { ...label, ...ends, frequency, sort_keys }),
    );
  }
  if (asked.search) setSearchIndexes(draft, asked.search);
}

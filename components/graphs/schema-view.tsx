import type { ReactNode } from 'react';
import { diffSchema } from '../../server/contract/schema/diff.ts';
import type { SchemaDifference } from '../../server/contract/schema/diff.ts';
import { own, propertyShape, SCHEMA_SECTIONS } from '../../server/contract/schema/schema.ts';
import type { GraphSchema, VertexSchema } from '../../server/contract/schema/schema.ts';
import { Empty } from '../ui/loaded.tsx';
import { fixedRows, Table } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';

const SECTION_WORDS = {
  properties: ['Properties', 'Property'],
  vertices: ['Vertex labels', 'Vertex label'],
  edges: ['Edge labels', 'Edge label'],
  indexes: ['Indexes', 'Index'],
  search: ['Search indexes', 'Search index'],
};

function members({ properties = [], key, required }: VertexSchema): string {
  const note = (name: string): string =>
    key?.includes(name) ? ' (key)' : required?.includes(name) ? ' (required)' : '';
  return properties.map((name) => name + note(name)).join(', ');
}

function described<T>(
  elements: Record<string, T> = {},
  describe: (element: T) => (string | undefined)[],
): [string, string][] {
  return Object.entries(elements).map(([name, element]) => [
    name,
    describe(element).filter(Boolean).join(' · '),
  ]);
}

export function SchemaView({ schema }: { schema: GraphSchema }): ReactNode {
  const sections = {
    properties: described(schema.properties, (property) => {
      const { type, cardinality } = propertyShape(property);
      return [cardinality === 'single' ? type : `${cardinality} of ${type}`];
    }),
    vertices: described(schema.vertices, (vertex) => [
      members(vertex),
      vertex.id && `${vertex.id} ids`,
    ]),
    edges: described(schema.edges, (edge) => [`${edge.from} → ${edge.to}`, members(edge)]),
    indexes: described(schema.indexes, ({ kind, on, properties }) => [
      `${kind} on ${on}`,
      properties.join(', '),
    ]),
    search: described(schema.search, ({ on, label, properties, mappings }) => [
      `${label ?? 'all'} ${on}`,
      properties.map((name) => [name, own(mappings, name)].filter(Boolean).join(' as ')).join(', '),
    ]),
  };
  const filled = SCHEMA_SECTIONS.filter((section) => sections[section].length);
  if (!filled.length)
    return <Empty title="The schema is empty">It has no properties or labels yet.</Empty>;
  return (
    <div className="divide-y">
      {filled.map((section) => (
        <div key={section} className="px-4 py-3">
          <h3 className="mb-1.5 text-xs font-medium text-muted">{SECTION_WORDS[section][0]}</h3>
          <dl className="grid grid-cols-[8rem_1fr] gap-x-4 font-mono text-xs leading-5.5 wrap-anywhere">
            {sections[section].map(([name, words]) => (
              <div key={name} className="contents">
                <dt className="font-medium">{name}</dt>
                <dd className="text-muted">{words}</dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </div>
  );
}

function side(words: string | null): ReactNode {
  return words === null ? (
    <span className="font-medium text-warn">Missing</span>
  ) : (
    <code className="text-xs">{words || 'present'}</code>
  );
}

const DIFF_COLUMNS: Column<SchemaDifference>[] = [
  {
    name: 'Element',
    className: 'w-40',
    cell: ({ name }) => <code className="text-xs">{name}</code>,
  },
  { name: 'Kind', className: 'w-28 text-muted', cell: ({ section }) => SECTION_WORDS[section][1] },
  { name: 'The graph has', cell: ({ expected }) => side(expected) },
  { name: 'This replica has', cell: ({ actual }) => side(actual) },
];

/** `actual` is null where a replica has reported no schema of its own. */
export function SchemaDiff({
  expected,
  actual,
}: {
  expected: GraphSchema;
  actual: GraphSchema | null;
}): ReactNode {
  const differences = actual ? diffSchema(expected, actual) : [];
  if (!differences.length) {
    return (
      <Empty title="No difference to show">
        The replica has not yet proven the current generation, or differs in a detail that only the
        engine records.
      </Empty>
    );
  }
  const rows = fixedRows(differences, ({ section, name }) => `${section}/${name}`);
  return <Table what="the differences" columns={DIFF_COLUMNS} rows={rows} />;
}

import type { ReactNode } from 'react';
import {
  diffSchema,
  fieldsInWords,
  namesIn,
  valueInWords,
} from '../../server/contract/schema/diff.ts';
import type { SchemaDifference } from '../../server/contract/schema/diff.ts';
import { isIndex, own, SCHEMA_SECTIONS } from '../../server/contract/schema/schema.ts';
import type {
  EdgeSchema,
  GraphSchema,
  SchemaSection,
} from '../../server/contract/schema/schema.ts';
import { fieldsIn, fieldsOf } from '../../server/contract/schema/tidy.ts';
import type { Fields } from '../../server/contract/schema/tidy.ts';
import { formatCount } from '../ui/format.ts';
import { Empty } from '../ui/loaded.tsx';
import { fixedRows } from '../ui/steady-rows.ts';
import { Table } from '../ui/table.tsx';
import type { Column } from '../ui/table.tsx';

const SECTION_WORDS = {
  properties: ['Properties', 'Property'],
  vertices: ['Vertex labels', 'Vertex label'],
  edges: ['Edge labels', 'Edge label'],
  indexes: ['Indexes', 'Index'],
  search: ['Search indexes', 'Search index'],
};

/** Beyond this a section is for the editor, or an export. */
const MOST_SHOWN = 200;

function wordsOf(schema: GraphSchema, section: SchemaSection, name: string): string {
  const unfinished = own(schema.unfinished, name);
  const fields = fieldsIn(schema, section, name) ?? fieldsOf(section, unfinished?.index ?? {});
  const {
    from,
    to,
    links,
    properties = [],
    key = [],
    required = [],
    on,
    kind,
    label,
    ...rest
  } = fields as Fields & Partial<EdgeSchema>;
  const note = (one: string): string =>
    key.includes(one) ? ' (key)' : required.includes(one) ? ' (required)' : '';
  const where =
    section === 'indexes'
      ? `${String(kind)} on ${String(on)}`
      : `${(label as string | undefined) ?? 'all'} ${String(on)}`;
  return [
    from && valueInWords('links', links ?? [{ from, to }]),
    isIndex(section) && where,
    properties.map((one) => one + note(one)).join(', '),
    fieldsInWords(rest),
    unfinished?.section === section && (unfinished.disabled ? 'DISABLED' : 'UNFINISHED'),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function SchemaView({ schema }: { schema: GraphSchema }): ReactNode {
  const filled = SCHEMA_SECTIONS.filter((section) => namesIn(schema, section).length);
  if (!filled.length)
    return <Empty title="The schema is empty">It has no properties or labels yet.</Empty>;
  return (
    <div className="divide-y">
      {filled.map((section) => (
        <div key={section} className="px-4 py-3">
          <h3 className="mb-1.5 text-xs font-medium text-muted">{SECTION_WORDS[section][0]}</h3>
          <dl className="grid grid-cols-[8rem_1fr] gap-x-4 font-mono text-xs leading-5.5 wrap-anywhere">
            {namesIn(schema, section)
              .slice(0, MOST_SHOWN)
              .map((name) => (
                <div key={name} className="contents">
                  <dt className="font-medium">{name}</dt>
                  <dd className="text-muted">{wordsOf(schema, section, name)}</dd>
                </div>
              ))}
          </dl>
          {namesIn(schema, section).length > MOST_SHOWN && (
            <p className="mt-1 text-xs text-muted">
              and {formatCount(namesIn(schema, section).length - MOST_SHOWN)} more
            </p>
          )}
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

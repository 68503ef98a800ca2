import { checkPlain } from '../../contract/schema/dialect.ts';
import type { Dialect, Refuse } from '../../contract/schema/dialect.ts';
import { own, propertyShape } from '../../contract/schema/schema.ts';
import type { GraphSchema, IndexSchema, PropertyShape } from '../../contract/schema/schema.ts';

const subject = 'HugeGraph';
export const NO_SEARCH = `${subject} keeps its indexes in its own storage. Use schema.indexes, with the kind search.`;
const LABEL = ['properties', 'key', 'required', 'ttl', 'ttlFrom', 'labelIndex', 'userData'];
const GROWS = ['properties', 'required', 'userData'];
const RANGED = ['byte', 'int', 'long', 'float', 'double', 'date'];

/** Graphwarden's first release refreshed schemas with such keys, and a crash could leave one behind. */
export const MARKER = /^graphwarden_marker_[0-9a-f]{12}$/;

/** The kinds of index that answer all that one of each kind can, given the same first properties. */
const COVERED_BY: Record<string, string[]> = {
  secondary: ['secondary', 'range', 'shard'],
  range: ['range'],
  search: ['search'],
  shard: ['shard', 'range'],
};

/** HugeGraph refuses an index that another makes needless, or silently deletes it when the other comes. */
function covers(wide: IndexSchema, narrow: IndexSchema): boolean {
  if (wide.on !== narrow.on) return false;
  if (narrow.kind === 'unique')
    return (
      wide.kind === 'unique' && wide.properties.every((name) => narrow.properties.includes(name))
    );
  return (
    Boolean(COVERED_BY[narrow.kind]?.includes(wide.kind)) &&
    narrow.properties.every((name, place) => wide.properties[place] === name)
  );
}

/** The rules of its own route for indexes, which a build in steps does not pass through. */
function checkIndex(name: string, index: IndexSchema, schema: GraphSchema, refuse: Refuse): void {
  const { kind, on, properties } = index;
  if (kind === 'local')
    return refuse('kind', `${subject} has no local index. An edge label's key sorts its edges`);
  const shapes = properties.map((one): PropertyShape =>
    propertyShape(own(schema.properties, one) ?? 'object'),
  );
  const single = shapes.every(({ cardinality }) => cardinality === 'single');
  const key = own(schema.vertices, on)?.key;
  const wider = Object.entries(schema.indexes ?? {}).find(
    ([other, one]) => other !== name && covers(one, index),
  );
  const narrower = Object.entries(schema.indexes ?? {}).find(
    ([other, one]) => other !== name && covers(index, one),
  );
  const broken = [
    kind === 'range' &&
      (shapes.length > 1 || !single || !RANGED.includes(shapes[0]?.type ?? '')) &&
      'must be one number or date, for a range index',
    kind === 'search' &&
      (shapes.length > 1 || shapes[0]?.type !== 'text') &&
      'must be one text, for a search index',
    !single && shapes.length > 1 && 'must be only one, where it is a list or a set',
    shapes.some(({ aggregate }) => aggregate && ['sum', 'set', 'list'].includes(aggregate)) &&
      'cannot be indexed, as they are aggregated',
    (kind === 'secondary' || kind === 'unique') &&
      key?.length &&
      key.every((one) => properties.includes(one)) &&
      `hold the whole key of ${on}, which needs no index`,
    wider && `are covered by the index ${wider[0]}, and ${subject} keeps only one of the two`,
    narrower && `cover the index ${narrower[0]}, and ${subject} keeps only one of the two`,
  ].find(Boolean);
  if (broken) refuse('properties', broken);
}

export const dialect: Dialect = {
  subject,
  fields: {
    properties: ['type', 'cardinality', 'aggregate', 'olap', 'userData'],
    vertices: [...LABEL, 'id'],
    edges: [...LABEL, 'from', 'to', 'isParent', 'parent'],
    indexes: ['on', 'kind', 'properties', 'userData'],
    search: NO_SEARCH,
  },
  changes: { properties: ['userData'], vertices: GROWS, edges: GROWS, indexes: ['userData'] },
  removes: ['properties', 'vertices', 'edges', 'indexes'],
  builds: true,
  indexesFreely: false,
  check(section, name, fields, schema, refuse) {
    checkPlain(subject, fields, schema, refuse);
    // HugeGraph takes the last three, but no route could then name the element to change or delete it.
    if (/[#>:!/\\]|^\.\.?$/.test(name))
      refuse('', `a name in ${subject} cannot hold # > : ! / or \\, or be . or ..`);
    if (MARKER.test(name)) refuse('', "this form of name is kept for Graphwarden's markers");
    if (fields.links)
      refuse(
        'links',
        `in ${subject} each link is a label of its own, whose parent is a label with isParent`,
      );
    if (
      fields.isParent &&
      Object.keys(fields).some((field) => !['from', 'to', 'isParent'].includes(field))
    )
      refuse('isParent', 'allows no other field. Give them to the labels whose parent it is');
    if (fields.ttlFrom && !fields.ttl) refuse('ttlFrom', 'needs a ttl');
    if (section === 'indexes') checkIndex(name, fields as IndexSchema, schema, refuse);
  },
  startsFull: (_, { label }) => label,
  clash: (a, b) => covers(a, b) || covers(b, a),
};

import { checkPlain } from '../../contract/schema/dialect.ts';
import type { Dialect } from '../../contract/schema/dialect.ts';

const subject = 'the built-in server';

export const dialect: Dialect = {
  subject,
  fields: {
    properties: ['type', 'cardinality'],
    vertices: ['properties', 'key', 'id', 'required'],
    edges: ['from', 'to', 'properties', 'key', 'required'],
    indexes: `${subject} has no indexes; it filters on any property without one`,
    search: ['on', 'label', 'properties'],
  },
  changes: { vertices: ['properties'], edges: ['properties'], search: ['properties'] },
  removes: ['search'],
  builds: false,
  indexesFreely: false,
  check(section, _, fields, schema, refuse) {
    checkPlain(subject, fields, schema, refuse);
    if (section === 'search' && fields.on === 'properties')
      refuse('on', `${subject} has no index of properties`);
  },
  startsFull: (_, { label }) => label,
};

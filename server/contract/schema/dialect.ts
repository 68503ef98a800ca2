import type { z } from 'zod';
import type { FieldError } from '../names.ts';
import { ANY_LABEL, dataType, own, SCHEMA_SECTIONS } from './schema.ts';
import type { GraphSchema, IndexSchema, SchemaPatch, SchemaSection } from './schema.ts';
import { fieldsIn, same } from './tidy.ts';
import type { Fields } from './tidy.ts';

/** `field` is empty where the rule is about the whole element. */
export type Refuse = (field: string, rule: string) => void;

/** What one engine makes of the schema form. It is pure, so that a plan needs no server. */
export interface Dialect {
  /** The engine, as a sentence names it. */
  subject: string;
  /** The fields that it has. Text in their place says why it lacks the whole section. */
  fields: Record<SchemaSection, readonly string[] | string>;
  /** The fields that can change once their element exists. Lists only grow, but for `required`. */
  changes: Partial<Record<SchemaSection, readonly string[]>>;
  removes: readonly SchemaSection[];
  /** Whether indexes are built and dropped by operations. Otherwise they come and go with the schema. */
  builds: boolean;
  /** An index can have any number of properties, and ones that its label does not list. */
  indexesFreely: boolean;
  /** Its own rules for an element that is new or changed. `schema` has all the others. */
  check(
    section: SchemaSection,
    name: string,
    fields: Fields,
    schema: GraphSchema,
    refuse: Refuse,
  ): void;
  /** Makes equal what the engine does not tell apart. */
  canonical?(schema: GraphSchema): GraphSchema;
  /** Whether an index that comes with these new properties or this new label can have nothing to fill. */
  startsFull(section: SchemaSection, isNew: { properties: boolean[]; label: boolean }): boolean;
  /** Whether two indexes cannot exist at once. */
  clash?(a: IndexSchema, b: IndexSchema): boolean;
  /** A file format of the engine's makers, which is known by any of its top keys. */
  format?: { keys: readonly string[]; form: z.ZodType<SchemaPatch> };
}

/** What an engine cannot express, among the elements in which `wanted` differs from `current`. */
export function refusalsOf(
  dialect: Dialect,
  current: GraphSchema,
  wanted: GraphSchema,
): FieldError[] {
  const errors: FieldError[] = [];
  for (const section of SCHEMA_SECTIONS) {
    const known = dialect.fields[section];
    for (const name of Object.keys(wanted[section] ?? {})) {
      const fields = fieldsIn(wanted, section, name) ?? {};
      if (same(fields, fieldsIn(current, section, name))) continue;
      const refuse: Refuse = (field, rule) =>
        errors.push({ field: ['schema', section, name, field].filter(Boolean).join('.'), rule });
      if (typeof known === 'string') {
        refuse('', known);
        continue;
      }
      const before = errors.length;
      dialect.check(section, name, fields, wanted, refuse);
      if (errors.length > before) continue;
      for (const field of Object.keys(fields).filter((one) => !known.includes(one)))
        refuse(field, `${dialect.subject} has no ${field} here`);
    }
  }
  return errors;
}

/** The rules of an engine that has only the common types, and no `*` for any label. */
export function checkPlain(
  subject: string,
  { type, from, to, on, isParent, links }: Fields,
  schema: GraphSchema,
  refuse: Refuse,
): void {
  const isAny = (label: unknown): boolean =>
    label === ANY_LABEL && !own(schema.vertices, label) && !own(schema.edges, label);
  if (typeof type === 'string' && !dataType.safeParse(type).success)
    refuse('', `${subject} has no type ${type}`);
  if (!isParent && !links && (isAny(from) || isAny(to)))
    refuse('', `${subject} has no edges between vertices of any label`);
  if (isAny(on)) refuse('on', `${subject} has no index over every label`);
}

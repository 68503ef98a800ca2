/** The parts of OpenAPI 3.1 and JSON Schema that the coordinator's description uses. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  examples?: unknown[];
  'x-longest'?: string;
  minItems?: number;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  maxItems?: number;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  propertyNames?: Schema;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

type Content = Record<string, { schema: Schema }>;

interface OperationObject {
  operationId: string;
  summary: string;
  description?: string;
  tags?: string[];
  parameters?: {
    name: string;
    in: string;
    required?: boolean;
    description?: string;
    example?: string;
    schema: Schema;
  }[];
  requestBody?: { required?: boolean; content: Content };
  responses: Record<string, { content?: Content }>;
}

export interface Description {
  info: { version: string };
  paths: Record<string, Record<string, OperationObject>>;
  components: { schemas: Record<string, Schema> };
}

export interface Operation extends OperationObject {
  method: string;
  path: string;
}

export interface Field {
  name: string;
  schema: Schema;
  /** Such as `required`. */
  notes: string[];
}

const TOPICS: [name: string, paths: RegExp][] = [
  ['Queries', /\/(digests|traffic|slow-requests|requests|guards|console)\b/],
  ['Search indexes', /\/(indexes|vertices)\b/],
  ['Graphs', /\/(graphs|graphspaces|graph-summaries|templates)\b/],
  ['Replicas and gateways', /\/(replicas|bindings|gateways)\b/],
  ['Clusters', /\/clusters\b/],
  ['Alerts and events', /\/(alerts|events|delivery-failures)\b/],
  ['Access', /\/(tokens|session|audit)\b/],
];
const OTHER = 'Other';
const INTERNAL = 'For agents and gateways';
const ORDER = ['Graphs', ...TOPICS.map(([name]) => name), OTHER, INTERNAL];

/** The operations that hold every word of `search`, by topic. */
export function topicsOf({ paths }: Description, search = ''): [string, Operation[]][] {
  const words = search.toLowerCase().split(/\s+/);
  const topics = new Map(ORDER.map((name) => [name, [] as Operation[]]));
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const text = `${method} ${path} ${operation.operationId} ${operation.summary}`.toLowerCase();
      if (!words.every((word) => text.includes(word))) continue;
      const topic = operation.tags?.includes('agent')
        ? INTERNAL
        : (TOPICS.find(([, pattern]) => pattern.test(path))?.[0] ?? OTHER);
      topics.get(topic)?.push({ ...operation, method: method.toUpperCase(), path });
    }
  }
  return [...topics].filter(([, operations]) => operations.length);
}

export function schemaIn(content: Content | undefined): Schema | undefined {
  return Object.values(content ?? {})[0]?.schema;
}

export const nameIn = (ref: string): string => ref.slice(ref.lastIndexOf('/') + 1);

function valuesOf({ items, additionalProperties: values }: Schema): Schema | undefined {
  return items ?? (typeof values === 'object' ? values : undefined);
}

/** A schema's type, as TypeScript would put it. */
export function typeOf(schema: Schema): string {
  const options = schema.anyOf ?? schema.oneOf;
  const values = valuesOf(schema);
  if (schema.$ref) return nameIn(schema.$ref).replace(/Input$/, '');
  if (options) return [...new Set(options.map(typeOf))].join(' | ');
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (values && schema.items) return `${typeOf(values).replace(/^.* \| .*$/, '($&)')}[]`;
  if (values && !schema.properties)
    return `{ [${schema.propertyNames?.enum ? typeOf(schema.propertyNames) : 'name'}]: ${typeOf(values)} }`;
  return schema.format ?? [schema.type ?? 'any'].flat().join(' | ');
}

/** The default and the bounds of a value. */
export function boundsOf(schema: Schema): string[] {
  const { minimum, maximum, maxLength, maxItems, pattern, format, 'x-longest': longest } = schema;
  const real = (bound: number | undefined): boolean => Math.abs(bound ?? Infinity) < 2 ** 31 - 1;
  const anyOf = /^\^\(([\w|.\\]+)\)\(,\(\1\)\)\*\$$/.exec(pattern ?? '')?.[1];
  return [
    schema.default !== undefined && `default \`${JSON.stringify(schema.default)}\``,
    real(minimum) && `at least ${minimum}`,
    real(maximum) && `at most ${maximum}`,
    longest !== undefined && `at most ${longest}`,
    maxLength !== undefined && `at most ${maxLength} characters`,
    maxItems !== undefined && `at most ${maxItems} items`,
    anyOf
      ? `one or more of ${anyOf.replaceAll('\\', '').replaceAll('|', ', ')}`
      : pattern !== undefined && !format && `matches \`${pattern}\``,
  ].filter((words) => words !== false);
}

/** The fields of the objects that a schema is, refers to or holds. */
export function fieldsOf(schema: Schema, description: Description): Field[] {
  const options = schema.anyOf ?? schema.oneOf;
  if (schema.$ref)
    return fieldsOf(description.components.schemas[nameIn(schema.$ref)] ?? {}, description);
  if (options) {
    const forms = options.map((option) => fieldsOf(option, description));
    const objects = options.filter((_, place) => forms[place]?.length);
    if (objects.length < 2) return forms.flat();
    return objects.map((form, place) => ({ name: `Form ${place + 1}`, schema: form, notes: [] }));
  }
  const values = valuesOf(schema);
  if (values && !schema.properties) return fieldsOf(values, description);
  return Object.entries(schema.properties ?? {}).map(([name, field]) => ({
    name,
    schema: field,
    notes: schema.required?.includes(name) ? [] : ['optional'],
  }));
}

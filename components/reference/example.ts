import type { HttpCall } from '../ui/curl.ts';
import { nameIn, schemaIn } from './openapi.ts';
import type { Description, Operation, Schema } from './openapi.ts';

const BY_FORMAT: Record<string, string> = {
  uuid: '00000000-0000-4000-8000-000000000000',
  'date-time': '2030-01-01T00:00:00Z',
};

/** A value with only what is required. */
function sampleOf(schema: Schema, description: Description): unknown {
  const {
    $ref,
    examples,
    anyOf,
    oneOf,
    properties = {},
    required = [],
    items = {},
    minItems = 0,
    minimum = 1,
    format = '',
  } = schema;
  const sample = (inner: Schema = {}): unknown => sampleOf(inner, description);
  const given = examples?.[0] ?? schema.const ?? schema.enum?.[0];
  if (given !== undefined) return given;
  if ($ref) return sample(description.components.schemas[nameIn($ref)]);
  if (anyOf ?? oneOf) return sample((anyOf ?? oneOf)?.[0]);
  if (schema.type === 'array') return Array.from({ length: minItems }, () => sample(items));
  if (schema.type === 'string') return BY_FORMAT[format] ?? 'example';
  if (schema.type === 'boolean') return false;
  if (schema.type === 'integer' || schema.type === 'number') return Math.max(minimum, 1);
  return Object.fromEntries(required.map((name) => [name, sample(properties[name])]));
}

export function exampleOf(
  { method, path, parameters = [], requestBody }: Operation,
  description: Description,
  cluster: string,
): HttpCall {
  function valueOf(name: string): string {
    const { example, schema = {} } = parameters.find((one) => one.name === name) ?? {};
    return name === 'cluster' ? cluster : (example ?? String(sampleOf(schema, description)));
  }
  const query = parameters
    .filter((one) => one.in === 'query' && one.required)
    .map(({ name }) => `${name}=${valueOf(name)}`);
  const body = schemaIn(requestBody?.content);
  return {
    method,
    target:
      path.replace(/\{(\w+)\}/g, (_, name: string) => valueOf(name)) +
      (query.length ? `?${query.join('&')}` : ''),
    body: body && sampleOf(body, description),
  };
}

import { own } from '../../contract/schema/schema.ts';
import type { JsonObject } from '../../runtime/json.ts';
import { keysOf } from '../../store/graph-data/schema-document.ts';
import type {
  EdgeLabel,
  PropertyKey,
  VertexLabel,
} from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import type { Action } from '../input.ts';
import { writeJson } from '../json.ts';
import { limits } from '../limits.ts';
import type { Schema } from '../schema/schema.ts';
import { readValue } from './values.ts';

type AnyLabel = VertexLabel | EdgeLabel;

function memberKey(schema: Schema, label: AnyLabel, name: string, field: string): PropertyKey {
  const key = schema.key(name, field);
  if (!label.properties.includes(name))
    throw invalid(
      field,
      `Invalid property '${name}' for the label '${label.name}', which does not have it`,
    );
  return key;
}

function checkPresent(
  label: AnyLabel,
  names: string[],
  properties: JsonObject,
  field: string,
): void {
  const missing = names.find(
    (name) => !Object.hasOwn(properties, name) && !label.nullable_keys.includes(name),
  );
  if (missing !== undefined)
    throw invalid(
      `${field}.${missing}`,
      `is required: it is not a nullable key of '${label.name}'`,
    );
}

/** The given properties in their stored form. Those that make the id must be among them. */
export function readProperties(
  schema: Schema,
  label: AnyLabel,
  given: JsonObject,
  field: string,
): JsonObject {
  const properties = Object.fromEntries(
    Object.entries(given).map(([name, value]) => {
      const at = `${field}.${name}`;
      return [name, readValue(memberKey(schema, label, name, at), value, at)];
    }),
  );
  checkPresent(label, keysOf(label), properties, field);
  return properties;
}

/** `append` sets a single value and adds to a list or a set. `eliminate` removes the whole property. */
export function changeProperties(
  schema: Schema,
  label: AnyLabel,
  stored: JsonObject,
  { action, given }: { action: Action; given: JsonObject },
): JsonObject {
  const properties = new Map(Object.entries(stored));
  for (const [name, value] of Object.entries(given)) {
    const field = `properties.${name}`;
    const key = memberKey(schema, label, name, field);
    if (action === 'eliminate') {
      if (!label.nullable_keys.includes(name))
        throw invalid(field, `cannot be removed: it is not a nullable key of '${label.name}'`);
      properties.delete(name);
      continue;
    }
    const had = own(stored, name);
    const added = readValue(key, value, field);
    if (keysOf(label).includes(name) && readValue(key, had, field) !== added) {
      throw invalid(field, 'cannot change: it is part of the id');
    }
    const grows = key.cardinality !== 'SINGLE' && had !== undefined;
    properties.set(name, grows ? readValue(key, [had, added].flat(), field) : added);
  }
  return Object.fromEntries(properties);
}

/** PostgreSQL gives a number back with all the zeros that its exponent stands for. */
function zerosIn(value: unknown): number {
  if (typeof value === 'number') return Number(/(?<=e[+-])\d+/.exec(String(value))?.[0] ?? 0);
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce((sum: number, item) => sum + zerosIn(item), 0);
}

/** The JSON to store for an element, which must have all that its label requires. */
export function storedJson(label: AnyLabel, properties: JsonObject, field: string): string {
  checkPresent(label, label.properties, properties, field);
  const json = writeJson(properties);
  if (Buffer.byteLength(json) + zerosIn(properties) > limits.elementBytes)
    throw invalid(
      field,
      `must come to at most ${limits.elementBytes} bytes of JSON, with numbers written in full`,
    );
  return json;
}

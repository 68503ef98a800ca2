import { isJsonObject } from '../../runtime/json.ts';
import type { Condition } from '../../store/graph-data/reads.ts';
import type { PropertyKey } from '../../store/graph-data/schema-document.ts';
import { invalid } from '../errors.ts';
import { readClientJson, writeJson } from '../json.ts';
import type { Schema } from '../schema/schema.ts';
import { ORDERED, readItem, readValue } from './values.ts';

const PREDICATE = /^P\.(eq|neq|gt|gte|lt|lte|between|inside|outside|within|contains)\((.*)\)$/s;

/** The test that each argument of a predicate makes. */
const TESTS: Record<string, ('=' | '<>' | '<' | '<=' | '>' | '>=' | '@>')[]> = {
  eq: ['='],
  neq: ['<>'],
  gt: ['>'],
  gte: ['>='],
  lt: ['<'],
  lte: ['<='],
  between: ['>=', '<'],
  inside: ['>', '<'],
  outside: ['<', '>'],
  contains: ['@>'],
};

function readPredicate(key: PropertyKey, written: string, field: string): Condition[] {
  const [, name, list] = PREDICATE.exec(written) ?? [];
  if (name === undefined) {
    throw invalid(
      field,
      `must be one of P.${[...Object.keys(TESTS), 'within'].join(', P.')}; keep_start_p=true takes it as text`,
    );
  }
  if ((name === 'contains') === (key.cardinality === 'SINGLE')) {
    throw invalid(
      field,
      'P.contains is for lists and sets, and the other predicates for single values',
    );
  }
  const property = key.name;
  const values = (readClientJson(`[${list}]`, field) as unknown[]).map((value) =>
    readItem(key, value, field),
  );
  const operands = values.map((value) => writeJson(name === 'contains' ? [value] : value));
  const tests = TESTS[name];
  if (!tests) return [{ property, test: 'within', operands }];
  if (operands.length !== tests.length)
    throw invalid(field, `P.${name} takes ${tests.length === 1 ? 'one value' : 'two values'}`);
  if (!['eq', 'neq', 'contains'].includes(name) && !ORDERED.includes(key.data_type)) {
    throw invalid(field, `P.${name} is for numbers and dates, not ${key.data_type}`);
  }
  if (name === 'outside')
    return [{ property, test: 'outside', operands: operands as [string, string] }];
  return tests.map((test, place) => ({ property, test, operand: operands[place] ?? '' }));
}

/** One value matches a list or a set that holds it; a list of values must be the whole of it. */
function readEquality(key: PropertyKey, value: unknown, field: string): Condition[] {
  const condition = { property: key.name, operand: writeJson(readValue(key, value, field)) };
  if (key.cardinality !== 'SINGLE' && !Array.isArray(value)) return [{ ...condition, test: '@>' }];
  const tests = key.cardinality === 'SET' ? (['@>', '<@'] as const) : (['='] as const);
  return tests.map((test) => ({ ...condition, test }));
}

/** The `properties` parameter of a list. With `literal`, text that starts with `P.` is just text. */
export function readFilter(
  schema: Schema,
  json: string | undefined,
  literal: boolean,
): Condition[] {
  if (!json) return [];
  const filter = readClientJson(json, 'properties');
  if (!isJsonObject(filter)) throw invalid('properties', 'must be a JSON object');
  return Object.entries(filter).flatMap(([name, value]) => {
    const field = `properties.${name}`;
    const key = schema.key(name, field);
    const predicate = !literal && typeof value === 'string' && value.startsWith('P.');
    return predicate ? readPredicate(key, value, field) : readEquality(key, value, field);
  });
}
